//! `viva admin backup` and `restore`.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::support::{Cluster, Member, Node, wait_until};

/// Of `data/0.1.0.sql`, with `data/git.toml` and an admin key. It is never made again.
const FIRST_FORMAT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/server/data/format-1.backup");

fn file_in(dir: impl AsRef<Path>, name: &str) -> String {
    dir.as_ref().join(name).to_str().unwrap().into()
}

/// Every row, sequence, index, constraint and trigger, by the catalogue alone: a table that a backup misses fails a test.
fn everything(cluster: &Cluster) -> Vec<Value> {
    let all = |rows: &str| cluster.value(&format!("select json_agg(t::text order by t::text) from ({rows}) t"));
    let tables = "select tablename from pg_tables where schemaname = 'public' and tablename <> 'viva_migrations'";
    let rows = cluster.sql().query(&format!("{tables} order by 1"), &[]).unwrap();
    let rest = [
        tables,
        "select version, checksum from viva_migrations",
        "select sequencename, last_value from pg_sequences",
        "select indexdef from pg_indexes where schemaname = 'public'",
        "select conname, pg_get_constraintdef(oid) from pg_constraint where connamespace = 'public'::regnamespace",
        "select tgname, tgenabled from pg_trigger where not tgisinternal",
    ];
    rows.iter().map(|row| all(&format!("table {}", row.get::<_, &str>(0)))).chain(rest.map(all)).collect()
}

fn table_count(cluster: &Cluster) -> Value {
    cluster.value("select count(*) from pg_tables where schemaname = 'public'")
}

/// The first format's fixture with `from` replaced, and a checksum to match.
fn edited(from: &str, to: &str) -> Vec<u8> {
    let mut text = String::new();
    GzDecoder::new(fs::File::open(FIRST_FORMAT).unwrap()).read_to_string(&mut text).unwrap();
    let (before, after) = text.rsplit_once(from).expect(from);
    let mut packed = GzEncoder::new(Vec::new(), Default::default());
    write!(packed, "{before}{to}{after}").unwrap();
    packed.finish().unwrap()
}

#[test]
fn everything_comes_back_under_a_running_server_and_only_once() {
    let (old, new) = (Cluster::start(), Cluster::start());
    let (node, file) = (old.node(&[]), file_in(&old.dir, "backup"));
    let member = node.member(5);
    let interview = member.start(2);
    member.turn(&interview, 1, "Tabs\t, \\N, 한글 🙂 and\r\n\\.\nthe end of a table.");
    node.invitation(json!({}));
    wait_until("the usage is stored", || old.value("select count(*) from usage") == 1);
    old.output(&["admin", "backup", &file]);
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);

    let node = new.node(&[]);
    new.output(&["admin", "restore", &file]);
    assert_eq!(everything(&new), everything(&old));

    assert_eq!(member.at(&node).turn(&interview, 2, "And on.")["state"], "completed");
    assert!(new.failure(&["admin", "restore", &file]).contains("already has data"));
    assert_eq!(member.at(&node).tokens(), 3);
    new.assert_audit_is_clean();
}

#[test]
fn a_backup_amid_writes_is_one_snapshot() {
    let (old, new) = (Cluster::start(), Cluster::start());
    let (file, done) = (file_in(&old.dir, "backup"), AtomicBool::new(false));
    old.output(&["admin", "add", "Busy"]);
    let grant = "update members set tokens = tokens + 1; insert into ledger (member, delta, reason) select id, 1, 'grant' from members";
    // Enough that writes land between the reading of the ledger and that of the balance.
    let mut sql = old.sql();
    sql.batch_execute("update members set tokens = tokens + 20000; insert into ledger (member, delta, reason) select id, 1, 'grant' from members, generate_series(1, 20000)").unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Relaxed) {
                sql.batch_execute(grant).unwrap();
            }
        });
        let outcome = old.run(&["admin", "backup", &file]);
        done.store(true, Relaxed);
        assert!(outcome.status.success(), "{outcome:?}");
    });
    new.output(&["admin", "restore", &file]);
    new.output(&["admin", "grant", "Busy", "1"]);
    new.assert_audit_is_clean();
}

