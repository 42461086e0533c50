//! Where jobs' statuses are told, read and waited for.
//!
//! Nothing here makes an HTTP worker wait. A request hands over a [`Reply`], which is called when the result is in.

mod poll;
mod reads;
mod stream;
mod texts;
mod watchers;

use std::sync::Arc;
use std::time::{Duration, Instant};

use poll::Poll;
use reads::{Read, Sources};
pub use stream::{Sink, Stream};
pub use texts::{REPEAT, Texts};
use uuid::Uuid;
pub use watchers::{Watch, Watchers};

use crate::cache::{Cache, Piece, Snapshot};
use crate::error::{Error, Result};
use crate::pool::{Batcher, LARGEST_BATCH, RequestId};
use crate::secret::Digest;
use crate::store::jobs::Lease;
use crate::store::statuses::{self, Interest};
use crate::store::{Db, JobKey, Kinds, accounts};

pub type Reply = Box<dyn FnOnce(Result<Snapshot>) + Send>;

/// How many reads may wait for their batch.
pub const READ_QUEUE: usize = 16_384;
/// How often waiting clients are checked against Postgres, in case Redis lost a message or their session has ended.
pub const SWEEP: Duration = Duration::from_secs(3);

pub struct Statuses {
    sources: Arc<Sources>,
    reads: Batcher<Read>,
    watchers: Arc<Watchers>,
    texts: Texts,
    /// A worker only leaves its piece here, so that no client or Redis can slow its call.
    pieces: Batcher<Piece>,
    node: Uuid,
}

impl Statuses {
    pub fn start(db: Db, cache: Cache, kinds: &'static Kinds, node: Uuid) -> std::io::Result<Self> {
        let sources = Arc::new(Sources { db, cache, kinds });
        let reads = Batcher::start("status", READ_QUEUE, {
            let sources = sources.clone();
            move |batch| sources.read(batch)
        })?;
        let watchers = Arc::<Watchers>::default();
        let pieces = Batcher::lingering("relay", READ_QUEUE, {
            let (sources, watchers) = (sources.clone(), watchers.clone());
            move |pieces| sources.cache.relay(&watchers.relay(pieces), node)
        })?;
        Ok(Self { sources, reads, watchers, texts: Texts::default(), pieces, node })
    }

    pub fn cache(&self) -> &Cache {
        &self.sources.cache
    }

    /// Tells of committed changes. Redis comes before the watchers, so that a client's next read is no older.
    pub fn announce(&self, snapshots: &[Snapshot]) {
        self.cache().tell(snapshots, Some(self.node));
        self.watchers.deliver(snapshots);
    }

    /// Delivers other nodes' news, after `first` has had it, until Redis fails.
    pub fn listen(&self, first: impl Fn(&[Snapshot])) {
        self.cache().listen(self.node, |(snapshots, pieces)| {
            first(&snapshots);
            self.watchers.deliver(&snapshots);
            self.watchers.relay(pieces);
        });
    }

    /// Never waits. A piece that finds no room is made good by the next.
    pub fn tell_soon(&self, lease: Lease, text: &str) {
        self.texts.update(lease, text).into_iter().for_each(|piece| drop(self.pieces.offer(piece)));
    }

    pub fn tell_now(&self, lease: Lease, text: &str) {
        self.texts.update(lease, text);
        self.tell_everywhere(self.texts.latest(lease.key.member).as_slice());
    }

    pub fn repeat_texts(&self) {
        self.texts.all().chunks(LARGEST_BATCH).for_each(|pieces| self.tell_everywhere(pieces));
    }

    pub fn forget_text(&self, lease: Lease) {
        self.texts.remove(lease);
    }

    fn tell_everywhere(&self, pieces: &[Piece]) {
        self.watchers.relay(pieces.to_vec());
        self.cache().relay(pieces, self.node);
    }

    pub fn read(&self, key: JobKey, reply: Reply) {
        if let Err(read) = self.reads.offer(Read { key, request: RequestId::current(), reply }) {
            (read.reply)(Err(Error::TooManyReads));
        }
    }

    /// For when a cached status could be older than what Postgres has just said. It waits for the statement.
    pub fn read_stored(&self, reads: Vec<(JobKey, Reply)>) {
        self.sources
            .read_from_postgres(reads.into_iter().map(|(key, reply)| Read { key, request: None, reply }).collect());
    }

    /// Holds `reply` while the job is pending, for at most `wait`. The reply that it gives back takes the first read,
    /// which must come after this so that no result falls between the two. With no room, it does not wait.
    pub fn hold(&self, key: JobKey, token: Digest, wait: Duration, reply: Reply) -> Reply {
        if wait.is_zero() || !self.watchers.has_room(key.member) {
            return reply;
        }
        let (poll, _) = self.watchers.add(key.member, key.subject, token, Poll::new(key, Instant::now() + wait, reply));
        Box::new(move |first| poll.lock().anchor(first))
    }

    /// The version to [`follow`](Self::follow) a subject from, if the member has it.
    pub fn follow_from(&self, member: Uuid, subject: Uuid) -> Result<Option<i64>> {
        if !self.watchers.has_room(member) {
            return Err(Error::TooManyWatchers);
        }
        let latest = self.sources.db.first(statuses::latest_version(self.sources.kinds, member, subject))?;
        Ok(latest.map(|latest| (latest - 1).max(0)))
    }

    pub fn follow(&self, member: Uuid, token: Digest, subject: Uuid, since: i64, sink: Box<dyn Sink>) {
        let stream = Stream::new(Interest { member, subject, kind: None, n: None, since }, sink);
        self.catch_up(&[self.watchers.add(member, subject, token, stream).1], |_| false);
        self.watchers.relay(Vec::from_iter(self.texts.latest(member)));
    }

    /// `is_known` tells the interests whose news this node is sure to have. A failure is left to the next sweep.
    pub fn sweep(&self, is_known: impl Fn(&Interest) -> bool) {
        for watches in self.watchers.all().chunks(500) {
            let ended = self.sources.db.all(accounts::ended(watches.iter().map(|watch| watch.token).collect()));
            ended.into_iter().flatten().for_each(|index| watches[index].watcher.lock().revoke());
            self.catch_up(watches, &is_known);
        }
    }

    /// Acts on the deadlines that will have passed by `soon`, and refuses the reads behind a batch past `patience`.
    pub fn enforce_deadlines(&self, soon: Instant, patience: Duration) {
        self.reads.take_stuck(patience).into_iter().for_each(|read| (read.reply)(Err(Error::DatabaseDown)));
        self.watchers.tick(soon);
    }

    /// Ends every wait, as if its time were up, and takes no more.
    pub fn dismiss(&self) {
        self.watchers.dismiss();
    }

    pub fn watchers(&self) -> usize {
        self.watchers.count()
    }

    pub fn queued_reads(&self) -> usize {
        self.reads.queued()
    }

    fn catch_up(&self, watches: &[Watch], is_known: impl Fn(&Interest) -> bool) {
        let open = watches.iter().filter_map(|watch| Some((&watch.watcher, watch.watcher.lock().interest()?)));
        let (watchers, interests): (Vec<_>, Vec<_>) = open.filter(|(_, interest)| !is_known(interest)).unzip();
        for (index, snapshot) in self.sources.stored(&interests).unwrap_or_default() {
            watchers[index].lock().confirm(&snapshot);
        }
    }
}

pub fn not_found(key: JobKey) -> Error {
    key.kind.missing.clone()
}
