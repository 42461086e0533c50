//! Work that a member pays for and waits on: admitted, leased, run, committed with its charge, and taken over.
//!
//! It knows nothing of what a job does. A [`Kind`](crate::store::Kind) supplies its SQL, and a [`Runner`] its work.

pub mod admission;
mod commit;
mod intake;
mod leased;
mod leases;
mod narrator;
mod workers;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use admission::Applicant;
use commit::Holdings;
use leased::{LeasedJobs, Stage};
use leases::Leases;
pub use leases::MOST_AT_ONCE;
pub use narrator::{MOST_SHOWN_CHARS, Narrator};
use parking_lot::Mutex;
use workers::Workers;
pub use workers::{Runner, Running};

use crate::cache::{Cache, Snapshot};
use crate::error::{Error, Result};
use crate::pool::{self, Batcher, Pool};
use crate::secret::Digest;
use crate::statuses::{REPEAT, Reply, SWEEP, Statuses};
use crate::store::jobs::{Holder, NewJob};
use crate::store::statuses::Interest;
use crate::store::{JobKey, Kinds, Pools};

/// Requests behind a batch that has taken this long get 503.
pub const PATIENCE: Duration = Duration::from_secs(2);
/// How often deadlines are looked at, and what was postponed is tried again.
pub const TICK: Duration = Duration::from_millis(200);

type Postponed<T> = Mutex<Vec<T>>;

pub struct Jobs {
    workers: Arc<Workers>,
    leases: Arc<Leases>,
    requests: Batcher<intake::Request>,
    postponed: Arc<Postponed<intake::Request>>,
    pools: Pools,
    kinds: &'static Kinds,
}

pub struct Parts {
    pub kinds: &'static Kinds,
    pub holder: Holder,
    pub pools: Pools,
    pub cache: Cache,
    pub pool: Pool,
    pub runner: Box<dyn Runner>,
}

