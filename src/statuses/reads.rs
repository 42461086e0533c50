//! Reading a batch of statuses: from Redis, and what it lacks from Postgres.

use super::{Reply, not_found};
use crate::cache::{Cache, Snapshot};
use crate::error::{Error, Result};
use crate::pool::{RequestId, Scope};
use crate::store::statuses::{self, Interest};
use crate::store::{Db, JobKey, Kinds};

pub struct Sources {
    pub db: Db,
    pub cache: Cache,
    pub kinds: &'static Kinds,
}

pub struct Read {
    pub key: JobKey,
    pub request: Option<RequestId>,
    pub reply: Reply,
}

impl Sources {
    pub fn read(&self, reads: Vec<Read>) {
        let keys: Vec<_> = reads.iter().map(|read| read.key).collect();
        let mut misses = Vec::new();
        for (read, cached) in reads.into_iter().zip(self.cache.read(&keys)) {
            match cached.filter(|snapshot| !(snapshot.key.kind.is_provisional)(&snapshot.json)) {
                Some(snapshot) => read.answer(Some(snapshot)),
                None => misses.push(read),
            }
        }
        self.read_from_postgres(misses);
    }

    pub fn read_from_postgres(&self, reads: Vec<Read>) {
        let interests: Vec<Interest> = reads.iter().map(|read| read.key.into()).collect();
        let _scope = Scope::new(if let [only] = &reads[..] { only.request } else { None });
        let found = match self.stored(&interests) {
            Ok(found) => found,
            Err(Error::Internal) if reads.len() > 1 => {
                return reads.into_iter().for_each(|read| self.read_from_postgres(vec![read]));
            }
            Err(error) => return reads.into_iter().for_each(|read| (read.reply)(Err(error.clone()))),
        };
        let mut snapshots = vec![None; reads.len()];
        // Anyone can ask for subjects that never were, so those are not worth Redis's memory.
        for (index, snapshot) in found.into_iter().filter(|(_, snapshot)| !snapshot.is_deleted()) {
            snapshots[index] = Some(snapshot);
        }
        self.cache.tell(&snapshots.iter().flatten().cloned().collect::<Vec<_>>(), None);
        reads.into_iter().zip(snapshots).for_each(|(read, snapshot)| read.answer(snapshot));
    }

    /// Each status with the index of its interest, oldest first.
    pub fn stored(&self, interests: &[Interest]) -> Result<Vec<(usize, Snapshot)>> {
        let rows =
            if interests.is_empty() { Vec::new() } else { self.db.all(statuses::find(self.kinds, interests))? };
        Ok(rows.iter().map(|row| (row.index, Snapshot::found(row, interests, self.kinds))).collect())
    }
}

impl Read {
    fn answer(self, snapshot: Option<Snapshot>) {
        (self.reply)(snapshot.filter(|snapshot| !snapshot.is_deleted()).ok_or(not_found(self.key)));
    }
}
