//! The HTTP API. Each handler decodes, calls and encodes.

mod admin;
mod auth;
pub mod bodies;
mod call;
pub mod decode;
mod exports;
mod group;
mod health;
mod interviews;
mod jobs;
mod links;
mod markup;
mod me;
mod metrics;
mod openapi;
mod practice;
mod reasons;
mod route;
mod routes;
mod sessions;
mod site;
mod transcriptions;

use std::sync::Arc;
use std::time::Duration;

pub use auth::AdminKey;
use call::{Call, Handled};
pub use jobs::{event, status_reply, submit_reply, text_event};
pub use openapi::openapi_reply;
use route::Route;
pub use site::Site;

use crate::accounts::Accounts;
use crate::error::{Error, Result};
use crate::group::Group;
use crate::http::{self, Request, Responder, problem};
use crate::jobs::{Jobs, PATIENCE, TICK};
use crate::pool::{self, Batcher, FairPool, Party, Pool};
use crate::practice::Practice;
use crate::practice::starts::Starts;
use crate::speech::{self, Listener};
use crate::statuses::READ_QUEUE;
use crate::store::Pools;
use crate::{document, web};

/// What handlers work with.
pub struct App {
    pub pools: Pools,
    pub jobs: Arc<Jobs>,
    pub practice: Practice,
    pub speech: Box<dyn Listener>,
    /// The bytes that a member may have stored.
    pub quota: i64,
    pub accounts: Accounts,
    pub group: Arc<Group>,
    pub admin_key: AdminKey,
    pub site: Site,
    pub http_pool: Pool,
    pub http_counters: Arc<http::Counters>,
}

impl App {
    fn keep_in_step(&self) -> Result<()> {
        self.group.keep_in_step(self.practice.tab())
    }
}

pub struct Api {
    resources: Arc<Resources>,
    router: matchit::Router<Vec<Route>>,
}

/// The [`App`], and the threads that keep slow or batched work off the HTTP workers.
struct Resources {
    app: App,
    lookups: Batcher<me::Lookup>,
    starts: Starts,
    passwords: FairPool,
    files: FairPool,
    exports: FairPool,
    recordings: FairPool,
}

impl std::ops::Deref for Resources {
    type Target = App;

    fn deref(&self) -> &App {
        &self.app
    }
}

impl Api {
    pub fn start(app: App) -> anyhow::Result<Self> {
        let db = app.pools.requests.clone();
        let resources = Arc::new(Resources {
            starts: Starts::new(db.clone(), app.practice.clone(), app.quota)?,
            // Each seat may hold a whole recording.
            recordings: FairPool::new("speech", app.speech.workers(), 32),
            app,
            lookups: Batcher::start("me", READ_QUEUE, move |batch| me::look_up(&db, batch))?,
            passwords: FairPool::new("password", 2, 128),
            // Each seat may hold a whole file.
            files: FairPool::new("file", 2, 32),
            // A slow download keeps its seat, but no thread.
            exports: FairPool::new("export", 2, 256),
        });
        pool::repeat("lookups", TICK, &resources, |resources| {
            resources.lookups.take_stuck(PATIENCE).into_iter().for_each(|lookup| lookup.refuse(&Error::DatabaseDown));
        })?;
        pool::repeat("tidy", Duration::from_secs(60), &resources, |resources| {
            resources.accounts.recent.prune();
            // A failure is logged, and the next turn does the same work.
            let _ = resources.accounts.tidy();
        })?;
        pool::repeat("erase", Duration::from_secs(60), &resources, |app| {
            drop(app.group.tidy(|gone| app.jobs.announce(gone)))
        })?;
        pool::repeat("group", Duration::from_secs(1), &resources, |app| drop(app.keep_in_step()))?;
        let mut router = matchit::Router::new();
        for (path, routes) in routes::by_path() {
            router.insert(path, routes)?;
        }
        Ok(Self { resources, router })
    }

    pub fn app(&self) -> &App {
        &self.resources
    }

    fn reply(&self, request: &Request, responder: &mut Responder) -> Result<Handled> {
        let Ok(found) = self.router.at(request.path()) else {
            let asset = web::asset(request.path()).filter(|_| request.method() == "GET");
            return asset.map(Handled::Now).ok_or(Error::NoSuchPath);
        };
        let Some(route) = found.value.iter().find(|route| route.method == request.method()) else {
            let allowed = found.value.iter().map(|route| route.method).collect::<Vec<_>>().join(", ");
            return Err(Error::WrongMethod { allowed });
        };
        let caller = auth::check(&self.resources, route.access, request)?;
        if let Some(caller) = caller {
            responder.party = Party(caller.member.into_bytes());
        }
        (route.handle)(&Call { app: &self.resources, request, params: found.params, caller })
    }
}

impl http::Handler for Api {
    fn handle(&self, request: Request, mut responder: Responder) {
        match self.reply(&request, &mut responder) {
            Ok(Handled::Now(response)) => responder.send(response),
            Ok(Handled::Later(defer)) => defer(&self.resources, request, responder),
            Err(error) => responder.send(problem(&error)),
        }
    }

    fn body_limit(&self, path: &str) -> usize {
        match path {
            routes::TRANSCRIPTIONS => speech::audio::MOST_BYTES,
            _ if routes::UPLOADS.contains(&path) => document::MOST_BYTES,
            _ => decode::JSON_BYTES,
        }
    }
}