#[test]
fn the_first_format_at_the_first_release_restores_with_its_files_into_private_stores() {
    let dir = tempfile::tempdir().unwrap();
    let viva = |data: &str, args: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_viva"));
        let kept = ["PATH", "VIVA_POSTGRES_BIN"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(kept).env("VIVA_DATA_DIR", dir.path().join(data)).env("VIVA_MODELS", dir.path());
        command.args(args).current_dir(&dir);
        command
    };
    let run = |data, args: &[&str]| {
        let output = viva(data, args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    run("first", &["admin", "restore", FIRST_FORMAT]);
    assert_eq!(run("first", &["admin", "key"]), "the-key-of-the-first-format\n");
    assert!(run("first", &["audit"]).ends_with(" 0 faults\n"));

    let node = Node::start(viva("first", &["serve"]));
    let recorded: Value = serde_json::from_str(include_str!("data/0.1.0.json")).unwrap();
    let member = Member { id: String::new(), client: node.with_key(recorded["key"].as_str().unwrap()) };
    assert_eq!(member.get("/v1/interviews").json["interviews"].as_array().unwrap().len(), 5);
    member.start_with(json!({"topic": "git", "questions": 1}));
    run("first", &["admin", "backup", "again"]);

    fs::create_dir(dir.path().join("second")).unwrap();
    fs::write(dir.path().join("second/admin-key"), "mine").unwrap();
    assert!(run("second", &["admin", "restore", "again"]).contains("admin-key.restored"));
    let read = |name| fs::read_to_string(dir.path().join(name)).unwrap();
    assert_eq!([read("second/admin-key"), read("second/admin-key.restored")], ["mine".into(), read("first/admin-key")]);
    assert_eq!(read("second/questions/git.toml"), read("first/questions/git.toml"));
}

#[test]
fn a_bad_file_changes_nothing_and_an_old_one_then_loads_over_newer_tables() {
    let cluster = Cluster::start();
    cluster.output(&["admin", "members"]);
    let (before, whole, file) = (everything(&cluster), fs::read(FIRST_FORMAT).unwrap(), file_in(&cluster.dir, "bad"));
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for (bytes, cause) in [
        (Vec::new(), "not one that `viva admin backup` wrote"),
        (b"PGDMP".into(), "not one that `viva admin backup` wrote"),
        (whole[..whole.len() / 2].into(), "damaged or cut short"),
        (whole[..whole.len() - 1].into(), "damaged or cut short"),
        (flipped, "damaged or cut short"),
        (edited("viva backup 1", "viva backup 2"), "a newer viva"),
        (edited("\"migration\":2", "\"migration\":9999"), "a newer viva"),
        (edited("\"migration\":2", "\"migration\":3"), "its tables are not"),
        (edited("questions/git.toml", "questions/../git.toml"), "no place here"),
        (edited("\\.\n", ""), "table `turns`"),
        (edited("\\.\n", "half a row\n\\.\n"), "table `turns`"),
    ] {
        fs::write(&file, bytes).unwrap();
        let said = cluster.failure(&["admin", "restore", &file]);
        assert!(said.contains("nothing was restored") && said.contains(cause), "{cause}: {said}");
    }
    assert_eq!(everything(&cluster), before);
    assert_eq!(fs::read_dir(cluster.dir.path().join("questions")).into_iter().flatten().count(), 0);

    cluster.output(&["admin", "restore", FIRST_FORMAT]);
    assert_eq!(cluster.value("select count(*) from interviews"), 6);
    cluster.assert_audit_is_clean();
}

#[test]
fn a_backup_migrates_nothing_and_a_failed_one_leaves_the_last() {
    let cluster = Cluster::start();
    let folder = tempfile::tempdir().unwrap();
    let (file, notes) = (file_in(&folder, "backup"), file_in(&folder, "notes"));
    assert!(cluster.failure(&["admin", "backup", &file]).contains("has no data"));
    assert_eq!(table_count(&cluster), 0);

    viva::store::migrate::run_to(&viva::store::Target::parse(&cluster.postgres.url()).unwrap(), 2).unwrap();
    cluster.output(&["admin", "backup", &file]);
    cluster.output(&["admin", "backup", &file]);
    assert_eq!(cluster.value("select max(version) from viva_migrations"), 2);
    fs::write(&notes, "mine").unwrap();
    assert!(cluster.failure(&["admin", "backup", &notes]).contains("is not a backup"));

    let last = fs::read(&file).unwrap();
    cluster.sql().batch_execute("insert into viva_migrations values (9999, 'later', '', '')").unwrap();
    assert!(cluster.failure(&["admin", "backup", &file]).contains("a newer viva"));
    assert_eq!((fs::read(&file).unwrap(), fs::read_dir(&folder).unwrap().count()), (last, 2));
}

#[test]
fn a_plain_role_moves_only_its_own_tables_between_schemas() {
    let cluster = Cluster::start();
    let shared =
        "create role plain login; create schema one authorization plain; create schema two authorization plain;
                  create table one.theirs as select 1 as n; create table two.theirs as select 2 as n";
    cluster.sql().batch_execute(shared).unwrap();
    let file = file_in(&cluster.dir, "backup");
    for (schema, args) in [
        ("one", &["admin", "add", "Kim"][..]),
        ("one", &["admin", "backup", &file]),
        ("two", &["admin", "members"]),
        ("two", &["admin", "restore", &file]),
    ] {
        let url = cluster.postgres.url();
        let url = format!("{url}{}user=plain&schema={schema}", if url.contains('?') { '&' } else { '?' });
        let output = cluster.command(args).env("DATABASE_URL", url).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(
        cluster.value("select tableowner from pg_tables where schemaname = 'two' and tablename = 'members'"),
        "plain"
    );
    assert_eq!(cluster.value("select (select name from two.members) || n from two.theirs"), "Kim2");
}
