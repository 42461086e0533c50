use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::json;
use tempfile::NamedTempFile;

use super::{ADMIN_KEY, Client, Member};

/// A running `viva serve`. Dropping it kills it, as a crash would.
pub struct Node {
    pub url: String,
    pub process: Child,
    log: NamedTempFile,
}

impl Node {
    pub fn start(mut command: Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        command
            .env("VIVA_LISTEN", "127.0.0.1:0")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(log.reopen().unwrap());
        let mut process = command.spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map_while(Result::ok);
        let url = lines.find_map(|line| Some(line.split_once("listening on ")?.1.to_owned()));
        let node = Self { url: url.unwrap_or_default(), process, log };
        assert!(!node.url.is_empty(), "the node did not start");
        node
    }

    pub fn anonymous(&self) -> Client {
        Client::new(&self.url)
    }

    pub fn admin(&self) -> Client {
        self.with_key(ADMIN_KEY)
    }

    pub fn with_key(&self, key: &str) -> Client {
        self.anonymous().with("Authorization", &format!("Bearer {key}"))
    }

    /// Sends what the node's own page would.
    pub fn browser(&self) -> Client {
        self.anonymous().with("Origin", &self.url)
    }

    /// The secret of a new invitation.
    pub fn invitation(&self, terms: serde_json::Value) -> String {
        super::secret_of(self.admin().post("/v1/admin/invitations", terms).expect(201)["url"].as_str().unwrap())
    }

    pub fn member(&self, tokens: i64) -> Member {
        let made = self.admin().post("/v1/admin/members", json!({"name": "Test member", "tokens": tokens})).expect(201);
        Member {
            id: made["id"].as_str().unwrap().into(),
            client: self.with_key(made["access_token"].as_str().unwrap()),
        }
    }

    /// The value of a line of `/metrics`, named with its labels.
    pub fn metric(&self, name: &str) -> f64 {
        let text = self.admin().get("/metrics").text;
        let value = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        value.unwrap_or_else(|| panic!("no {name} in {text}")).parse().unwrap()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        if std::thread::panicking() {
            eprintln!("log of {}:\n{}", self.url, self.log());
        }
    }
}
