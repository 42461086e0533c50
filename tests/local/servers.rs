//! Each server on its own.

use std::net::{SocketAddr, TcpListener, TcpStream};

use nix::sys::signal::Signal;
use tempfile::tempdir;
use viva::local::{Options, Postgres, Redis};

use crate::support::*;

fn options(port: u16, name: &str, value: &str) -> Options {
    Options { tcp_port: Some(port), settings: vec![(name.to_owned(), value.to_owned())] }
}

#[test]
fn postgres_takes_a_port_and_settings_and_keeps_its_data_through_a_kill() {
    let (dir, port) = (tempdir().unwrap(), reserve_port());
    let mut server = Postgres::start(dir.path(), options(port, "max_connections", "17")).unwrap();
    let (url, tcp_url) = (server.url(), server.tcp_url().unwrap());
    assert_eq!(server.pid(), Some(postgres_pid(dir.path())));
    assert_eq!(value(&tcp_url, "SHOW max_connections"), "17");
    assert_mentions(&error_of(Postgres::start(dir.path(), Options::default())), &["in use"]);
    write_note(&url);

    server.kill().unwrap();
    assert_eq!(server.pid(), None);
    assert!(postgres::Client::connect(&url, postgres::NoTls).is_err());
    server.restart().unwrap();
    assert_eq!([read_note(&url), read_note(&tcp_url)], [NOTE; 2]);
}

#[test]
fn postgres_stops_cleanly_even_when_suspended_and_logs_no_values() {
    let dir = tempdir().unwrap();
    let mut server = Postgres::start(dir.path(), Options::default()).unwrap();
    let duplicate = "CREATE TABLE t (text text UNIQUE); INSERT INTO t VALUES ('my answer'), ('my answer')";
    connect(&server.url()).batch_execute(duplicate).unwrap_err();
    signal(server.pid().unwrap(), Signal::SIGSTOP);
    server.stop().unwrap();
    let log = std::fs::read_to_string(dir.path().join("postgres/log")).unwrap();
    assert_mentions(&log, &["duplicate key", "database system is shut down"]);
    assert!(!log.contains("my answer"), "{log}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_backend_that_outlives_its_server_is_killed() {
    let dir = tempdir().unwrap();
    let mut server = Postgres::start(dir.path(), Options::default()).unwrap();
    let mut client = connect(&server.url());
    let backend = client.query_one("SELECT pg_backend_pid()", &[]).unwrap().get::<_, i32>(0).cast_unsigned();
    signal(backend, Signal::SIGSTOP);
    server.kill().unwrap();
    wait_until("the backend is dead", || !is_alive(backend));
    server.restart().unwrap();
}

#[test]
fn redis_takes_a_port_and_settings_and_restarts_empty() {
    let (dir, port) = (tempdir().unwrap(), reserve_port());
    let mut server = Redis::start(dir.path(), options(port, "maxclients", "77")).unwrap();
    let (url, tcp_url) = (server.url(), server.tcp_url().unwrap());
    assert_eq!(server.pid(), Some(redis_pid(&tcp_url)));
    assert_eq!(ask_redis::<Vec<String>>(&url, &["CONFIG", "GET", "maxclients"]).unwrap()[1], "77");
    ask_redis::<()>(&url, &["SET", "key", "value"]).unwrap();
    ask_redis::<()>(&url, &["SAVE"]).unwrap();
    server.restart().unwrap();
    assert_eq!(ask_redis::<u32>(&url, &["DBSIZE"]).unwrap(), 0);
}

#[test]
fn a_failed_start_quotes_the_servers_log() {
    let (dir, taken) = (tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let options = Options { tcp_port: Some(taken.local_addr().unwrap().port()), ..Options::default() };
    assert_mentions(&error_of(Postgres::start(dir.path(), options.clone())), &["Postgres failed", "already in use"]);
    assert_mentions(&error_of(Redis::start(dir.path(), options)), &["Redis failed", "already in use"]);
}

#[test]
fn a_reserved_port_stays_taken_before_and_between_its_servers() {
    let address = SocketAddr::from(([127, 0, 0, 1], reserve_port()));
    for _ in 0..2 {
        let outsider = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
        assert_eq!(outsider.bind(&address.into()).unwrap_err().kind(), std::io::ErrorKind::AddrInUse);
        let dir = tempdir().unwrap();
        let _server = Redis::start(dir.path(), options(address.port(), "databases", "1")).unwrap();
    }
    assert!(TcpStream::connect(address).is_err());
}
