use std::path::{Path, PathBuf};

pub use crate::common::{reserve_port, signal, wait_until};

pub fn connect(url: &str) -> postgres::Client {
    postgres::Client::connect(url, postgres::NoTls).unwrap()
}

pub fn value(url: &str, query: &str) -> String {
    connect(url).query_one(query, &[]).unwrap().get(0)
}

pub const NOTE: &str = "한글 🙂";

pub fn write_note(url: &str) {
    connect(url).batch_execute(&format!("CREATE TABLE note AS SELECT '{NOTE}'::text AS text")).unwrap();
}

pub fn read_note(url: &str) -> String {
    value(url, "SELECT text FROM note")
}

pub fn ask_redis<T: redis::FromRedisValue>(url: &str, words: &[&str]) -> redis::RedisResult<T> {
    redis::cmd(words[0]).arg(&words[1..]).query(&mut redis::Client::open(url)?.get_connection()?)
}

pub fn redis_pid(url: &str) -> u32 {
    ask_redis::<redis::InfoDict>(url, &["INFO"]).unwrap().get("process_id").unwrap()
}

pub fn postgres_pid(data_dir: &Path) -> u32 {
    let text = std::fs::read_to_string(data_dir.join("postgres/data/postmaster.pid")).unwrap();
    text.lines().next().unwrap().parse().unwrap()
}

pub fn socket_dir(data_dir: &Path, server: &str) -> PathBuf {
    data_dir.join(server).join("socket").read_link().unwrap()
}

/// False for a zombie too: in a container, nothing may reap it.
pub fn is_alive(pid: u32) -> bool {
    let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap();
    state.stdout.trim_ascii().first().is_some_and(|&state| state != b'Z')
}

pub fn error_of<T>(result: anyhow::Result<T>) -> String {
    format!("{:#}", result.err().expect("it should have failed"))
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in: {text}");
    }
}
