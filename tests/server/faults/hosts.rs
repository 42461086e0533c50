//! The stores as hosts hand them out: behind PgBouncer, in a cluster, and with other drivers' URLs.

use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

use serde_json::json;
use tempfile::TempDir;
use viva::local::{Options, Redis};

use super::rig::*;
use crate::support::{Cluster, Node, at_once, reserve_port, wait_until};

#[test]
fn everything_works_through_pgbouncer_and_nothing_is_left_in_its_sessions() {
    for settings in ["", "ignore_startup_parameters = options\nserver_round_robin = 1"] {
        let (cluster, port) = cluster_on_tcp();
        let pooler = PgBouncer::start(port, &format!("pool_mode = transaction\n{settings}"));
        let through = |mut command: Command| {
            command.env("DATABASE_URL", format!("{}?pgbouncer=true", pooler.url));
            command
        };
        let nodes = at_once(2, |_| Node::start(through(cluster.serve(&[]))));

        at_once(8, |index| {
            let link = nodes[0].invitation(json!({}));
            let member = nodes[index % 2].browser().join(&link, &format!("Member {index}"), "a good password");
            let interview = member.start(4);
            (1..=3).for_each(|n| assert_eq!(member.turn(&interview, n, TEXT)["state"], "completed"));
            member.act(&interview, "turns/4/skip").expect(200);
            member.get("/v1/me/export").expect(200);
            member.delete(&interview).expect(204);
            assert_eq!(member.tokens(), 17);
        });

        for args in [&["check"][..], &["audit"], &["admin", "backup", "backup"]] {
            let output = through(cluster.command(args)).current_dir(&cluster.dir).output().unwrap();
            assert!(output.status.success(), "{output:?}");
        }
        assert!(nodes.iter().all(|node| node.log().contains("through a pooler") && !node.log().contains("ERROR")));
        assert_eq!(cluster.value("select count(*) from pg_locks where locktype = 'advisory'"), 0);
        let mut neighbour = postgres::Client::connect(&pooler.url, postgres::NoTls).unwrap();
        // A transaction's own mode ends with it, though Postgres goes on naming the session as its source.
        let changed = "select name from pg_settings where source = 'session' and name <> 'application_name'
                       and (name not like 'transaction%' or setting <> reset_val)";
        let changed: Vec<String> = neighbour.query_typed(changed, &[]).unwrap().iter().map(|row| row.get(0)).collect();
        assert!(changed.is_empty(), "{changed:?}");
    }
}

#[test]
fn a_pooler_that_forbids_transactions_is_refused_by_name() {
    let (cluster, port) = cluster_on_tcp();
    let (pooler, mut serve) = (PgBouncer::start(port, "pool_mode = statement"), cluster.serve(&[]));
    serve.env("DATABASE_URL", &pooler.url);
    assert!(refusal(serve).contains("PgBouncer's pool_mode"));
}

#[test]
fn a_migration_says_whose_lock_it_waits_for_and_takes_none_without_need() {
    let cluster = Cluster::start();
    let mut sql = cluster.sql();
    let pid: i32 = sql.query_one("select pg_backend_pid(), pg_advisory_lock(1986623073)", &[]).unwrap().get(0);
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut command = cluster.command(&["admin", "members"]);
    let mut waiting = command.stdout(Stdio::null()).stderr(log.reopen().unwrap()).spawn().unwrap();
    wait_until("it says so", || std::fs::read_to_string(log.path()).unwrap().contains(&format!("backend {pid} holds")));

    sql.batch_execute("select pg_advisory_unlock_all()").unwrap();
    assert!(waiting.wait().unwrap().success());
    sql.batch_execute("select pg_advisory_lock(1986623073)").unwrap();
    cluster.output(&["admin", "members"]);
}

