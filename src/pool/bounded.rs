//! A pool with a limit on its threads and on its queue.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use super::workers::Workers;
use super::{RequestId, Scope};
use crate::primitives::{Builder, Parker, Receiver, Sender, unbounded};

/// Enough for TLS and for JSON at serde_json's depth limit. Unoptimised frames are far larger.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 2 << 20 } else { 256 << 10 };

/// At most `workers` threads, started on demand, and `queue` more tasks waiting in order.
/// The threads end once every clone is dropped and the queue is empty.
#[derive(Clone)]
pub struct Pool(Arc<Inlet>);

struct Inlet {
    sender: Sender<Task>,
    queue: Arc<TaskQueue>,
}

/// Room for one task. Dropping it unused gives the room back.
pub struct Place {
    pool: Pool,
    claim: Claim,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    pub workers: usize,
    pub threads: usize,
    pub busy: usize,
    pub queued: usize,
    pub started: u64,
    /// The time that all started tasks spent in the queue.
    pub waited: Duration,
    pub refused: u64,
    pub panics: u64,
}

struct TaskQueue {
    name: &'static str,
    most_threads: usize,
    capacity: usize,
    tasks: Receiver<Task>,
    claimed: AtomicUsize,
    busy: AtomicUsize,
    workers: Workers,
    started: AtomicU64,
    waited_micros: AtomicU64,
    refused: AtomicU64,
    panics: AtomicU64,
}

struct Claim(Arc<TaskQueue>);

struct Task {
    work: Box<dyn FnOnce(Duration) + Send>,
    request: Option<RequestId>,
    queued_at: Instant,
    _claim: Claim,
}

impl Pool {
    pub fn new(name: &'static str, workers: usize, queue: usize) -> Self {
        // The count of claims is the bound, so the channel need not allocate every slot up front.
        let (sender, receiver) = unbounded();
        let queue = TaskQueue {
            name,
            most_threads: workers,
            capacity: workers + queue,
            tasks: receiver,
            claimed: 0.into(),
            busy: 0.into(),
            workers: Workers::new(workers),
            started: 0.into(),
            waited_micros: 0.into(),
            refused: 0.into(),
            panics: 0.into(),
        };
        Self(Arc::new(Inlet { sender, queue: Arc::new(queue) }))
    }

    /// For work that something else bounds.
    pub fn unbounded(name: &'static str, workers: usize) -> Self {
        Self::new(name, workers, usize::MAX - workers)
    }

    /// Queues `work` on a pool that is [`Self::unbounded`].
    pub fn run(&self, work: impl FnOnce() + Send + 'static) {
        self.reserve().expect("an unbounded pool has room").run(move |_| work());
    }

    /// Never blocks. `None` means that the pool is full, and counts as a refusal.
    pub fn reserve(&self) -> Option<Place> {
        let queue = &self.0.queue;
        let claim = |claimed| (claimed < queue.capacity).then_some(claimed + 1);
        if queue.claimed.fetch_update(SeqCst, SeqCst, claim).is_err() {
            queue.refused.fetch_add(1, Relaxed);
            return None;
        }
        Some(Place { pool: self.clone(), claim: Claim(queue.clone()) })
    }

    /// How many more places could be reserved now.
    pub fn room(&self) -> usize {
        self.0.queue.capacity - self.0.queue.claimed.load(Relaxed)
    }

    /// Ends the threads that have had no task since the last call of this.
    pub fn retire_unused(&self) {
        self.0.queue.workers.retire_unused();
    }

    pub fn stats(&self) -> Stats {
        let queue = &self.0.queue;
        Stats {
            workers: queue.most_threads,
            threads: queue.workers.threads(),
            busy: queue.busy.load(Relaxed),
            queued: queue.tasks.len(),
            started: queue.started.load(Relaxed),
            waited: Duration::from_micros(queue.waited_micros.load(Relaxed)),
            refused: queue.refused.load(Relaxed),
            panics: queue.panics.load(Relaxed),
        }
    }
}

impl Place {
    /// Queues `work` under the caller's request id. It is told how long it waited.
    pub fn run(self, work: impl FnOnce(Duration) + Send + 'static) {
        let task =
            Task { work: Box::new(work), request: RequestId::current(), queued_at: Instant::now(), _claim: self.claim };
        self.pool.0.sender.send(task).expect("the pool holds a receiver");
        self.pool.0.queue.call_thread();
    }
}

impl TaskQueue {
    fn call_thread(self: &Arc<Self>) {
        self.workers.call(self.tasks.len(), || {
            let queue = self.clone();
            let builder = Builder::new().name(self.name.into()).stack_size(STACK_BYTES);
            let started = builder.spawn(move || queue.work());
            started.inspect_err(|error| log::error!("cannot start another {} thread: {error}", self.name)).is_ok()
        });
    }

    fn work(self: Arc<Self>) {
        let parker = Parker::new();
        self.workers.arrive();
        while self.workers.rest(&parker, || !self.tasks.is_empty()) {
            for task in self.tasks.try_iter() {
                self.call_thread();
                self.perform(task);
            }
        }
    }

    fn perform(&self, task: Task) {
        let _scope = Scope::new(task.request);
        let waited = task.queued_at.elapsed();
        self.busy.fetch_add(1, Relaxed);
        self.started.fetch_add(1, Relaxed);
        self.waited_micros.fetch_add(waited.as_micros() as u64, Relaxed);
        if catch_unwind(AssertUnwindSafe(|| (task.work)(waited))).is_err() {
            self.panics.fetch_add(1, Relaxed);
        }
        self.busy.fetch_sub(1, Relaxed);
    }
}

impl Drop for Inlet {
    fn drop(&mut self) {
        self.queue.workers.dismiss();
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.claimed.fetch_sub(1, SeqCst);
    }
}
