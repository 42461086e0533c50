//! `Stores` and the admin key, in this process.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use nix::sys::signal::Signal;
use tempfile::tempdir;
use viva::local::{Stores, admin_key};

use crate::support::*;

fn start(dir: &Path) -> anyhow::Result<Stores> {
    Stores::start(dir, None, None)
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().mode() & 0o777
}

#[test]
fn a_long_odd_path_under_a_closed_directory_works_and_stays_private() {
    let parent = tempdir().unwrap();
    fs::set_permissions(&parent, fs::Permissions::from_mode(0o700)).unwrap();
    let dir = parent.path().join("면접 'data' \"$HOME\" \\ %s,\n-x").join("long".repeat(50));
    let stores = start(&dir).unwrap();
    write_note(&stores.database_url);
    assert_eq!(value(&stores.database_url, "SELECT length(text)::text FROM note"), "4");
    for (setting, wanted) in [("server_encoding", "UTF8"), ("fsync", "on"), ("listen_addresses", "")] {
        assert_eq!(value(&stores.database_url, &format!("SHOW {setting}")), wanted);
    }
    for (setting, wanted) in [("port", "0"), ("save", ""), ("appendonly", "no")] {
        assert_eq!(ask_redis::<Vec<String>>(&stores.redis_url, &["CONFIG", "GET", setting]).unwrap()[1], wanted);
    }
    let hundred: Vec<_> = (0..100).map(|_| connect(&stores.database_url)).collect();
    let sockets = ["postgres", "redis"].map(|server| socket_dir(&dir, server));
    assert_eq!([parent.path(), &dir, &sockets[0], &sockets[1]].map(mode), [0o700; 4]);

    let pids = [postgres_pid(&dir), redis_pid(&stores.redis_url)];
    drop(stores);
    assert_eq!(pids.map(is_alive), [false; 2]);
    assert_eq!(sockets.map(|path| path.exists()), [false; 2]);
    drop(hundred);
    assert_eq!(read_note(&start(&dir).unwrap().database_url), NOTE);
}

#[test]
fn commands_attach_to_a_serve_and_otherwise_take_turns() {
    let dir = tempdir().unwrap();
    let serve = start(dir.path()).unwrap();
    assert_mentions(&error_of(start(dir.path())), &["another `viva serve`", "--data-dir"]);
    let attached = Stores::attach(dir.path(), None, None).unwrap();
    assert_eq!((&attached.database_url, &attached.redis_url), (&serve.database_url, &serve.redis_url));
    drop(attached);
    write_note(&serve.database_url);
    drop(serve);

    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(read_note(&Stores::attach(dir.path(), None, None).unwrap().database_url), NOTE));
        }
        assert_eq!(read_note(&start(dir.path()).unwrap().database_url), NOTE);
    });
    assert!(!dir.path().join("postgres/data/postmaster.pid").exists());
}

#[test]
fn a_given_url_starts_no_server_and_is_not_stored() {
    let parent = tempdir().unwrap();
    let dir = parent.path().join("data");
    let given = || Some("postgres://viva:secret@db.invalid/viva".to_owned());
    drop(Stores::start(&dir, given(), Some("redis://cache.invalid".to_owned())).unwrap());
    assert!(!dir.exists());

    let serve = Stores::start(&dir, given(), None).unwrap();
    assert_eq!(Some(serve.database_url.clone()), given());
    assert!(!dir.join("postgres").exists());
    assert!(!fs::read_to_string(dir.join("stores.json")).unwrap().contains("secret"));
    assert_eq!(Stores::attach(&dir, given(), None).unwrap().redis_url, serve.redis_url);
    assert_mentions(&error_of(Stores::attach(&dir, None, None)), &["DATABASE_URL"]);
}

#[test]
fn servers_that_die_come_back_on_the_same_address() {
    let dir = tempdir().unwrap();
    let stores = start(dir.path()).unwrap();
    write_note(&stores.database_url);
    let pids = [postgres_pid(dir.path()), redis_pid(&stores.redis_url)];
    fs::remove_dir_all(socket_dir(dir.path(), "redis")).unwrap();
    pids.into_iter().for_each(|pid| signal(pid, Signal::SIGKILL));
    wait_until("both are dead", || !pids.into_iter().any(is_alive));
    wait_until("Postgres is back", || postgres::Client::connect(&stores.database_url, postgres::NoTls).is_ok());
    wait_until("Redis is back", || ask_redis::<String>(&stores.redis_url, &["PING"]).is_ok());
    assert_eq!(read_note(&stores.database_url), NOTE);
}

#[test]
fn a_stale_pid_file_does_not_harm_the_process_that_it_names() {
    let dir = tempdir().unwrap();
    let path = dir.path().join("postgres/data/postmaster.pid");
    let stores = start(dir.path()).unwrap();
    let stale = fs::read_to_string(&path).unwrap();
    drop(stores);
    // Postgres heeds only a process of its own account.
    let other_dir = tempdir().unwrap();
    let _other = start(other_dir.path()).unwrap();
    let bystander = postgres_pid(other_dir.path());
    fs::write(&path, format!("{bystander}\n{}", stale.split_once('\n').unwrap().1)).unwrap();
    std::os::unix::fs::symlink(socket_dir(other_dir.path(), "postgres"), dir.path().join("postgres/socket")).unwrap();

    write_note(&start(dir.path()).unwrap().database_url);
    assert!(is_alive(bystander));
    assert!(socket_dir(other_dir.path(), "postgres").join(".s.PGSQL.5432").exists());
}

#[test]
fn data_that_cannot_be_used_is_explained_and_untouched() {
    let dir = tempdir().unwrap();
    write_note(&start(dir.path()).unwrap().database_url);
    let path = dir.path().join("postgres/data/PG_VERSION");
    let version = fs::read(&path).unwrap();
    for (content, parts) in [("99\n", ["needs Postgres 99", "pg_upgrade"]), ("", ["PG_VERSION", "backup"])] {
        fs::write(&path, content).unwrap();
        assert_mentions(&error_of(start(dir.path())), &parts);
    }
    fs::write(&path, version).unwrap();
    assert_eq!(read_note(&start(dir.path()).unwrap().database_url), NOTE);
}

#[test]
fn another_programs_directory_is_left_alone() {
    let dir = tempdir().unwrap();
    fs::create_dir(dir.path().join("postgres")).unwrap();
    fs::write(dir.path().join("postgres/log"), "mine").unwrap();
    assert_mentions(&error_of(start(dir.path())), &["not viva's"]);
    assert_eq!(fs::read_to_string(dir.path().join("postgres/log")).unwrap(), "mine");
}

#[test]
fn the_admin_key_is_made_once_and_private() {
    let parent = tempdir().unwrap();
    let dir = parent.path().join("new");
    let keys = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(|| admin_key(&dir).unwrap())).map(|thread| thread.join().unwrap())
    });
    assert!(keys.iter().all(|key| *key == keys[0] && key.len() >= 43));
    assert_ne!(admin_key(parent.path()).unwrap(), keys[0]);
    let path = dir.join("admin-key");
    assert_eq!(mode(&path), 0o600);

    fs::write(&path, "\u{feff} edited-key\r\n").unwrap();
    assert_eq!(admin_key(&dir).unwrap(), "edited-key");
    fs::write(&path, "\n").unwrap();
    assert_mentions(&error_of(admin_key(&dir)), &["admin-key", "delete it"]);
}
