//! Versioned migrations. A released one is never edited: each one's checksum is stored.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use refinery::Migration;
use tokio_postgres::error::SqlState;

use super::connection::{Connection, Fault};
use super::target::FOR_WHOLE_TABLES;
use super::{Query, Target};

/// Any number, as long as every node uses the same.
const LOCK: i32 = 0x7669_7661;
const LOCK_PATIENCE: Duration = Duration::from_secs(60);
pub(super) const WHOLE_TABLE_DEADLINE: Duration = Duration::from_secs(3600);

refinery::embed_migrations!("src/store/migrations");

/// Brings the database up to date, in one transaction. Nodes that start together take turns.
pub fn run(target: &Target) -> anyhow::Result<()> {
    run_to(target, i32::MAX)
}

pub fn run_to(target: &Target, version: i32) -> anyhow::Result<()> {
    let mut connection = target.connect(FOR_WHOLE_TABLES)?;
    target.require_utf8(&mut connection)?;
    let started = Instant::now();
    while !pending(&mut connection, target, version)?.is_empty() {
        let outcome = connection.transaction(anyhow::Error::new, |connection| {
            lock(connection)?;
            advance(connection, target, version)
        });
        match outcome {
            Err(error) if waited_for_a_lock(&error) => {
                let holders = lock_holders(&mut connection)?;
                ensure!(
                    started.elapsed() < LOCK_PATIENCE,
                    "cannot migrate {target}: backend {holders} keeps a lock. Unless it is another node's migration or \
                     a backup, end it with `select pg_terminate_backend(PID)`"
                );
                log::warn!("the migration is waiting for a lock that backend {holders} holds");
                std::thread::sleep(Duration::from_secs(1));
            }
            outcome => outcome.with_context(|| format!("cannot migrate {target}"))?,
        }
    }
    Ok(())
}

pub fn has_begun(connection: &mut Connection) -> anyhow::Result<bool> {
    // Not `to_regclass`, whose cache can miss a table that another node made during the wait for the lock.
    let sql = "select to_json(count(*) > 0) from pg_tables
               where tablename = 'viva_migrations' and schemaname = any(current_schemas(false))";
    connection.value(Query::new(sql))
}

pub(super) fn all() -> Vec<Migration> {
    migrations::runner().get_migrations().clone()
}

/// The lock ends with the transaction, so neither a crash nor a pooler can keep it.
pub(super) fn lock(connection: &mut Connection) -> Result<(), Fault> {
    connection.text(&format!("select pg_advisory_xact_lock({LOCK})")).map(drop)
}

/// For a transaction that holds the [`lock`].
pub(super) fn advance(connection: &mut Connection, target: &Target, last: i32) -> anyhow::Result<()> {
    pending(connection, target, last)?.iter().try_for_each(|migration| apply(connection, migration))
}

pub(super) fn pending(connection: &mut Connection, target: &Target, last: i32) -> anyhow::Result<Vec<Migration>> {
    let mut applied = BTreeMap::<i32, String>::new();
    if has_begun(connection)? {
        let sql = "select coalesce(json_object_agg(version, checksum), '{}') from viva_migrations";
        applied = connection.value(Query::new(sql))?;
    }
    let mut pending = Vec::new();
    for migration in all() {
        match applied.remove(&migration.version()) {
            Some(sum) => {
                ensure!(sum == migration.checksum().to_string(), "{target} has another {migration} than viva's")
            }
            None => pending.extend((migration.version() <= last).then_some(migration)),
        }
    }
    ensure!(applied.is_empty(), "{target} was upgraded by a newer viva; run that version or a later one");
    pending.sort();
    Ok(pending)
}

fn apply(connection: &mut Connection, migration: &Migration) -> anyhow::Result<()> {
    log::info!("applying migration {migration}");
    connection.text(
        "create table if not exists viva_migrations (
            version int4 primary key, name varchar(255), applied_on varchar(255), checksum varchar(255)
        )",
    )?;
    connection.within(WHOLE_TABLE_DEADLINE, |connection| connection.text(migration.sql().unwrap_or_default()))?;
    let record = Query::<()>::new("insert into viva_migrations values ($1, $2, $3, $4)").bind(migration.version());
    let texts = [migration.name().to_owned(), jiff::Timestamp::now().to_string(), migration.checksum().to_string()];
    connection.run(&texts.into_iter().fold(record, Query::bind))?;
    Ok(())
}

/// A running node's statement can meet the migration in a deadlock, which is also worth another try.
fn waited_for_a_lock(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref().and_then(Fault::refusal).map(|refusal| refusal.code());
    code.is_some_and(|code| [SqlState::LOCK_NOT_AVAILABLE, SqlState::T_R_DEADLOCK_DETECTED].contains(code))
}

fn lock_holders(connection: &mut Connection) -> anyhow::Result<String> {
    let holders = connection.text(
        "select string_agg(distinct pid::text, ' or ') from pg_locks join pg_stat_activity using (pid)
         where granted and datname = current_database() and (locktype = 'advisory' or xact_start < now() - interval '2 s')",
    )?;
    Ok(holders.unwrap_or("(gone)".into()))
}
