//! Running a stored job on the pool.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Narrator;
use super::commit::Holdings;
use crate::error::JobFailure;
use crate::pool::{Batcher, Place, Pool, Scope};
use crate::store::jobs::{Holder, Job, Outcome};
use crate::store::{Db, Ending};

/// A job whose node has died this many times is taken to be the cause.
const MOST_CRASHES: u32 = 4;

const RENEWAL_PAUSE: Duration = Duration::from_millis(100);

/// Does the work of every kind, on a worker's thread. The benchmarks put other ways of waiting behind this.
pub trait Runner: Send + Sync + 'static {
    fn run(&self, job: Running);
}

pub struct Workers {
    pub holder: Holder,
    pub db: Db,
    pub holdings: Arc<Holdings>,
    pub pool: Pool,
    pub outcomes: Batcher<Outcome>,
    /// When the last renewal that worked was sent. No job that it renewed can be another node's until a lease later.
    pub renewed: Mutex<Instant>,
    pub draining: AtomicBool,
    pub runner: Box<dyn Runner>,
}

impl Workers {
    pub fn reserve(&self) -> Option<Place> {
        if self.draining.load(Relaxed) { None } else { self.pool.reserve() }
    }

    /// The job must be held already.
    pub fn dispatch(self: &Arc<Self>, place: Place, job: Job) {
        let (_scope, lease, workers) = (Scope::new(job.request), job.lease, self.clone());
        log::debug!("{} is queued, attempt {}", lease.key, lease.attempt);
        place.run(move |_| {
            let leased = &workers.holdings.leased;
            // After a freeze or an outage, only the next renewal can tell whether another node is doing this work.
            while workers.renewed.lock().elapsed() >= workers.holder.lease && leased.contains(lease.key) {
                std::thread::sleep(RENEWAL_PAUSE);
            }
            // While it waited, it may have been cancelled, handed over or taken over.
            let Some(let_go) = leased.start(lease) else {
                return log::debug!("attempt {} at {} has left this node", lease.attempt, lease.key);
            };
            let (crashes, running) = (job.crashes, Running { job: Some(job), let_go, workers: workers.clone() });
            if crashes < MOST_CRASHES {
                workers.runner.run(running);
            } else {
                log::error!("giving up on {} after {MOST_CRASHES} lost leases", lease.key);
                running.fail(JobFailure::ServerKeptStopping);
            }
        });
    }
}

/// A job that is being worked on. Dropping it, as a panic does, ends it: as failed, and free.
pub struct Running {
    job: Option<Job>,
    let_go: Arc<AtomicBool>,
    workers: Arc<Workers>,
}

impl Running {
    pub fn job(&self) -> &Job {
        self.job.as_ref().expect("only its end takes the job")
    }

    /// `None` unless the member asked for the text as it is written.
    pub fn narrator(&self) -> Option<Narrator<'_>> {
        self.job().streams.then(|| Narrator::new(&self.workers, self.job().lease, self.let_go.clone()))
    }

    pub fn finish(mut self, ending: Ending) {
        self.end(|job| Outcome { job, ending });
    }

    pub fn fail(mut self, cause: JobFailure) {
        self.end(|job| job.fail(cause));
    }

    fn end(&mut self, outcome: impl FnOnce(Job) -> Outcome) {
        if let Some(job) = self.job.take() {
            self.workers.holdings.leased.finish(job.lease);
            let outcome = outcome(job);
            // A call that was closed because its job was handed over must not fail that job.
            if outcome.ending.completed || !self.let_go.load(Relaxed) {
                self.workers.outcomes.push(outcome);
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.end(|job| job.fail(JobFailure::ServerFault));
    }
}
