//! Long polls and event streams, parked without a thread.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use uuid::Uuid;

use crate::cache::{Piece, Snapshot};
use crate::secret::Digest;
use crate::store::JobKey;
use crate::store::statuses::Interest;

const MOST_WATCHERS: usize = 32_768;
const MOST_A_MEMBER: usize = 1024;
/// Past every watcher's deadline.
const NEVER: Duration = Duration::from_secs(24 * 3600);

pub trait Watcher: Send {
    /// A status of the watched subject. It may be a repeat, or older than one already seen.
    fn offer(&mut self, snapshot: &Snapshot);
    /// Like `offer`, for a status read from Postgres, where none that is older can be missing.
    fn confirm(&mut self, snapshot: &Snapshot) {
        self.offer(snapshot);
    }
    /// The text so far of one of the subject's jobs. It too may be a repeat, or late. True if a client follows it here.
    fn hear(&mut self, _piece: &Piece) -> bool {
        false
    }
    /// What to ask Postgres for, if anything.
    fn interest(&self) -> Option<Interest>;
    /// Acts on the deadlines that will have passed by `soon`.
    fn tick(&mut self, soon: Instant);
    /// The session or key that opened it has ended.
    fn revoke(&mut self);
    fn is_open(&self) -> bool;
}

#[derive(Clone)]
pub struct Watch {
    pub token: Digest,
    pub watcher: Arc<Mutex<dyn Watcher>>,
}

#[derive(Default)]
pub struct Watchers {
    parked: Mutex<Parked>,
    dismissed: AtomicBool,
}

#[derive(Default)]
struct Parked {
    /// Under a member and a subject.
    watches: HashMap<(Uuid, Uuid), Vec<Watch>>,
    by_member: HashMap<Uuid, usize>,
    count: usize,
}

impl Watchers {
    pub fn has_room(&self, member: Uuid) -> bool {
        let parked = self.parked.lock();
        let has_own_room = parked.by_member.get(&member).is_none_or(|&own| own < MOST_A_MEMBER);
        has_own_room && parked.count < MOST_WATCHERS && !self.dismissed.load(Relaxed)
    }

    pub fn count(&self) -> usize {
        self.parked.lock().count
    }

    pub fn add<W: Watcher + 'static>(
        &self,
        member: Uuid,
        subject: Uuid,
        token: Digest,
        watcher: W,
    ) -> (Arc<Mutex<W>>, Watch) {
        let watcher = Arc::new(Mutex::new(watcher));
        let (watch, mut parked) = (Watch { token, watcher: watcher.clone() }, self.parked.lock());
        parked.count += 1;
        *parked.by_member.entry(member).or_default() += 1;
        parked.watches.entry((member, subject)).or_default().push(watch.clone());
        (watcher, watch)
    }

    pub fn all(&self) -> Vec<Watch> {
        self.parked.lock().watches.values().flatten().cloned().collect()
    }

    pub fn deliver(&self, snapshots: &[Snapshot]) {
        for snapshot in snapshots {
            self.of(snapshot.key).into_iter().for_each(|watch| watch.watcher.lock().offer(snapshot));
        }
    }

    /// Gives back those that no client follows here, whose members may be on another node.
    pub fn relay(&self, mut pieces: Vec<Piece>) -> Vec<Piece> {
        let hearers =
            |piece: &Piece| self.of(piece.lease.key).iter().filter(|watch| watch.watcher.lock().hear(piece)).count();
        pieces.retain(|piece| hearers(piece) == 0);
        pieces
    }

    fn of(&self, key: JobKey) -> Vec<Watch> {
        self.parked.lock().watches.get(&(key.member, key.subject)).cloned().unwrap_or_default()
    }

    pub fn tick(&self, soon: Instant) {
        // Once dismissed, also those whose first read was still under way.
        let soon = if self.dismissed.load(Relaxed) { soon + NEVER } else { soon };
        self.all().iter().for_each(|watch| watch.watcher.lock().tick(soon));
        let Parked { watches, by_member, count } = &mut *self.parked.lock();
        by_member.clear();
        watches.retain(|&(member, _), watches| {
            watches.retain(|watch| watch.watcher.try_lock().is_none_or(|watcher| watcher.is_open()));
            *by_member.entry(member).or_default() += watches.len();
            !watches.is_empty()
        });
        *count = by_member.values().sum();
        if watches.len() < watches.capacity() / 8 {
            watches.shrink_to(1024);
            by_member.shrink_to(1024);
        }
    }

    pub fn dismiss(&self) {
        self.dismissed.store(true, Relaxed);
        self.tick(Instant::now());
    }
}
