//! Pools of connections.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use super::connection::{Connection, Fault};
use super::migrate::WHOLE_TABLE_DEADLINE;
use super::target::{FOR_REQUESTS, FOR_WHOLE_TABLES};
use super::{Query, Target, failure};
use crate::error::{Error, Result};

const CHECKOUT_TIMEOUT: Duration = Duration::from_secs(1);
/// A connection that has been idle this long is tested before use: Postgres may have restarted.
const TRUSTED_IDLENESS: Duration = Duration::from_millis(500);
const IDLE_TEST: Duration = Duration::from_secs(1);

/// `--db-pool` split three ways, because r2d2 is not fair and none of these may starve another.
#[derive(Clone)]
pub struct Pools {
    pub requests: Db,
    pub results: Db,
    pub leases: Db,
}

impl Pools {
    /// Below three connections there are none to set aside, so they are shared.
    pub fn open(target: &Target, size: u32) -> anyhow::Result<Self> {
        let requests = Db::open(target, size.saturating_sub(2).max(1))?;
        let results = if size > 1 { Db::open(target, 1)? } else { requests.clone() };
        let leases = if size > 2 { Db::open(target, 1)? } else { results.clone() };
        Ok(Self { requests, results, leases })
    }

    /// Whether a write was refused for lack of room, and no room has been found since.
    pub fn is_disk_full(&self) -> bool {
        self.each().any(|db| db.health.disk_full.load(Relaxed))
    }

    /// While the disk is taken to be full, tries to write a MiB, and takes it back. Small writes would tell nothing:
    /// they may fit in pages that are there already.
    pub fn look_for_room(&self) {
        let fill = "create table viva_room as select repeat(md5(n::text), 32) from generate_series(1, 1000) n";
        let steps = [fill, "drop table viva_room"].map(Query::<()>::new);
        let write = |session: &mut Session| steps.into_iter().try_for_each(|step| session.all(step).map(drop));
        if self.is_disk_full() && self.leases.transaction(write).is_ok() {
            log::info!("Postgres has room again");
            self.each().for_each(|db| db.health.disk_full.store(false, Relaxed));
        }
    }

    fn each(&self) -> impl Iterator<Item = &Db> {
        [&self.requests, &self.results, &self.leases].into_iter()
    }
}

#[derive(Clone)]
pub struct Db {
    pool: r2d2::Pool<Manager>,
    health: Arc<Health>,
}

#[derive(Default)]
struct Health {
    checkouts: AtomicU64,
    micros: AtomicU64,
    refusals: AtomicU64,
    /// Set by a time-out. Until a connection is free again, callers are refused without waiting.
    stalled: AtomicBool,
    disk_full: AtomicBool,
}

#[derive(Clone, Copy, Debug)]
pub struct DbStats {
    pub connections: u32,
    pub in_use: u32,
    pub checkouts: u64,
    pub waited: Duration,
    pub refusals: u64,
}

impl Db {
    pub fn open(target: &Target, size: u32) -> anyhow::Result<Self> {
        let pool = r2d2::Pool::builder()
            .max_size(size)
            .test_on_check_out(false)
            .idle_timeout(None)
            .max_lifetime(None)
            // r2d2 waits up to half of this between tries to connect.
            .connection_timeout(CHECKOUT_TIMEOUT)
            .error_handler(Box::new(r2d2::NopErrorHandler))
            .build_unchecked(Manager(target.clone()));
        let first = pool.get_timeout(Duration::from_secs(30));
        first.map_err(|error| anyhow::anyhow!("{error}"))?;
        Ok(Self { pool, health: Arc::default() })
    }

    pub fn all<T: DeserializeOwned>(&self, query: Query<T>) -> Result<Vec<T>> {
        Session(&mut self.checkout()?.connection).all(query).inspect_err(|error| self.note(error))
    }

    pub fn first<T: DeserializeOwned>(&self, query: Query<T>) -> Result<Option<T>> {
        Ok(self.all(query)?.into_iter().next())
    }

    /// Commits if `work` succeeds, and otherwise rolls back.
    pub fn transaction<T>(&self, work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let outcome = self.checkout()?.connection.transaction(failure, |connection| work(&mut Session(connection)));
        outcome.inspect_err(|error| self.note(error))
    }

