//! Which process runs a data directory's servers, and how the others find them.
//!
//! Three locked files decide it. The kernel frees a lock when its holder dies, so none is ever stale.
//!
//! - `serve.lock`: a `serve` is here, and a second one is refused.
//! - `stores.lock`: a process runs the servers, whether `serve` or a short command. Others wait.
//! - `stores.json`: the addresses of a `serve`'s servers, true only while the file is locked.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::files::{Lock, acquired, poll, private_dir};
use super::postgres::PostgresProgram;
use super::redis::RedisProgram;
use super::server::{Options, Program, START_LIMIT, Server};
use super::supervisor::Supervisor;

const ADDRESSES: &str = "stores.json";
/// A `serve` that was killed a moment ago may not have let go yet.
const SERVE_PATIENCE: Duration = Duration::from_secs(1);

/// The servers that this process uses. Dropping it stops those that it started.
pub struct Stores {
    pub database_url: String,
    pub redis_url: String,
    // Fields drop in this order: withdraw the addresses, stop the servers, free the directory.
    published: Option<Lock>,
    supervisors: Vec<Supervisor>,
    locks: Vec<Lock>,
}

/// Only private servers are listed: a given URL may hold a password.
#[derive(Serialize, Deserialize)]
struct Addresses {
    database_url: Option<String>,
    redis_url: Option<String>,
}

impl Stores {
    /// For `serve`: starts a private server in place of each URL that is `None`. Fails if another `serve` holds the directory.
    pub fn start(data_dir: &Path, database_url: Option<String>, redis_url: Option<String>) -> Result<Self> {
        if let (Some(database_url), Some(redis_url)) = (&database_url, &redis_url) {
            return Ok(Self::running_at(database_url.clone(), redis_url.clone()));
        }
        let dir = private_dir(data_dir)?;
        let Some(serving) = Lock::take(&dir.join("serve.lock"), SERVE_PATIENCE)? else {
            bail!("another `viva serve` is using {}. Stop it, or choose another --data-dir", dir.display());
        };
        let running = wait_for_turn(&dir, || Lock::take(&dir.join("stores.lock"), Duration::ZERO))?;
        let (private_database, private_redis) = (database_url.is_none(), redis_url.is_none());
        let mut stores = Self::run(&dir, running, database_url, redis_url)?;
        stores.locks.push(serving);
        let addresses = Addresses {
            database_url: private_database.then(|| stores.database_url.clone()),
            redis_url: private_redis.then(|| stores.redis_url.clone()),
        };
        stores.published = Some(addresses.publish(&dir)?);
        Ok(stores)
    }

    /// For other commands: uses the private servers of a running `serve`, or else runs them until dropped.
    pub fn attach(data_dir: &Path, database_url: Option<String>, redis_url: Option<String>) -> Result<Self> {
        if let (Some(database_url), Some(redis_url)) = (&database_url, &redis_url) {
            return Ok(Self::running_at(database_url.clone(), redis_url.clone()));
        }
        let dir = private_dir(data_dir)?;
        wait_for_turn(&dir, || {
            let (database_url, redis_url) = (database_url.clone(), redis_url.clone());
            if let Some(served) = Addresses::read(&dir)? {
                let unset =
                    |name| format!("the `viva serve` in {} was given a {name}; set the same here", dir.display());
                return Ok(Some(Self::running_at(
                    database_url.or(served.database_url).with_context(|| unset("DATABASE_URL"))?,
                    redis_url.or(served.redis_url).with_context(|| unset("REDIS_URL"))?,
                )));
            }
            let running = Lock::take(&dir.join("stores.lock"), Duration::ZERO)?;
            running.map(|running| Self::run(&dir, running, database_url, redis_url)).transpose()
        })
    }

    fn running_at(database_url: String, redis_url: String) -> Self {
        Self { database_url, redis_url, published: None, supervisors: Vec::new(), locks: Vec::new() }
    }

    fn run(dir: &Path, running: Lock, database_url: Option<String>, redis_url: Option<String>) -> Result<Self> {
        let mut stores = Self::running_at(String::new(), String::new());
        stores.locks.push(running);
        // Redis first: if it is missing, say so before spending time on initdb.
        stores.redis_url = redis_url.map_or_else(|| stores.supervise::<RedisProgram>(dir), Ok)?;
        stores.database_url = database_url.map_or_else(|| stores.supervise::<PostgresProgram>(dir), Ok)?;
        Ok(stores)
    }

    fn supervise<P: Program + Send + 'static>(&mut self, dir: &Path) -> Result<String> {
        let server = Server::<P>::start(dir, Options::default())?;
        let url = server.url();
        self.supervisors.push(Supervisor::watch(server)?);
        Ok(url)
    }
}

/// Whether a `serve` is running on this directory's private servers.
pub fn is_served(data_dir: &Path) -> Result<bool> {
    Ok(Addresses::read(data_dir)?.is_some())
}

fn wait_for_turn<T>(dir: &Path, mut attempt: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    if let Some(value) = attempt()? {
        return Ok(value);
    }
    log::info!("waiting for another viva command that is using {}", dir.display());
    poll(START_LIMIT, attempt)?.with_context(|| format!("another viva command is still using {}", dir.display()))
}

impl Addresses {
    /// The file is whole and locked before it gets its name.
    fn publish(&self, dir: &Path) -> Result<Lock> {
        let mut file = NamedTempFile::new_in(dir)?;
        serde_json::to_writer(&mut file, self)?;
        let lock = Lock::fresh(file.as_file().try_clone()?)?;
        file.persist(dir.join(ADDRESSES))?;
        Ok(lock)
    }

    fn read(dir: &Path) -> Result<Option<Self>> {
        let path = dir.join(ADDRESSES);
        match File::open(&path) {
            Ok(file) if acquired(file.try_lock_shared())? => Ok(None),
            Ok(file) => Ok(Some(serde_json::from_reader(file)?)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
        }
    }
}
