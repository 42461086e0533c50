//! What only shows in a process of the server's own: descriptors, memory and the log.
//! That process is this test binary again, running the same test as a child.

use std::io::{BufRead, BufReader, Read};
use std::net::SocketAddr;
use std::process::{self, Command, Stdio};

use crossbeam_channel::Receiver;
use viva::http::Front;

use crate::client::{Client, get, put};
use crate::rig::{PATIENCE, Rig, wait_until};

on_both_fronts!(the_server_outlives_descriptor_exhaustion, a_request_is_logged_with_its_id_and_no_query);

const IS_CHILD: &str = "VIVA_TEST_HTTP_CHILD";

struct Child {
    process: process::Child,
    log: Receiver<String>,
    address: SocketAddr,
}

impl Child {
    /// In the child, this serves until the parent is done, and never returns.
    fn start(front: Front, descriptors: u64) -> Self {
        if std::env::var_os(IS_CHILD).is_some() {
            viva::logging::init();
            let rig = Rig::start(front);
            rlimit::Resource::NOFILE.set(descriptors, descriptors).unwrap();
            log::info!("serving at {}", rig.address);
            std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
            process::exit(0);
        }
        rlimit::increase_nofile_limit(16 << 10).unwrap();
        let mut process = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", std::thread::current().name().unwrap(), "--nocapture"])
            .envs([(IS_CHILD, "1"), ("RUST_LOG", "debug")])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (report, log) = crossbeam_channel::unbounded();
        let lines = BufReader::new(process.stderr.take().unwrap()).lines();
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| report.send(line)));
        let address = await_line(&log, "serving at ").rsplit(' ').next().unwrap().parse().unwrap();
        Self { process, log, address }
    }

    fn connect(&self) -> Client {
        Client::connect(self.address)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // Waiting closes the child's input first.
        let _ = self.process.wait();
    }
}

fn await_line(log: &Receiver<String>, text: &str) -> String {
    std::iter::repeat_with(|| log.recv_timeout(PATIENCE).unwrap()).find(|line| line.contains(text)).unwrap()
}

fn the_server_outlives_descriptor_exhaustion(front: Front) {
    let server = Child::start(front, 64);
    let mut early = server.connect();
    assert_eq!(early.ask(get("/before")).status, 200);
    // tiny_http takes a descriptor for a connection, then a second, and drops the connection if that one fails.
    // So connections keep coming until it is `accept` that fails.
    let mut crowd = Vec::new();
    wait_until(|| {
        crowd.extend((crowd.len()..1000).take(10).map(|_| server.connect()));
        server.log.try_iter().any(|line| line.contains("cannot accept"))
    });
    assert_eq!(early.ask(get("/during")).status, 200);
    drop(crowd);
    // Working off the backlog can exhaust them again, and on tiny_http that can cost a connection.
    wait_until(|| server.connect().send(get("/after")).socket().peek(&mut [0]).is_ok_and(|length| length > 0));
    assert_eq!(early.ask(get("/still")).status, 200);
}

fn a_request_is_logged_with_its_id_and_no_query(front: Front) {
    let server = Child::start(front, 64);
    let reply = server.connect().ask(get("/path?key=secret"));
    let line = await_line(&server.log, "/path");
    assert!(line.ends_with(&format!(" request={} GET /path 200", reply.header("x-request-id").unwrap())), "{line}");
}

#[test]
#[cfg(target_os = "linux")]
fn an_idle_connection_on_the_poller_keeps_no_buffer() {
    const CONNECTIONS: usize = 1000;
    const BODY_KIB: usize = 8;
    let server = Child::start(Front::Poller, 2 * CONNECTIONS as u64);
    let resident_kib = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
        status.split("RssAnon:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<usize>().unwrap()
    };
    let request = put("/echo", "", &"a".repeat(BODY_KIB << 10));
    let used_once = || {
        let mut client = server.connect();
        assert_eq!(client.ask(&request).status, 200);
        client
    };
    let _warm_up = [(); 20].map(|()| used_once());
    let before = resident_kib();
    let _idle: Vec<_> = std::iter::repeat_with(used_once).take(CONNECTIONS).collect();
    let grown = resident_kib().saturating_sub(before);
    assert!(grown < CONNECTIONS * BODY_KIB / 2, "{grown} KiB");
}
