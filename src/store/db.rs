//! Pooled connections that keep their prepared statements.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use postgres::{Client, GenericClient, Statement};
use r2d2_postgres::PostgresConnectionManager;
use serde::de::DeserializeOwned;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::connection::SESSION_SETTINGS;
use super::query::DOWN;
use super::{Query, Target, failure};
use crate::error::Result;

const CHECKOUT_TIMEOUT: Duration = Duration::from_secs(1);
/// A connection that has been idle this long is tested before use: Postgres may have restarted.
const TRUSTED_IDLENESS: Duration = Duration::from_millis(500);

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
}

#[derive(Clone)]
pub struct Db {
    pool: r2d2::Pool<Manager>,
    waits: Arc<Waits>,
}

#[derive(Default)]
struct Waits {
    checkouts: AtomicU64,
    micros: AtomicU64,
    refusals: AtomicU64,
    /// Set by a time-out. Until a connection is free again, callers are refused without waiting.
    stalled: AtomicBool,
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
        let manager = Manager(PostgresConnectionManager::new(target.config.clone(), target.tls.clone()));
        let pool = r2d2::Pool::builder()
            .max_size(size)
            .test_on_check_out(false)
            .idle_timeout(None)
            .max_lifetime(None)
            // r2d2 waits up to half of this between tries to connect.
            .connection_timeout(CHECKOUT_TIMEOUT)
            .error_handler(Box::new(r2d2::NopErrorHandler))
            .build_unchecked(manager);
        let first = pool.get_timeout(Duration::from_secs(30));
        first.map_err(|error| anyhow::anyhow!("cannot connect to {target}: {error}"))?;
        Ok(Self { pool, waits: Arc::default() })
    }

    pub fn all<T: DeserializeOwned>(&self, query: Query<T>) -> Result<Vec<T>> {
        let Connection { client, statements, .. } = &mut *self.checkout()?;
        run(client, statements, &query)
    }

    pub fn first<T: DeserializeOwned>(&self, query: Query<T>) -> Result<Option<T>> {
        Ok(self.all(query)?.into_iter().next())
    }

    /// Commits if `work` succeeds, and otherwise rolls back.
    pub fn transaction<T>(&self, work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let Connection { client, statements, .. } = &mut *self.checkout()?;
        let mut session = Session { transaction: client.transaction().map_err(failure)?, statements };
        let value = work(&mut session)?;
        session.transaction.commit().map_err(failure)?;
        Ok(value)
    }

    pub fn stats(&self) -> DbStats {
        let state = self.pool.state();
        DbStats {
            connections: state.connections,
            in_use: state.connections - state.idle_connections,
            checkouts: self.waits.checkouts.load(Relaxed),
            waited: Duration::from_micros(self.waits.micros.load(Relaxed)),
            refusals: self.waits.refusals.load(Relaxed),
        }
    }

    fn checkout(&self) -> Result<r2d2::PooledConnection<Manager>> {
        let (waits, asked) = (&self.waits, Instant::now());
        let connection = self.working_connection(asked);
        waits.checkouts.fetch_add(1, Relaxed);
        waits.micros.fetch_add(asked.elapsed().as_micros() as u64, Relaxed);
        waits.refusals.fetch_add(connection.is_err().into(), Relaxed);
        match (waits.stalled.swap(connection.is_err(), Relaxed), &connection) {
            (false, Err(cause)) => log::warn!("no Postgres connection ({cause}); refusing until one is free"),
            (true, Ok(_)) => log::info!("a Postgres connection is free again"),
            _ => {}
        }
        connection.or(Err(DOWN))
    }

    fn working_connection(&self, asked: Instant) -> anyhow::Result<r2d2::PooledConnection<Manager>> {
        loop {
            let patience = if self.waits.stalled.load(Relaxed) { Duration::ZERO } else { CHECKOUT_TIMEOUT };
            let mut connection = self.pool.get_timeout(patience.saturating_sub(asked.elapsed()))?;
            if connection.taken.elapsed() < TRUSTED_IDLENESS || connection.client.is_valid(CHECKOUT_TIMEOUT).is_ok() {
                connection.taken = Instant::now();
                return Ok(connection);
            }
            // The pool replaces a closed connection. One that is open but silent means a frozen server.
            anyhow::ensure!(
                connection.client.is_closed() || asked.elapsed() < CHECKOUT_TIMEOUT,
                "the server is silent"
            );
        }
    }
}

/// A transaction.
pub struct Session<'a> {
    transaction: postgres::Transaction<'a>,
    statements: &'a mut Statements,
}

impl Session<'_> {
    pub fn all<T: DeserializeOwned>(&mut self, query: Query<T>) -> Result<Vec<T>> {
        run(&mut self.transaction, self.statements, &query)
    }

    pub fn first<T: DeserializeOwned>(&mut self, query: Query<T>) -> Result<Option<T>> {
        Ok(self.all(query)?.into_iter().next())
    }
}

type Statements = HashMap<&'static str, Statement>;

fn run<T: DeserializeOwned>(
    client: &mut impl GenericClient,
    kept: &mut Statements,
    query: &Query<T>,
) -> Result<Vec<T>> {
    let statement = match kept.entry(query.sql) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => entry.insert(client.prepare(query.sql).map_err(failure)?),
    };
    query.decode(&client.query(statement, &query.params()).map_err(failure)?)
}

struct Connection {
    client: Client,
    statements: Statements,
    taken: Instant,
}

struct Manager(PostgresConnectionManager<MakeRustlsConnect>);

impl r2d2::ManageConnection for Manager {
    type Connection = Connection;
    type Error = io::Error;

    fn connect(&self) -> io::Result<Connection> {
        // Out of descriptors the library panics, and r2d2 would never fill that place in the pool again.
        let connected = catch_unwind(AssertUnwindSafe(|| self.0.connect()));
        let mut client = connected.map_err(|_| io::Error::other("out of file descriptors"))?.map_err(with_cause)?;
        client.batch_execute(SESSION_SETTINGS).map_err(with_cause)?;
        Ok(Connection { client, statements: Statements::new(), taken: Instant::now() })
    }

    fn is_valid(&self, connection: &mut Connection) -> io::Result<()> {
        self.0.is_valid(&mut connection.client).map_err(with_cause)
    }

    fn has_broken(&self, connection: &mut Connection) -> bool {
        self.0.has_broken(&mut connection.client)
    }
}

/// r2d2 keeps only an error's own text, which for any refusal is "db error".
fn with_cause(error: postgres::Error) -> io::Error {
    match error.as_db_error() {
        Some(refusal) => io::Error::other(refusal.message()),
        None => io::Error::other(format!("{:#}", anyhow::Error::new(error))),
    }
}
