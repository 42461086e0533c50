//! Putting a stored job on the LLM pool.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Examiner;
use super::board::Board;
use crate::interview::{Case, Verdict};
use crate::pool::{Batcher, Place, Pool, Scope};
use crate::store::Db;
use crate::store::answers::{Holder, Job, Outcome};

pub const FAULT: &str = "The server hit a fault of its own while grading. Send the answer again.";

/// A job whose node has died this many times is taken to be the cause.
const MOST_CRASHES: u32 = 4;
const KEEPS_CRASHING: &str = "The server stopped several times while grading this answer. Send it again.";

const RENEWAL_PAUSE: Duration = Duration::from_millis(100);

pub struct Dispatcher {
    pub holder: Holder,
    pub board: Arc<Board>,
    pub pool: Pool,
    pub results: Batcher<Outcome>,
    /// One connection, so a hand-over never skips a row that this node's own renewal has locked.
    pub leases: Db,
    /// When the last renewal that worked was sent. No held job can be another node's until a lease after that.
    pub renewed: Mutex<Instant>,
    pub draining: AtomicBool,
    pub takeovers: AtomicU64,
    /// When the lease thread last had an answer from Postgres; `None` after a failure.
    pub postgres_seen: Mutex<Option<Instant>>,
    examiner: Box<dyn Examiner>,
}

impl Dispatcher {
    pub fn new(
        holder: Holder,
        board: Arc<Board>,
        pool: Pool,
        examiner: Box<dyn Examiner>,
        results: Batcher<Outcome>,
        leases: Db,
    ) -> Self {
        let (renewed, postgres_seen) = (Mutex::new(Instant::now()), Mutex::new(Some(Instant::now())));
        let (draining, takeovers) = (false.into(), 0.into());
        Self { holder, board, pool, results, leases, renewed, draining, takeovers, postgres_seen, examiner }
    }

    pub fn reserve(&self) -> Option<Place> {
        if self.draining.load(Relaxed) { None } else { self.pool.reserve() }
    }

    fn leases_have_lapsed(&self) -> bool {
        self.renewed.lock().elapsed() >= self.holder.lease
    }

    /// The job must be held already.
    pub fn dispatch(self: &Arc<Self>, place: Place, job: Job) {
        let _scope = Scope::new(job.request);
        log::debug!("answer {} of interview {} is queued, attempt {}", job.case.n, job.case.interview, job.attempt);
        let dispatcher = self.clone();
        place.run(move |_| {
            // After a freeze or an outage, only the next renewal can tell whether another node makes this call.
            while dispatcher.leases_have_lapsed() && dispatcher.board.held.contains(job.key()) {
                std::thread::sleep(RENEWAL_PAUSE);
            }
            // While it waited, it may have been deleted, handed over or taken over.
            if !dispatcher.board.held.start(job.key(), job.attempt) {
                return log::debug!("attempt {} at interview {} has left this node", job.attempt, job.case.interview);
            }
            let running = Running { job, dispatcher: dispatcher.clone(), grade: None };
            if running.job.crashes < MOST_CRASHES {
                dispatcher.examiner.examine(running);
            } else {
                log::error!("giving up on interview {} after {MOST_CRASHES} lost leases", running.case().interview);
                running.finish(Err(KEEPS_CRASHING));
            }
        });
    }
}

/// A job that is being graded. Its outcome is stored when it is dropped, so even a panic ends it: as failed, and free.
pub struct Running {
    job: Job,
    dispatcher: Arc<Dispatcher>,
    grade: Option<Result<Verdict, &'static str>>,
}

impl Running {
    pub fn case(&self) -> &Case {
        &self.job.case
    }

    /// `grade` is the verdict, or what to tell the member.
    pub fn finish(mut self, grade: Result<Verdict, &'static str>) {
        self.grade = Some(grade);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.dispatcher.board.held.leave_queue();
        self.dispatcher.results.push(self.job.outcome(self.grade.take().unwrap_or(Err(FAULT))));
    }
}
