//! Long polls and event streams, parked without a thread.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use uuid::Uuid;

use super::Reply;
use super::board::NO_ANSWER;
use crate::error::Result;
use crate::interview::{AnswerKey, Snapshot};
use crate::store::answers::Interest;

const MOST_WATCHERS: usize = 32_768;
/// Keeps proxies from closing a quiet stream, and finds the clients that have left.
const HEARTBEAT: Duration = Duration::from_secs(10);
/// A client then reconnects, and so shows its key again.
const STREAM_LIFETIME: Duration = Duration::from_secs(1800);

pub type Shared = Arc<Mutex<dyn Watcher>>;

pub trait Watcher: Send {
    /// A status of the watched interview. It may be a repeat, or older than one already seen.
    fn offer(&mut self, snapshot: &Snapshot);
    /// Like `offer`, for a status read from Postgres, where none that is older can be missing.
    fn confirm(&mut self, snapshot: &Snapshot) {
        self.offer(snapshot);
    }
    /// What to ask Postgres for, if anything.
    fn interest(&self) -> Option<Interest>;
    /// Acts on the deadlines that will have passed by `soon`.
    fn tick(&mut self, soon: Instant);
    fn is_open(&self) -> bool;
}

#[derive(Default)]
pub struct Watchers {
    by_interview: Mutex<HashMap<Uuid, Vec<Shared>>>,
    count: AtomicUsize,
    dismissed: AtomicBool,
}

impl Watchers {
    pub fn has_room(&self) -> bool {
        self.count() < MOST_WATCHERS && !self.dismissed.load(Relaxed)
    }

    pub fn count(&self) -> usize {
        self.count.load(Relaxed)
    }

    pub fn add<W: Watcher + 'static>(&self, interview: Uuid, watcher: W) -> Arc<Mutex<W>> {
        let watcher = Arc::new(Mutex::new(watcher));
        self.count.fetch_add(1, Relaxed);
        self.by_interview.lock().entry(interview).or_default().push(watcher.clone());
        watcher
    }

    pub fn all(&self) -> Vec<Shared> {
        self.by_interview.lock().values().flatten().cloned().collect()
    }

    pub fn deliver(&self, snapshots: &[Snapshot]) {
        for snapshot in snapshots {
            let watchers = self.by_interview.lock().get(&snapshot.key.interview).cloned();
            watchers.into_iter().flatten().for_each(|watcher| watcher.lock().offer(snapshot));
        }
    }

    pub fn tick(&self, soon: Instant) {
        // Once dismissed, also those whose first read was still under way.
        let soon = if self.dismissed.load(Relaxed) { soon + STREAM_LIFETIME * 2 } else { soon };
        self.all().iter().for_each(|watcher| watcher.lock().tick(soon));
        self.by_interview.lock().retain(|_, watchers| {
            let closed =
                watchers.extract_if(.., |watcher| watcher.try_lock().is_some_and(|watcher| !watcher.is_open()));
            self.count.fetch_sub(closed.count(), Relaxed);
            !watchers.is_empty()
        });
    }

    /// Ends every wait, as if its time were up, and takes no more.
    pub fn dismiss(&self) {
        self.dismissed.store(true, Relaxed);
        self.tick(Instant::now());
    }
}

pub struct Poll {
    key: AnswerKey,
    deadline: Instant,
    reply: Option<Reply<Snapshot>>,
    latest: Option<Snapshot>,
    /// Until the poll's own read is in, a late message about an earlier try could pass for its result.
    anchored: bool,
}

impl Poll {
    pub fn new(key: AnswerKey, deadline: Instant, reply: Reply<Snapshot>) -> Self {
        Self { key, deadline, reply: Some(reply), latest: None, anchored: false }
    }

    pub fn anchor(&mut self, first: Result<Snapshot>) {
        self.anchored = true;
        match first {
            Ok(snapshot) => self.offer(&snapshot),
            Err(error) => self.reply.take().into_iter().for_each(|reply| reply(Err(error.clone()))),
        }
    }