    pub fn stats(&self) -> DbStats {
        let state = self.pool.state();
        DbStats {
            connections: state.connections,
            in_use: state.connections - state.idle_connections,
            checkouts: self.health.checkouts.load(Relaxed),
            waited: Duration::from_micros(self.health.micros.load(Relaxed)),
            refusals: self.health.refusals.load(Relaxed),
        }
    }

    fn note(&self, error: &Error) {
        self.health.disk_full.fetch_or(*error == Error::DiskFull, Relaxed);
    }

    fn checkout(&self) -> Result<r2d2::PooledConnection<Manager>> {
        let (health, asked) = (&self.health, Instant::now());
        let connection = self.working_connection(asked);
        health.checkouts.fetch_add(1, Relaxed);
        health.micros.fetch_add(asked.elapsed().as_micros() as u64, Relaxed);
        health.refusals.fetch_add(connection.is_err().into(), Relaxed);
        match (health.stalled.swap(connection.is_err(), Relaxed), &connection) {
            (false, Err(cause)) => log::warn!("no Postgres connection ({cause}); refusing until one is free"),
            (true, Ok(_)) => log::info!("a Postgres connection is free again"),
            _ => {}
        }
        connection.or(Err(Error::DatabaseDown))
    }

    fn working_connection(&self, asked: Instant) -> anyhow::Result<r2d2::PooledConnection<Manager>> {
        loop {
            let patience = if self.health.stalled.load(Relaxed) { Duration::ZERO } else { CHECKOUT_TIMEOUT };
            let mut kept = self.pool.get_timeout(patience.saturating_sub(asked.elapsed()))?;
            let is_trusted = std::mem::replace(&mut kept.taken, Instant::now()).elapsed() < TRUSTED_IDLENESS;
            // The pool replaces one that fails.
            match if is_trusted { Ok(None) } else { kept.connection.within(IDLE_TEST, |idle| idle.text("")) } {
                Ok(_) => return Ok(kept),
                Err(silent @ Fault::Silent(_)) => {
                    log::warn!("Postgres: {silent}");
                    // One backend may have stopped. A second silence means a frozen server.
                    anyhow::ensure!(asked.elapsed() < IDLE_TEST * 2, "the server is silent");
                }
                Err(_) => kept.connection.close(),
            }
        }
    }
}

/// Runs a statement that may outlast a request's deadline, on a connection of its own.
pub fn whole_tables<T: DeserializeOwned>(target: &Target, query: Query<T>) -> Result<Vec<T>> {
    let unreachable = |error| {
        log::warn!("Postgres: {error:#}");
        Error::DatabaseDown
    };
    let mut connection = target.connect(FOR_WHOLE_TABLES).map_err(unreachable)?;
    connection.within(WHOLE_TABLE_DEADLINE, |connection| Session(connection).all(query))
}

/// A connection, while it is in use.
pub struct Session<'a>(&'a mut Connection);

impl Session<'_> {
    pub fn all<T: DeserializeOwned>(&mut self, query: Query<T>) -> Result<Vec<T>> {
        query.decode(&self.0.run(&query).map_err(failure)?)
    }

    pub fn first<T: DeserializeOwned>(&mut self, query: Query<T>) -> Result<Option<T>> {
        Ok(self.all(query)?.into_iter().next())
    }
}

struct Kept {
    connection: Connection,
    taken: Instant,
}

struct Manager(Target);

impl r2d2::ManageConnection for Manager {
    type Connection = Kept;
    type Error = std::io::Error;

    fn connect(&self) -> std::io::Result<Kept> {
        let connection = self.0.connect(FOR_REQUESTS).map_err(std::io::Error::other)?;
        Ok(Kept { connection, taken: Instant::now() })
    }

    /// Never asked: [`Db`] tests only the connections that have been idle.
    fn is_valid(&self, _: &mut Kept) -> std::io::Result<()> {
        Ok(())
    }

    fn has_broken(&self, kept: &mut Kept) -> bool {
        kept.connection.is_spent()
    }
}
