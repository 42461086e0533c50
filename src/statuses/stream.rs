//! An event stream, which follows every job of a subject.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::watchers::Watcher;
use crate::cache::{Piece, Snapshot};
use crate::store::JobKey;
use crate::store::jobs::Lease;
use crate::store::statuses::Interest;

/// Keeps proxies from closing a quiet stream, and finds the clients that have left.
const HEARTBEAT: Duration = Duration::from_secs(10);
const LIFETIME: Duration = Duration::from_secs(1800);

/// The client's end of a stream. Each method gives false once the client is gone.
pub trait Sink: Send {
    fn status(&self, snapshot: &Snapshot) -> bool;
    /// More of a job's text or, with `restart`, all of it anew.
    fn text(&self, key: JobKey, text: &str, restart: bool) -> bool;
    fn heartbeat(&self) -> bool;
}

pub struct Stream {
    interest: Interest,
    /// The version last sent of each job.
    sent: HashMap<JobKey, i64>,
    last_piece: Option<Piece>,
    sink: Option<Box<dyn Sink>>,
    next_heartbeat: Instant,
    deadline: Instant,
}

impl Stream {
    pub fn new(interest: Interest, sink: Box<dyn Sink>) -> Self {
        let now = Instant::now();
        Self {
            interest,
            sent: HashMap::new(),
            last_piece: None,
            sink: Some(sink),
            next_heartbeat: now + HEARTBEAT,
            deadline: now + LIFETIME,
        }
    }
}

impl Watcher for Stream {
    fn offer(&mut self, snapshot: &Snapshot) {
        let sent = self.sent.entry(snapshot.key).or_default();
        if snapshot.version > self.interest.since.max(*sent) {
            *sent = snapshot.version;
            self.sink.take_if(|sink| snapshot.is_deleted() || !sink.status(snapshot));
        }
    }

    fn hear(&mut self, piece: &Piece) -> bool {
        let Lease { key, version, .. } = piece.lease;
        let has_ended = version < self.interest.since.max(self.sent.get(&key).copied().unwrap_or(0));
        if has_ended || self.last_piece.as_ref().is_some_and(|last| !piece.is_newer_than(last)) {
            return self.is_open();
        }
        let last = self
            .last_piece
            .replace(piece.clone())
            .filter(|last| (last.lease.key, last.lease.version) == (key, version));
        let more = last.map_or(Some(piece.text.as_str()), |last| {
            piece.text.strip_prefix(last.text.as_str()).filter(|_| last.lease == piece.lease)
        });
        self.sink.take_if(|sink| more != Some("") && !sink.text(key, more.unwrap_or(&piece.text), more.is_none()));
        self.is_open()
    }

    fn confirm(&mut self, snapshot: &Snapshot) {
        self.offer(snapshot);
        self.interest.since = self.interest.since.max(snapshot.version);
    }

    fn interest(&self) -> Option<Interest> {
        self.is_open().then_some(self.interest)
    }

    fn tick(&mut self, soon: Instant) {
        if self.next_heartbeat <= soon {
            self.next_heartbeat = soon + HEARTBEAT;
            self.sink.take_if(|sink| self.deadline <= soon || !sink.heartbeat());
        }
    }

    fn revoke(&mut self) {
        self.sink = None;
    }

    fn is_open(&self) -> bool {
        self.sink.is_some()
    }
}