    fn answer(&mut self) {
        if let Some(reply) = self.reply.take_if(|_| self.anchored) {
            reply(self.latest.take().filter(|latest| !latest.is_deleted()).ok_or(NO_ANSWER));
        }
    }
}

impl Watcher for Poll {
    fn offer(&mut self, snapshot: &Snapshot) {
        if snapshot.key == self.key && self.latest.as_ref().is_none_or(|latest| latest.version <= snapshot.version) {
            self.latest = Some(snapshot.clone());
        }
        if self.latest.as_ref().is_some_and(|latest| !latest.pending) {
            self.answer();
        }
    }

    fn interest(&self) -> Option<Interest> {
        let since = self.latest.as_ref().filter(|_| self.is_open())?.version;
        Some(Interest { since, ..self.key.into() })
    }

    fn tick(&mut self, soon: Instant) {
        if self.deadline <= soon {
            self.answer();
        }
    }

    fn is_open(&self) -> bool {
        self.reply.is_some()
    }
}

/// The client's end of a stream. Each method gives false once the client is gone.
pub trait Sink: Send {
    fn status(&self, snapshot: &Snapshot) -> bool;
    fn heartbeat(&self) -> bool;
}

pub struct Stream {
    interest: Interest,
    /// The version last sent of each answer.
    sent: HashMap<i32, i64>,
    sink: Option<Box<dyn Sink>>,
    next_heartbeat: Instant,
    deadline: Instant,
}

impl Stream {
    pub fn new(member: Uuid, interview: Uuid, since: i64, sink: Box<dyn Sink>) -> Self {
        let (interest, now) = (Interest { member, interview, n: None, since }, Instant::now());
        Self {
            interest,
            sent: HashMap::new(),
            sink: Some(sink),
            next_heartbeat: now + HEARTBEAT,
            deadline: now + STREAM_LIFETIME,
        }
    }
}

impl Watcher for Stream {
    fn offer(&mut self, snapshot: &Snapshot) {
        let sent = self.sent.entry(snapshot.key.n).or_default();
        if snapshot.version > self.interest.since.max(*sent) {
            *sent = snapshot.version;
            self.sink.take_if(|sink| snapshot.is_deleted() || !sink.status(snapshot));
        }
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

    fn is_open(&self) -> bool {
        self.sink.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interview::{AnswerState, Status};

    #[test]
    fn news_of_an_earlier_try_does_not_end_a_poll_on_the_next() {
        let key = AnswerKey { member: Uuid::nil(), interview: Uuid::nil(), n: 1 };
        let at = |version, state| Snapshot::new(key, version, Some(&Status { state, ..Status::pending(1, None) }));
        let (report, replies) = crossbeam_channel::unbounded();
        let mut poll = Poll::new(key, Instant::now(), Box::new(move |reply| report.send(reply).unwrap()));
        poll.offer(&at(2, AnswerState::Failed));
        poll.anchor(Ok(at(3, AnswerState::Pending)));
        poll.offer(&at(2, AnswerState::Failed));
        assert!(replies.is_empty());
        poll.offer(&at(4, AnswerState::Completed));
        assert_eq!(replies.try_recv(), Ok(Ok(at(4, AnswerState::Completed))));
    }

    #[test]
    fn a_poll_whose_read_ends_after_the_dismissal_is_still_answered() {
        let key = AnswerKey { member: Uuid::nil(), interview: Uuid::nil(), n: 1 };
        let (watchers, (report, replies)) = (Watchers::default(), crossbeam_channel::unbounded());
        let reply = Box::new(move |reply| report.send(reply).unwrap());
        let poll = watchers.add(key.interview, Poll::new(key, Instant::now() + Duration::from_secs(120), reply));
        watchers.dismiss();
        poll.lock().anchor(Ok(Snapshot::new(key, 1, Some(&Status::pending(1, None)))));
        watchers.tick(Instant::now());
        assert!(replies.try_recv().unwrap().unwrap().pending);
    }
}
