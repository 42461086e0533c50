//! An answer's life: submit, call, finish, tell and recover.
//!
//! Nothing here makes an HTTP worker wait. A request hands over a [`Reply`], which is called when the result is in.

mod board;
mod dispatch;
mod examiner;
mod finish;
mod held;
mod recover;
mod submit;
mod watchers;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub use board::NO_ANSWER;
use board::{Board, Read};
use dispatch::Dispatcher;
pub use dispatch::Running;
pub use examiner::{Examiner, Grader, Meters};
pub use recover::MOST_AT_ONCE;
use submit::Submission;
use uuid::Uuid;
pub use watchers::Sink;
use watchers::{Poll, Stream};

use crate::cache::Cache;
use crate::error::{Error, Result};
use crate::interview::{AnswerKey, Snapshot};
use crate::pool::{self, Batcher, Pool, RequestId};
use crate::store::answers::{self, Answer, Holder};
use crate::store::{self, Pools};

pub type Reply<T> = Box<dyn FnOnce(Result<T>) + Send>;

pub const FULL: Error = Error::Overloaded("The server has as many answers waiting as it can take.");
pub const DRAINING: Error = Error::Unavailable("This server is shutting down.");
pub const TOO_MANY_READS: Error = Error::Overloaded("Too many requests are waiting for the database.");

/// How many reads may wait for their batch.
pub const READ_QUEUE: usize = 16_384;
/// Requests behind a batch that has taken this long get 503.
pub const PATIENCE: Duration = Duration::from_secs(2);
/// How often deadlines are looked at.
pub const TICK: Duration = Duration::from_millis(200);
/// How often waiting clients are checked against Postgres, in case Redis lost a message.
pub const SWEEP: Duration = Duration::from_secs(3);

pub struct Grading {
    dispatcher: Arc<Dispatcher>,
    submissions: Batcher<Submission>,
    reads: Batcher<Read>,
}

pub struct Parts {
    pub pools: Pools,
    pub cache: Cache,
    pub llm_pool: Pool,
    pub examiner: Box<dyn Examiner>,
    pub has_model: bool,
    pub lease: Duration,
}

impl Grading {
    pub fn start(parts: Parts) -> anyhow::Result<Arc<Self>> {
        let Parts { pools, cache, llm_pool, examiner, has_model, lease } = parts;
        let holder = Holder { node: Uuid::new_v4(), lease, has_model };
        let board = Arc::new(Board::new(pools.requests, cache, holder.node, llm_pool.stats().workers));
        let capacity = llm_pool.room().max(1024);
        let results = Batcher::start("finish", capacity, {
            let board = board.clone();
            move |outcomes| finish::store(&pools.results, &board, outcomes)
        })?;
        let dispatcher = Arc::new(Dispatcher::new(holder, board.clone(), llm_pool, examiner, results, pools.leases));
        let submissions = Batcher::start("submit", capacity, {
            let dispatcher = dispatcher.clone();
            move |batch| submit::take(&dispatcher, batch)
        })?;
        let reads = Batcher::start("status", READ_QUEUE, {
            let board = board.clone();
            move |batch| board.read(batch)
        })?;
        recover::start(&dispatcher)?;
        pool::repeat("subscriber", TICK, &board, |board| board.listen())?;
        pool::repeat("sweep", SWEEP, &board, |board| board.sweep())?;
        let grading = Arc::new(Self { dispatcher, submissions, reads });
        pool::repeat("deadlines", TICK, &grading, |grading| grading.enforce_deadlines())?;
        Ok(grading)
    }

    /// Replies once the answer is stored, or with the status that it has already.
    pub fn submit(&self, answer: Answer, reply: Reply<Snapshot>) {
        if let Err(refused) = self.submissions.offer(Submission::new(answer, reply)) {
            refused.refuse(FULL);
        }
    }

