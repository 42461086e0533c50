//! What the tests of faults share.

use std::io::Write;
use std::net::TcpStream;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use nix::sys::signal::Signal;
use serde_json::Value;
use wait_timeout::ChildExt;

use crate::support::{Cluster, Member, Node, PATIENCE, Reply, signal, try_signal, wait_until};

pub const LEASE: Duration = Duration::from_secs(4);
pub const SHORT_LEASE: &str = "--lease=4s";
pub const FRONTS: [&str; 2] = ["--front=tiny-http", "--front=poller"];
pub const TEXT: &str = "An index trades slower writes for faster reads.";

/// The first answer of a new member, who has three tokens.
pub struct Answer {
    pub member: Member,
    pub interview: String,
}

impl Answer {
    pub fn prepare(node: &Node) -> Self {
        let member = node.member(3);
        Self { interview: member.start(2), member }
    }

    pub fn submit(node: &Node) -> Self {
        let answer = Self::prepare(node);
        answer.send(TEXT);
        answer
    }

    pub fn submit_many(node: &Node, count: usize) -> Vec<Self> {
        (0..count).map(|_| Self::submit(node)).collect()
    }

    pub fn send(&self, text: &str) {
        let reply = settled(|| self.member.answer(&self.interview, 1, text));
        assert!(matches!(reply.status, 200 | 202), "{}", reply.text);
    }

    pub fn path(&self) -> String {
        format!("{}/answers/1", self.interview)
    }

    pub fn result(&self, node: &Node) -> Value {
        self.member.at(node).result(&self.interview, 1)
    }
}

/// Asks again after a 503, as a client should.
pub fn settled(ask: impl Fn() -> Reply) -> Reply {
    let mut last = None;
    wait_until("the reply is not a 503", || last.insert(ask()).status != 503);
    last.unwrap()
}

pub fn request_id(reply: &Reply) -> String {
    reply.headers["X-Request-Id"].to_str().unwrap().into()
}

/// Each of these answers completes, and nothing else in the cluster was charged.
#[track_caller]
pub fn assert_charged_once(cluster: &Cluster, node: &Node, answers: &[Answer]) {
    for answer in answers {
        let status = answer.result(node);
        assert_eq!(status["state"], "completed", "{status}");
    }
    let ids: Vec<_> = answers.iter().map(|answer| format!("'{}'", answer.member.id)).collect();
    let paid_one = format!("select count(*) from members where tokens = 2 and id in ({})", ids.join(","));
    assert_eq!(cluster.value(&paid_one), answers.len());
    assert_eq!(cluster.value("select count(*) from ledger where reason = 'answer'"), answers.len());
    cluster.assert_audit_is_clean();
}

/// Returns once the pending answers' leases have been renewed for `span` more, on Postgres's clock.
pub fn wait_for_renewals(cluster: &Cluster, span: Duration) {
    let mut sql = cluster.sql();
    let mut earliest = || -> f64 {
        let query = "select extract(epoch from min(lease_until))::float8 from jobs";
        sql.query_one(query, &[]).unwrap().get(0)
    };
    let now = cluster.value("select extract(epoch from now())").as_f64().unwrap();
    wait_until("the leases are renewed", || earliest() >= now + (LEASE + span).as_secs_f64());
}

pub fn wait_for_readiness(node: &Node, status: u16) {
    wait_until("/readyz changes", || node.anonymous().get("/readyz").status == status);
}

pub fn wait_for_metric(node: &Node, name: &str, value: usize) {
    wait_until(&format!("{name} is {value}"), || node.metric(name) == value as f64);
}

pub fn wait_for_log(node: &Node, text: &str) {
    wait_until(&format!("the log says {text:?}"), || node.log().contains(text));
}

pub fn wait_for_blocked_statements(cluster: &Cluster, count: u64) {
    let blocked = || cluster.value("select count(*) from pg_locks where not granted").as_u64().unwrap();
    wait_until("statements wait for a lock", || blocked() >= count);
}

/// Returns once the node has tried to store an outcome.
pub fn wait_for_a_commit_attempt(node: &Node) {
    wait_until("a commit is tried", || node.metric(r#"viva_db_checkouts_total{pool="results"}"#) >= 1.0);
    wait_until("it is over", || node.metric(r#"viva_db_in_use{pool="results"}"#) == 0.0);
}

/// Stops a backend that waits for a lock, and so is in mid-statement.
pub fn stop_blocked_backend(cluster: &Cluster) -> Frozen {
    wait_for_blocked_statements(cluster, 1);
    Frozen::new(cluster.value("select min(pid) from pg_locks where not granted").as_u64().unwrap() as u32)
}

pub fn break_connections(cluster: &Cluster) {
    cluster.value("select count(pg_terminate_backend(pid)) from pg_stat_activity where application_name = 'viva'");
}

/// A connection that has sent `request`, and does nothing more.
pub fn socket(url: &str, request: &str) -> TcpStream {
    rlimit::increase_nofile_limit(8192).unwrap();
    let mut socket = TcpStream::connect(url.trim_start_matches("http://")).unwrap();
    socket.write_all(request.as_bytes()).unwrap();
    socket
}

/// 200 stalled uploads, and a client that never reads its replies.
pub fn slow_clients(url: &str) -> Vec<TcpStream> {
    let stalled = "POST /v1/interviews HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000\r\n\r\n{";
    let unread = "GET /openapi.json HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(500);
    std::iter::repeat_n(stalled, 200).chain([&*unread]).map(|request| socket(url, request)).collect()
}

pub fn terminate(node: &Node) {
    signal(node.process.id(), Signal::SIGTERM);
}

pub fn exit_of(node: &mut Node) -> ExitStatus {
    node.process.wait_timeout(PATIENCE).unwrap().expect("the node exits")
}

/// The message of a command that must fail.
#[track_caller]
pub fn refusal(mut command: Command) -> String {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut process = command.env("VIVA_LISTEN", "127.0.0.1:0").stderr(log.reopen().unwrap()).spawn().unwrap();
    let status = process.wait_timeout(PATIENCE).unwrap();
    let _ = process.kill();
    process.wait().unwrap();
    let message = std::fs::read_to_string(log.path()).unwrap();
    assert_eq!(status.and_then(|status| status.code()), Some(1), "{message}");
    message
}

/// A process and its children, stopped until this is dropped.
pub struct Frozen(Vec<u32>);

impl Frozen {
    pub fn new(pid: u32) -> Self {
        signal(pid, Signal::SIGSTOP);
        let ps = |args: &[&str]| String::from_utf8(Command::new("ps").args(args).output().unwrap().stdout).unwrap();
        wait_until("the process stops", || ps(&["-o", "state=", "-p", &pid.to_string()]).trim().starts_with('T'));
        // Each of Postgres's children leads a process group of its own. A stopped parent neither adds nor reaps one.
        let family = ps(&["-A", "-o", "ppid=", "-o", "pid="]);
        let numbers: Vec<u32> = family.split_whitespace().map(|number| number.parse().unwrap()).collect();
        let children = numbers.chunks(2).filter(|pair| pair[0] == pid).map(|pair| pair[1]);
        Self(children.filter(|&child| try_signal(child, Signal::SIGSTOP).is_ok()).chain([pid]).collect())
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        for &pid in &self.0 {
            let _ = try_signal(pid, Signal::SIGCONT);
        }
    }
}