pub struct Stats {
    pub pool: pool::Stats,
    pub held: usize,
    pub queues: [(&'static str, usize); 3],
    pub completed: u64,
    pub failed: u64,
    pub takeovers: u64,
}

impl Jobs {
    pub fn start(Parts { kinds, holder, pools, cache, pool, runner }: Parts) -> anyhow::Result<Arc<Self>> {
        let holdings = Arc::new(Holdings {
            leased: LeasedJobs::new(pool.stats().workers),
            statuses: Statuses::start(pools.requests.clone(), cache, kinds, holder.node)?,
            postponed: Postponed::default(),
            completed: 0.into(),
            failed: 0.into(),
        });
        let capacity = pool.room().max(1024);
        let outcomes = Batcher::lingering("finish", capacity, {
            let (holdings, db) = (holdings.clone(), pools.results.clone());
            move |outcomes| holdings.commit(&db, outcomes)
        })?;
        pool::repeat("subscriber", TICK, &holdings, |node| node.statuses.listen(|news| node.leased.settle(news)))?;
        pool::repeat("repeat", REPEAT, &holdings, |node| node.statuses.repeat_texts())?;
        let (renewed, draining) = (Instant::now().into(), false.into());
        let workers = Arc::new(Workers {
            holder,
            db: pools.requests.clone(),
            holdings,
            pool,
            outcomes,
            renewed,
            draining,
            runner,
        });
        let postponed = Arc::<Postponed<_>>::default();
        let requests = Batcher::lingering("submit", capacity, {
            let (db, workers, postponed) = (pools.requests.clone(), workers.clone(), postponed.clone());
            move |batch| intake::take(&db, &workers, &postponed, batch)
        })?;
        let leases = Leases::start(workers.clone(), pools.clone(), kinds)?;
        let jobs = Arc::new(Self { workers, leases, requests, postponed, pools, kinds });
        pool::repeat("sweep", SWEEP, &jobs, |jobs| jobs.statuses().sweep(|interest| jobs.runs_here(interest)))?;
        pool::repeat("deadlines", TICK, &jobs, |jobs| jobs.tick())?;
        pool::repeat("tidy", pool::TIDY_EVERY, &jobs, |jobs| {
            jobs.holdings().leased.shrink();
            pool::release_free_memory();
            jobs.workers.pool.retire_unused();
        })?;
        Ok(jobs)
    }

    /// Replies once the job is stored, or with the status that it has already.
    pub fn submit(&self, job: NewJob, reply: Reply) {
        self.offer(Applicant::new(job, reply));
    }

    /// Replies once the job is no longer pending, or when `wait` is over, or when `token` has ended.
    pub fn status(&self, key: JobKey, token: Digest, wait: Duration, reply: Reply) {
        let reply = self.statuses().hold(key, token, wait, reply);
        // Without Redis, this node would not hear that another has cancelled a job that it holds.
        match self.holdings().leased.status(key).filter(|_| self.statuses().cache().is_up()) {
            Some(pending) => reply(Ok(pending)),
            None => self.statuses().read(key, reply),
        }
    }

    pub fn statuses(&self) -> &Statuses {
        &self.holdings().statuses
    }

    /// Tells every node of changes that no job made. One that outdates a queued job keeps it from being run.
    pub fn announce(&self, snapshots: &[Snapshot]) {
        self.holdings().announce(snapshots);
    }

    /// Whether a job could be taken now. It does no IO.
    pub fn readiness(&self) -> Result<()> {
        let is_stuck = self.requests.is_stuck(PATIENCE) || self.workers.outcomes.is_stuck(PATIENCE);
        if self.workers.draining.load(Relaxed) {
            Err(Error::ShuttingDown)
        } else if self.pools.is_disk_full() {
            Err(Error::DiskFull)
        } else if is_stuck || self.leases.is_out_of_touch() {
            Err(Error::DatabaseDown)
        } else if self.workers.pool.room() == 0 {
            Err(Error::AnswerQueueFull)
        } else {
            Ok(())
        }
    }

    /// Takes no more jobs, and hands over those in the queue. Those under way go on while `keep_waiting` says so.
    pub fn drain(&self, keep_waiting: impl Fn() -> bool) {
        self.workers.draining.store(true, Relaxed);
        loop {
            self.leases.hand_over(|stage| stage == Stage::Queued);
            if self.holdings().leased.count() == 0 || !keep_waiting() {
                break;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        self.leases.hand_over(|_| true);
        self.statuses().dismiss();
    }

    pub fn stats(&self) -> Stats {
        let holdings = self.holdings();
        Stats {
            pool: self.workers.pool.stats(),
            held: holdings.leased.count(),
            queues: [
                ("submit", self.requests.queued()),
                ("finish", self.workers.outcomes.queued()),
                ("status", holdings.statuses.queued_reads()),
            ],
            completed: holdings.completed.load(Relaxed),
            failed: holdings.failed.load(Relaxed),
            takeovers: self.leases.takeovers.load(Relaxed),
        }
    }

    fn offer(&self, request: intake::Request) {
        self.requests.offer(request).unwrap_or_else(|refused| intake::refuse(refused, Error::AnswerQueueFull));
    }

    fn tick(&self) {
        self.requests.take_stuck(PATIENCE).into_iter().for_each(|request| intake::refuse(request, Error::DatabaseDown));
        self.statuses().enforce_deadlines(Instant::now() + TICK, PATIENCE);
        let requests = std::mem::take(&mut *self.postponed.lock());
        requests.into_iter().for_each(|request| self.offer(request));
        let outcomes = &mut *self.holdings().postponed.lock();
        *outcomes = outcomes.drain(..).filter_map(|outcome| self.workers.outcomes.offer(outcome).err()).collect();
    }

    fn runs_here(&self, &Interest { member, subject, kind, n, .. }: &Interest) -> bool {
        let key =
            kind.and_then(|name| self.kinds.named(name)).zip(n).map(|(kind, n)| JobKey { kind, member, subject, n });
        self.statuses().cache().is_up() && key.is_some_and(|key| self.holdings().leased.contains(key))
    }

    fn holdings(&self) -> &Holdings {
        &self.workers.holdings
    }
}