    /// Replies once the answer is no longer pending, or when `wait` is over.
    pub fn status(&self, key: AnswerKey, wait: Duration, mut reply: Reply<Snapshot>) {
        let board = self.board();
        if !wait.is_zero() && board.watchers.has_room() {
            // Watch first and read second, so that no result falls between the two.
            let poll = board.watchers.add(key.interview, Poll::new(key, Instant::now() + wait, reply));
            reply = Box::new(move |first| poll.lock().anchor(first));
        }
        if let Some(pending) = board.own_status(key) {
            reply(Ok(pending));
        } else if let Err(read) = self.reads.offer(Read { key, request: RequestId::current(), reply }) {
            (read.reply)(Err(TOO_MANY_READS));
        }
    }

    /// Checks that the interview can be followed, and gives the version to [`follow`](Self::follow) it from.
    pub fn follow_from(&self, member: Uuid, interview: Uuid) -> Result<i64> {
        if !self.board().watchers.has_room() {
            return Err(Error::Overloaded("Too many clients are waiting for results."));
        }
        let latest = self.board().db.first(answers::latest_version(member, interview))?;
        Ok((latest.ok_or(Error::NotFound("interview"))? - 1).max(0))
    }

    pub fn follow(&self, member: Uuid, interview: Uuid, since: i64, sink: Box<dyn Sink>) {
        let board = self.board();
        board.catch_up(&[board.watchers.add(interview, Stream::new(member, interview, since, sink))]);
    }

    /// Tells every node that an interview is gone, which also keeps its queued answer from the model.
    pub fn announce_deleted(&self, member: Uuid, interview: Uuid, turns: &[i32], version: i64) {
        let gone = |&n| Snapshot::new(AnswerKey { member, interview, n }, version, None);
        self.board().announce(&turns.iter().map(gone).collect::<Vec<_>>());
    }

    /// Whether an answer could be taken now. It does no IO.
    pub fn readiness(&self) -> Result<()> {
        let dispatcher = &self.dispatcher;
        let is_silent = dispatcher.postgres_seen.lock().is_none_or(|seen| seen.elapsed() > recover::SILENCE);
        if dispatcher.draining.load(Relaxed) {
            Err(DRAINING)
        } else if is_silent || self.submissions.is_stuck(PATIENCE) || dispatcher.results.is_stuck(PATIENCE) {
            Err(store::DOWN)
        } else if dispatcher.pool.room() == 0 {
            Err(FULL)
        } else {
            Ok(())
        }
    }

    /// Takes no more answers, and hands over those in the queue. Calls under way go on while `keep_waiting` says so.
    pub fn drain(&self, keep_waiting: impl Fn() -> bool) {
        self.dispatcher.draining.store(true, Relaxed);
        let board = self.board();
        loop {
            recover::hand_over(&self.dispatcher.leases, &board.held.take(|job| !job.started));
            if board.held.count() == 0 || !keep_waiting() {
                break;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        recover::hand_over(&self.dispatcher.leases, &board.held.take(|_| true));
        board.watchers.dismiss();
    }

    pub fn stats(&self) -> Stats {
        let (dispatcher, board) = (&self.dispatcher, self.board());
        Stats {
            llm_pool: dispatcher.pool.stats(),
            held: board.held.count(),
            watchers: board.watchers.count(),
            queues: [
                ("submit", self.submissions.queued()),
                ("finish", dispatcher.results.queued()),
                ("status", self.reads.queued()),
            ],
            completed: board.completed.load(Relaxed),
            failed: board.failed.load(Relaxed),
            takeovers: dispatcher.takeovers.load(Relaxed),
            redis_up: board.cache.is_up(),
        }
    }

    fn enforce_deadlines(&self) {
        self.submissions.take_stuck(PATIENCE).into_iter().for_each(|submission| submission.refuse(store::DOWN));
        self.reads.take_stuck(PATIENCE).into_iter().for_each(|read| (read.reply)(Err(store::DOWN)));
        self.board().watchers.tick(Instant::now() + TICK);
    }

    fn board(&self) -> &Board {
        &self.dispatcher.board
    }
}

pub struct Stats {
    pub llm_pool: pool::Stats,
    pub held: usize,
    pub watchers: usize,
    pub queues: [(&'static str, usize); 3],
    pub completed: u64,
    pub failed: u64,
    pub takeovers: u64,
    pub redis_up: bool,
}
