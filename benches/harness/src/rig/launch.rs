//! Starting a server, with the variables that every build gets.

use std::cell::RefCell;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::Command;
use std::rc::Rc;

use super::process::{self, Process};
use super::stores::Database;
use super::{Rig, Settings};
use crate::builds::{Build, Launch};

const TOMCAT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tomcat/run");
/// Where OpenSSL and rustls, Python's requests, and Node look for an authority to trust.
const TRUST_VARIABLES: [&str; 3] = ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"];

#[derive(Clone)]
pub struct Node {
    pub address: SocketAddr,
    /// A server that was already running has none here, and a database of its own.
    pub process: Option<Rc<RefCell<Process>>>,
    pub database: Database,
}

impl Rig<'_> {
    pub(super) async fn launch(&self, build: &Build, settings: Settings, database: Database) -> anyhow::Result<Node> {
        let (program, args) = match &build.launch {
            Launch::Own { program, args } => (self.programs.join(program), args.to_vec()),
            Launch::Tomcat(variant) => (TOMCAT.into(), vec![*variant]),
            Launch::Command(line) => ("sh".into(), vec!["-c", line]),
            &Launch::Running(address) => return Ok(Node { address, process: None, database }),
        };
        let mut command = process::command(&program);
        command.args(args).envs([
            ("VIVA_LLM", "openai"),
            ("VIVA_LLM_URL", &self.mock.url()),
            ("VIVA_LLM_MODEL", "mock"),
            ("VIVA_LLM_KEY", "mock"),
        ]);
        if let Some(authority) = &self.mock.authority {
            // Or the builds that read it would hold the system's roots as well.
            command.env_remove("SSL_CERT_DIR").envs(TRUST_VARIABLES.map(|name| (name, authority)));
        }
        let given = |flag: Option<NonZeroUsize>| flag.map(NonZeroUsize::get);
        let sizes = [
            ("VIVA_HTTP_WORKERS", given(self.options.http_workers)),
            ("VIVA_LLM_WORKERS", settings.llm_workers.or(given(self.options.llm_workers))),
            ("VIVA_DB_POOL", settings.db_pool.or(given(self.options.db_pool))),
            ("VIVA_MAX_CONNECTIONS", settings.max_connections),
        ];
        command.envs(sizes.into_iter().filter_map(|(name, size)| Some((name, size?.to_string()))));
        self.start(command, &build.name, database).await
    }

    /// viva with no provider, so that it grades with the weights in `models`.
    pub(super) async fn launch_grader(&self, models: &Path, database: Database) -> anyhow::Result<Node> {
        let mut command = process::command(&self.programs.join("viva"));
        command.arg("serve").env("VIVA_MODELS", models);
        self.start(command, "local-grader", database).await
    }

    async fn start(&self, mut command: Command, name: &str, database: Database) -> anyhow::Result<Node> {
        let address = viva::local::reserve_address()?;
        command.env("VIVA_DATA_DIR", self.stores.dir.path().join("data")).envs([
            ("VIVA_LISTEN", address.to_string().as_str()),
            ("VIVA_FRONT", "poller"),
            ("VIVA_ADMIN_KEY", &self.admin_key),
            ("DATABASE_URL", &database.url),
            ("REDIS_URL", &self.stores.redis_url()),
        ]);
        let process = Process::start(command, address, &self.options.log(name)).await?;
        Ok(Node { address, process: Some(Rc::new(process.into())), database })
    }
}
