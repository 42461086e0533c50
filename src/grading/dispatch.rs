//! Putting a stored job on the LLM pool.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;

use parking_lot::Mutex;

use super::Examiner;
use super::board::Board;
use crate::interview::{Case, Verdict};
use crate::pool::{Batcher, Place, Pool, Scope};
use crate::store::answers::{Holder, Job, Outcome};

const FAULT: &str = "The server hit a fault of its own while grading. Send the answer again.";

pub struct Dispatcher {
    pub holder: Holder,
    pub board: Arc<Board>,
    pub pool: Pool,
    pub results: Batcher<Outcome>,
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
    ) -> Self {
        let postgres_seen = Mutex::new(Some(Instant::now()));
        Self { holder, board, pool, results, draining: false.into(), takeovers: 0.into(), postgres_seen, examiner }
    }

    pub fn reserve(&self) -> Option<Place> {
        if self.draining.load(Relaxed) { None } else { self.pool.reserve() }
    }

    /// The job must be held already.
    pub fn dispatch(self: &Arc<Self>, place: Place, job: Job) {
        let _scope = Scope::new(job.request);
        log::debug!("answer {} of interview {} is queued, attempt {}", job.case.n, job.case.interview, job.attempt);
        let dispatcher = self.clone();
        place.run(move |_| {
            // While it waited, it may have been deleted, handed over or taken over.
            if dispatcher.board.held.start(job.key(), job.attempt) {
                dispatcher.examiner.examine(Running { job, dispatcher: dispatcher.clone(), grade: None });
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
