use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;
use viva::local::{Options, Postgres, Redis};

use super::{Model, Node};

pub const ADMIN_KEY: &str = "the-admin-key-of-the-tests";

/// A Postgres, a Redis and a model of a test's own, for any number of nodes.
pub struct Cluster {
    pub postgres: Postgres,
    pub redis: Redis,
    pub model: Model,
    pub dir: TempDir,
}

impl Cluster {
    pub fn start() -> Self {
        Self::start_with(None)
    }

    /// With Postgres on `tcp_port` too.
    pub fn start_with(tcp_port: Option<u16>) -> Self {
        let dir = tempfile::tempdir().unwrap();
        std::fs::create_dir(dir.path().join("postgres")).unwrap();
        assert!(
            Command::new("cp").arg("-Rp").arg(template()).arg(dir.path().join("postgres")).status().unwrap().success()
        );
        // No test cuts the power, so only the kernel needs to have what is written.
        let settings = [("fsync", "off"), ("shared_buffers", "16MB")].map(|(name, value)| (name.into(), value.into()));
        let postgres = Postgres::start(dir.path(), Options { tcp_port, settings: settings.into() }).unwrap();
        Self { postgres, redis: Redis::start(dir.path(), Options::default()).unwrap(), model: Model::start(), dir }
    }

    /// `viva`, with these stores and nothing from the environment.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_viva"));
        command.env_clear().args(args).env("VIVA_DATA_DIR", self.dir.path()).env("VIVA_ADMIN_KEY", ADMIN_KEY);
        command.env("DATABASE_URL", self.postgres.url()).env("REDIS_URL", self.redis.url());
        // The front end that strangers reach. A test of the other names it with `--front`.
        command.env("VIVA_FRONT", "poller");
        // No weights, whatever this machine has fetched. A test of the local grader names them with `--models`.
        command.env("VIVA_MODELS", self.dir.path());
        command
    }

    /// `viva serve` on any free port, grading with the cluster's model.
    pub fn serve(&self, flags: &[&str]) -> Command {
        let mut command =
            self.command(&["serve", "--llm", "openai", "--llm-model", "test", "--llm-url", &self.model.url]);
        command.args(flags);
        command
    }

    pub fn node(&self, flags: &[&str]) -> Node {
        Node::start(self.serve(flags))
    }

    pub fn offline_node(&self, flags: &[&str]) -> Node {
        Node::start(self.command(&[&["serve"], flags].concat()))
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn output(&self, args: &[&str]) -> String {
        let output = self.run(args);
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success(), "{args:?}: {text}{}", String::from_utf8_lossy(&output.stderr));
        text.trim().to_owned()
    }

    /// All that a command prints as it fails.
    #[track_caller]
    pub fn failure(&self, args: &[&str]) -> String {
        let output = self.run(args);
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!output.status.success(), "{args:?}: {text}");
        text
    }

    #[track_caller]
    pub fn assert_audit_is_clean(&self) {
        assert!(self.output(&["audit"]).ends_with(" 0 faults"));
    }

    pub fn sql(&self) -> postgres::Client {
        postgres::Client::connect(&self.postgres.url(), postgres::NoTls).unwrap()
    }

    /// The one value that `query` selects.
    pub fn value(&self, query: &str) -> Value {
        let row = self.sql().query_one(&format!("select to_json(({query}))"), &[]).unwrap();
        row.get::<_, Option<Value>>(0).unwrap_or_default()
    }

    /// Every row of every table, as text.
    pub fn dump(&self) -> String {
        let tables =
            ["members", "access_tokens", "interviews", "briefings", "turns", "asides", "jobs", "ledger", "links"];
        tables
            .map(|table| self.value(&format!("select json_agg(t order by t::text) from {table} t")).to_string())
            .join("\n")
    }
}

/// An empty database, made once: copying it takes a small part of `initdb`'s time.
fn template() -> PathBuf {
    let programs = std::env::var("VIVA_POSTGRES_BIN").unwrap_or_default().replace('/', "-");
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("template{programs}"));
    std::fs::create_dir_all(&dir).unwrap();
    let (turn, ready) = (std::fs::File::open(&dir).unwrap(), dir.join("ready"));
    turn.lock().unwrap();
    if !ready.exists() {
        drop(Postgres::start(&dir, Options::default()).unwrap());
        std::fs::write(ready, "").unwrap();
    }
    dir.join("postgres/data")
}
