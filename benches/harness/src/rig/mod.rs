//! What every trial runs on: the stores, the mock, and a warmed-up server.

mod authority;
mod launch;
mod meter;
mod mock;
mod priority;
mod process;
pub mod procfs;
mod server;
mod stores;
mod warm_up;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
pub use authority::Authority;
use launch::Node;
use mock::Mock;
pub use priority::Precedence;
pub use server::Server;
pub use stores::Stores;
pub use viva::llm::mock::Latency;
pub use viva_bench_provider::Plan;
pub use warm_up::NeverReachedMock;

use crate::builds::Build;
use crate::load::request_file::RequestFile;
use crate::options::Options;

/// Enough for a fresh native process to open its connections and start its threads.
pub const SHORT_WARM_UP: Duration = Duration::from_millis(400);

pub struct Rig<'a> {
    pub options: &'a Options,
    pub requests: Option<RequestFile>,
    pub stores: &'a Stores,
    pub mock: Mock,
    pub programs: PathBuf,
    /// From 1.
    pub round: Cell<u32>,
    admin_key: String,
    /// Outside servers, which take long to warm up. They are stopped between their turns.
    kept: RefCell<HashMap<Key, Kept>>,
    /// The one of them that has served since it was last emptied.
    used: RefCell<Option<Key>>,
    databases: Cell<u32>,
}

type Key = (String, Settings);

#[derive(Clone)]
struct Kept {
    first: Node,
    second: Option<Node>,
    /// Those that were empty when it had just started.
    tables: Vec<String>,
}

/// What an experiment changes from the defaults, for every build alike.
#[derive(Clone, Copy, Default, Eq, Hash, PartialEq)]
pub struct Settings {
    pub llm_workers: Option<usize>,
    pub db_pool: Option<usize>,
    pub max_connections: Option<usize>,
    /// In place of `--warm-up`.
    pub warm_up: Option<Duration>,
}

impl<'a> Rig<'a> {
    pub async fn new(options: &'a Options, requests: Option<RequestFile>, stores: &'a Stores) -> anyhow::Result<Self> {
        let programs = match &options.programs {
            Some(dir) => dir.clone(),
            None => std::env::current_exe()?.parent().context("this program has no directory")?.to_owned(),
        };
        let mock = Mock::start(options, &programs).await?;
        // A server that is already running has its own key.
        let admin_key = std::env::var("VIVA_ADMIN_KEY").unwrap_or_else(|_| uuid::Uuid::new_v4().to_string());
        let (round, kept, used, databases) = Default::default();
        Ok(Self { options, requests, stores, mock, programs, round, admin_key, kept, used, databases })
    }

    /// A warm server with an empty database, whose model now follows `plan` and has counted no call.
    /// viva's own builds are a new process.
    pub async fn serve(&self, build: &Build, settings: Settings, plan: impl Into<Plan>) -> anyhow::Result<Server<'_>> {
        self.mock.restart().await?;
        let node = match build.is_own() {
            true => self.launch(build, settings, self.stores.fresh_database("trial").await?).await?,
            false => self.kept_node(build, settings).await?,
        };
        self.stores.settle().await?;
        let server = Server::new(self, node);
        server.warm_up(SHORT_WARM_UP).await?;
        self.mock.follow(plan.into()).await?;
        self.mock.reset_report().await?;
        Ok(server)
    }

    /// Another node on the same stores as `first`, which has the default settings, and whether it has just started.
    pub async fn join(&self, build: &Build, first: &Server<'_>) -> anyhow::Result<(Server<'_>, bool)> {
        let key = (build.name.clone(), Settings::default());
        if let Some(node) = self.kept.borrow().get(&key).and_then(|kept| kept.second.clone()) {
            return Ok((Server::new(self, node), false));
        }
        let server = Server::new(self, self.launch(build, key.1, first.node.database.clone()).await?);
        server.ready().await?;
        self.kept.borrow_mut().entry(key).and_modify(|kept| kept.second = Some(server.node.clone()));
        Ok((server, true))
    }

    /// A viva that grades with the weights in `models`, on a database of its own.
    pub async fn local_grader(&self, models: &Path) -> anyhow::Result<Server<'_>> {
        let server = Server::new(self, self.launch_grader(models, self.stores.fresh_database("grader").await?).await?);
        server.ready().await?;
        Ok(server)
    }

    /// Removes what a trial stored: a kept server starts its next as empty as a new one, and autovacuum has nothing
    /// of this trial's to do during another's.
    pub async fn end_trial(&self) -> anyhow::Result<()> {
        self.stores.drop_database("trial").await?;
        let kept = self.used.take().and_then(|key| self.kept.borrow().get(&key).cloned());
        let Some(Kept { first, second, tables }) = kept.filter(|kept| !kept.tables.is_empty()) else { return Ok(()) };
        // They must run, to finish their calls and give up their locks.
        let (first, _second) = (Server::new(self, first), second.map(|node| Server::new(self, node)));
        self.mock.follow(Plan::default()).await?;
        self.mock.quiet(Duration::from_secs(10)).await?;
        first.node.database.truncate(&tables).await
    }

    /// Ends the outside servers that were started with an experiment's own settings: their threads count against
    /// the system's limit even while they are stopped.
    pub fn end_experiment(&self) {
        self.kept.borrow_mut().retain(|(_, settings), _| *settings == Settings::default());
    }

    async fn kept_node(&self, build: &Build, settings: Settings) -> anyhow::Result<Node> {
        let key = (build.name.clone(), settings);
        if !self.kept.borrow().contains_key(&key) {
            let kept = self.warm_new(build, settings).await?;
            self.kept.borrow_mut().insert(key.clone(), kept);
            self.used.replace(Some(key.clone()));
            self.end_trial().await?;
        }
        self.used.replace(Some(key.clone()));
        Ok(self.kept.borrow()[&key].first.clone())
    }

    async fn warm_new(&self, build: &Build, settings: Settings) -> anyhow::Result<Kept> {
        self.databases.update(|count| count + 1);
        let database = self.stores.fresh_database(&format!("kept_{}", self.databases.get())).await?;
        let server = Server::new(self, self.launch(build, settings, database).await?);
        let mut tables = Vec::new();
        // A service with an API of its own does not say when it is ready, and may need what it stores later.
        if self.requests.is_none() {
            server.ready().await?;
            tables = server.node.database.empty_tables().await?;
        }
        let span = settings.warm_up.unwrap_or(self.options.warm_up());
        eprintln!("  warming {} up for {span:?}", build.name);
        if !tables.is_empty() {
            eprintln!("  its tables {} are emptied between trials", tables.join(", "));
        }
        server.warm_up(span).await?;
        Ok(Kept { first: server.node.clone(), second: None, tables })
    }
}
