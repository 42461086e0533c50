//! Where statuses are told and read: this node's memory first, then Redis, then Postgres.

use std::sync::atomic::AtomicU64;

use uuid::Uuid;

use super::Reply;
use super::held::Held;
use super::watchers::{Shared, Watchers};
use crate::cache::Cache;
use crate::error::Error;
use crate::interview::{AnswerKey, Snapshot};
use crate::pool::{RequestId, Scope};
use crate::store::Db;
use crate::store::answers::{self, Interest};

pub const NO_ANSWER: Error = Error::NotFound("answer");

pub struct Board {
    pub db: Db,
    pub cache: Cache,
    pub held: Held,
    pub watchers: Watchers,
    pub completed: AtomicU64,
    pub failed: AtomicU64,
    node: Uuid,
}

pub struct Read {
    pub key: AnswerKey,
    pub request: Option<RequestId>,
    pub reply: Reply<Snapshot>,
}

impl Board {
    pub fn new(db: Db, cache: Cache, node: Uuid, llm_workers: usize) -> Self {
        let (held, watchers) = (Held::new(llm_workers), Watchers::default());
        Self { db, cache, held, watchers, completed: 0.into(), failed: 0.into(), node }
    }

    /// Tells of committed changes. Redis comes before the watchers, so that a client's next read is no older.
    pub fn announce(&self, snapshots: &[Snapshot]) {
        self.held.settle(snapshots);
        self.cache.tell(snapshots, Some(self.node));
        self.watchers.deliver(snapshots);
    }

    pub fn listen(&self) {
        self.cache.listen(self.node, |snapshots| {
            self.held.settle(snapshots);
            self.watchers.deliver(snapshots);
        });
    }

    /// The status of a job that this node holds. Without Redis it would not hear that another node deleted it.
    pub fn own_status(&self, key: AnswerKey) -> Option<Snapshot> {
        self.held.status(key).filter(|_| self.cache.is_up())
    }

    pub fn read(&self, reads: Vec<Read>) {
        let keys: Vec<_> = reads.iter().map(|read| read.key).collect();
        let mut misses = Vec::new();
        for (read, cached) in reads.into_iter().zip(self.cache.read(&keys)) {
            match cached {
                Some(snapshot) => read.answer(Some(snapshot)),
                None => misses.push(read),
            }
        }
        self.read_from_postgres(misses);
    }

    pub fn read_from_postgres(&self, reads: Vec<Read>) {
        if reads.is_empty() {
            return;
        }
        let interests: Vec<Interest> = reads.iter().map(|read| read.key.into()).collect();
        let _scope = Scope::new(reads[0].request.filter(|_| reads.len() == 1));
        let found = match self.db.all(answers::statuses(&interests)) {
            Ok(found) => found,
            Err(Error::Internal) if reads.len() > 1 => {
                return reads.into_iter().for_each(|read| self.read_from_postgres(vec![read]));
            }
            Err(error) => return reads.into_iter().for_each(|read| (read.reply)(Err(error.clone()))),
        };
        let mut snapshots = vec![None; reads.len()];
        for status in found {
            snapshots[status.index] = Some(status.snapshot(&interests));
        }
        self.cache.tell(&snapshots.iter().flatten().cloned().collect::<Vec<_>>(), None);
        reads.into_iter().zip(snapshots).for_each(|(read, snapshot)| read.answer(snapshot));
    }

    /// Makes up for any message that Redis lost.
    pub fn sweep(&self) {
        self.watchers.all().chunks(500).for_each(|watchers| self.catch_up(watchers));
    }

    /// A failure is left to the next sweep.
    pub fn catch_up(&self, watchers: &[Shared]) {
        let is_ours = |&Interest { member, interview, n, .. }: &Interest| {
            self.cache.is_up() && n.is_some_and(|n| self.held.contains(AnswerKey { member, interview, n }))
        };
        let (watchers, interests): (Vec<_>, Vec<_>) = watchers
            .iter()
            .filter_map(|watcher| Some((watcher, watcher.lock().interest()?)))
            .filter(|(_, interest)| !is_ours(interest))
            .unzip();
        if !interests.is_empty() {
            for status in self.db.all(answers::statuses(&interests)).unwrap_or_default() {
                watchers[status.index].lock().confirm(&status.snapshot(&interests));
            }
        }
    }
}

impl Read {
    fn answer(self, snapshot: Option<Snapshot>) {
        (self.reply)(snapshot.filter(|snapshot| !snapshot.is_deleted()).ok_or(NO_ANSWER));
    }
}
