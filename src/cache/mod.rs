//! Redis, which holds statuses and counts of tries. Nothing depends on it: a failure reads as a miss.

pub mod commands;
mod endpoint;
mod piece;
mod snapshot;
mod speech;

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use endpoint::Endpoint;
pub use endpoint::client;
use parking_lot::Mutex;
pub use piece::Piece;
use redis::{Connection, RedisResult};
pub use snapshot::Snapshot;
use uuid::Uuid;

use crate::store::{JobKey, Kinds};
use crate::tls;

pub const TIMEOUT: Duration = Duration::from_millis(500);
const IDLE_CONNECTIONS: usize = 8;

pub struct Cache {
    endpoint: Endpoint,
    kinds: &'static Kinds,
    idle: Mutex<Vec<Connection>>,
    /// Cleared by any failure. Only [`Cache::listen`] sets it again, so no request waits on a dead Redis twice.
    up: AtomicBool,
    /// Updates were missed while Redis was out of use, so nothing is read until the entries from then have expired.
    stale_until: Mutex<Instant>,
}

impl Cache {
    pub fn new(url: &str, kinds: &'static Kinds) -> anyhow::Result<Self> {
        Ok(Self {
            kinds,
            endpoint: Endpoint::new(url)?,
            idle: Mutex::default(),
            up: true.into(),
            stale_until: Instant::now().into(),
        })
    }

    pub fn is_up(&self) -> bool {
        self.up.load(Relaxed)
    }

    /// Does each thing that a node does.
    pub fn check(&self) -> anyhow::Result<()> {
        let tried = self.probe().and_then(|mut redis| {
            commands::read(&[self.nobodys_key()]).exec(&mut redis)?;
            redis.as_pubsub().subscribe(commands::CHANNEL)
        });
        tried.map_err(|error| anyhow!("cannot use {self}: {}", explain(&error)))
    }

    /// Without Redis nobody's are counted, and Postgres hears every request.
    pub fn count_tries(&self, members: &[Uuid]) -> Vec<u32> {
        self.ask(members, |redis| commands::count_tries(members).invoke(redis))
            .unwrap_or_else(|| vec![0; members.len()])
    }

    pub fn tell(&self, snapshots: &[Snapshot], from: Option<Uuid>) {
        self.ask(snapshots, |redis| commands::tell(snapshots, from).invoke::<()>(redis));
    }

    pub fn relay(&self, pieces: &[Piece], from: Uuid) {
        self.ask(pieces, |redis| commands::relay(pieces, from).exec(redis));
    }

    pub fn read(&self, keys: &[JobKey]) -> Vec<Option<Snapshot>> {
        let is_fresh = self.is_up() && Instant::now() >= *self.stale_until.lock();
        let read = || self.ask(keys, |redis| commands::read(keys).query::<Vec<Option<String>>>(redis));
        match is_fresh.then(read).flatten() {
            Some(lines) => lines.into_iter().map(|line| Snapshot::parse(&line?, self.kinds)).collect(),
            None => vec![None; keys.len()],
        }
    }

    /// Passes on other nodes' news until Redis fails. Subscribing is also the probe that brings it back into use.
    pub fn listen(&self, node: Uuid, deliver: impl Fn((Vec<Snapshot>, Vec<Piece>))) {
        let listen = || -> RedisResult<()> {
            let mut connection = self.probe()?;
            let mut subscription = connection.as_pubsub();
            subscription.subscribe(commands::CHANNEL)?;
            if !self.is_up() {
                *self.stale_until.lock() = Instant::now() + Duration::from_millis(commands::LIFETIME_MS.into());
                self.idle.lock().clear();
                self.up.store(true, Relaxed);
                log::info!("Redis is back in use");
            }
            while self.is_up() {
                match subscription.get_message() {
                    Ok(message) => deliver(commands::heard(message.get_payload_bytes(), node, self.kinds)),
                    Err(error) if error.is_timeout() => subscription.ping()?,
                    Err(error) => return Err(error),
                }
            }
            Ok(())
        };
        if let Err(error) = listen() {
            self.give_up(&error);
        }
    }

    fn ask<T, B>(&self, batch: &[B], command: impl FnOnce(&mut Connection) -> RedisResult<T>) -> Option<T> {
        if batch.is_empty() || !self.is_up() {
            return None;
        }
        let kept = self.idle.lock().pop();
        let reply = kept.map_or_else(|| self.endpoint.connect(), Ok).and_then(|mut connection| {
            // A connection that failed may still owe a late reply, so only a sound one is kept.
            let reply = command(&mut connection)?;
            let mut idle = self.idle.lock();
            if idle.len() < IDLE_CONNECTIONS {
                idle.push(connection);
            }
            Ok(reply)
        });
        reply.inspect_err(|error| self.give_up(error)).ok()
    }

    /// A replica or a full Redis would accept a subscription, and then refuse every write.
    fn probe(&self) -> RedisResult<Connection> {
        let nobody = self.nobodys_key();
        self.endpoint.find(|redis| {
            commands::count_tries(&[nobody.member]).invoke::<()>(redis)?;
            commands::tell(&[Snapshot::deleted(nobody, 0)], Some(nobody.member)).invoke::<()>(redis)
        })
    }

    fn nobodys_key(&self) -> JobKey {
        JobKey { kind: self.kinds.all[0], member: Uuid::new_v4(), subject: Uuid::nil(), n: 0 }
    }

    fn give_up(&self, error: &redis::RedisError) {
        if self.up.swap(false, Relaxed) {
            log::warn!("going on without {self}, which failed: {}", explain(error).replace('\n', " "));
        }
    }
}

fn explain(error: &redis::RedisError) -> String {
    // An error from the server can quote the command's arguments, so only its code is given.
    let cause = error.code().map_or_else(|| error.to_string(), str::to_owned);
    format!("{cause}{}", tls::remedy(&cause, "REDIS_URL"))
}

impl fmt::Display for Cache {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.endpoint.fmt(f)
    }
}