#[test]
fn urls_written_for_other_drivers_work_and_a_schema_is_honoured() {
    let cluster = Cluster::start();
    cluster.sql().batch_execute("create schema own").unwrap();
    for query in ["supa=base-pooler.x", "pgbouncer=true&connection_limit=1", "schema=public", "schema=own"] {
        let mut command = cluster.command(&["admin", "add", "Someone"]);
        let output = command.env("DATABASE_URL", format!("\"{}&{query}\"", cluster.postgres.url())).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(
        cluster.value("array[(select count(*) from members), (select count(*) from own.members)]"),
        json!([3, 1])
    );
}

#[test]
fn a_clustered_redis_is_used_through_either_of_its_nodes() {
    let (cluster, ports, buses) =
        (Cluster::start(), [reserve_port(), reserve_port()], [reserve_port(), reserve_port()]);
    let shards = [0, 1].map(|index| {
        let dir = tempfile::tempdir().unwrap();
        let settings = [("cluster-enabled", "yes".into()), ("cluster-port", buses[index].to_string())];
        let settings = settings.map(|(name, value)| (name.into(), value)).into();
        (Redis::start(dir.path(), Options { tcp_port: Some(ports[index]), settings }).unwrap(), dir)
    });
    let urls = ports.map(|port| format!("redis://127.0.0.1:{port}"));
    let ask = |index: usize, words: &str| -> String {
        let mut redis = redis::Client::open(&*urls[index]).unwrap().get_connection().unwrap();
        redis::cmd("CLUSTER").arg(words.split(' ').collect::<Vec<_>>()).query(&mut redis).unwrap()
    };
    ask(0, "ADDSLOTSRANGE 0 8191");
    ask(1, "ADDSLOTSRANGE 8192 16383");
    ask(0, &format!("MEET 127.0.0.1 {} {}", ports[1], buses[1]));
    wait_until("the cluster has formed", || [0, 1].iter().all(|&index| ask(index, "INFO").contains("state:ok")));

    let nodes = urls.each_ref().map(|url| {
        wait_until("check passes", || {
            cluster.command(&["check"]).env("REDIS_URL", url).output().unwrap().status.success()
        });
        let mut serve = cluster.serve(&[]);
        serve.env("REDIS_URL", url);
        Node::start(serve)
    });
    // Entries expire, and this count does not.
    let writes = |(shard, _): &(Redis, TempDir)| {
        let mut redis = redis::Client::open(shard.url()).unwrap().get_connection().unwrap();
        let info: redis::InfoDict = redis::cmd("INFO").query(&mut redis).unwrap();
        info.get::<u32>("rdb_changes_since_last_save").unwrap()
    };
    let before: u32 = shards.iter().map(writes).sum();
    let answers = at_once(6, |index| Answer::submit(&nodes[index % 2]));
    nodes.iter().for_each(|node| assert_charged_once(&cluster, node, &answers));

    wait_until("Redis is written to", || shards.iter().map(writes).sum::<u32>() > before);
    // On a busy machine a reply can be late, which says nothing about the cluster.
    let is_refusal =
        |line: &&str| line.contains("going on without") && !line.contains("os error") && !line.contains("timed out");
    for log in nodes.map(|node| node.log()) {
        assert_eq!(log.lines().find(is_refusal), None);
    }
}

fn cluster_on_tcp() -> (Cluster, u16) {
    let port = reserve_port();
    (Cluster::start_with(Some(port)), port)
}

struct PgBouncer {
    url: String,
    process: Child,
    _dir: TempDir,
}

impl PgBouncer {
    fn start(postgres_port: u16, settings: &str) -> Self {
        let (dir, port) = (tempfile::tempdir().unwrap(), reserve_port());
        let file = dir.path().join("pgbouncer.ini");
        let text = format!(
            "[databases]\npostgres = host=127.0.0.1 port={postgres_port} user=viva\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             listen_port = {port}\nunix_socket_dir =\nauth_type = any\ndefault_pool_size = 3\n{settings}\n"
        );
        std::fs::write(&file, text).unwrap();
        std::fs::set_permissions(dir.path(), std::fs::Permissions::from_mode(0o755)).unwrap();
        // Debian keeps it off an ordinary user's PATH, and it refuses to run as root.
        let mut command = Command::new(which::which("pgbouncer").unwrap_or("/usr/sbin/pgbouncer".into()));
        command.args(nix::unistd::geteuid().is_root().then_some("--user=nobody")).arg("--quiet").arg(file);
        let process = command.spawn().expect("pgbouncer is installed");
        wait_until("PgBouncer listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        Self { url: format!("postgres://viva@127.0.0.1:{port}/postgres"), process, _dir: dir }
    }
}

impl Drop for PgBouncer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
