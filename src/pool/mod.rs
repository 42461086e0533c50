//! The bounded thread pool that serves HTTP, LLM calls and chat.

mod batch;
mod context;
mod crew;
mod periodic;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

pub use batch::{Batcher, LARGEST_BATCH};
pub use context::{RequestId, Scope};
use crew::Crew;
use crossbeam_channel::{Receiver, Sender};
use crossbeam_utils::sync::Parker;
pub use periodic::repeat;

/// Enough for TLS and for JSON at serde_json's depth limit. Unoptimised frames are far larger.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 2 << 20 } else { 256 << 10 };

/// At most `workers` threads, started on demand, and `queue` more tasks waiting in order.
/// The threads end once every clone is dropped and the queue is empty.
#[derive(Clone)]
pub struct Pool(Arc<Inlet>);

struct Inlet {
    tasks: Sender<Task>,
    shared: Arc<Shared>,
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

struct Shared {
    name: &'static str,
    workers: usize,
    capacity: usize,
    queue: Receiver<Task>,
    claimed: AtomicUsize,
    busy: AtomicUsize,
    crew: Crew,
    started: AtomicU64,
    waited_micros: AtomicU64,
    refused: AtomicU64,
    panics: AtomicU64,
}

struct Claim(Arc<Shared>);

struct Task {
    work: Box<dyn FnOnce(Duration) + Send>,
    request: Option<RequestId>,
    queued_at: Instant,
    _claim: Claim,
}

impl Pool {
    pub fn new(name: &'static str, workers: usize, queue: usize) -> Self {
        // The count of claims is the bound, so the channel need not allocate every slot up front.
        let (tasks, receiver) = crossbeam_channel::unbounded();
        let shared = Shared {
            name,
            workers,
            capacity: workers + queue,
            queue: receiver,
            claimed: 0.into(),
            busy: 0.into(),
            crew: Crew::new(workers),
            started: 0.into(),
            waited_micros: 0.into(),
            refused: 0.into(),
            panics: 0.into(),
        };
        Self(Arc::new(Inlet { tasks, shared: Arc::new(shared) }))
    }

    /// Never blocks. `None` means that the pool is full, and counts as a refusal.
    pub fn reserve(&self) -> Option<Place> {
        let shared = &self.0.shared;
        let claim = |claimed| (claimed < shared.capacity).then_some(claimed + 1);
        if shared.claimed.fetch_update(SeqCst, SeqCst, claim).is_err() {
            shared.refused.fetch_add(1, Relaxed);
            return None;
        }
        Some(Place { pool: self.clone(), claim: Claim(shared.clone()) })
    }

    /// How many more places could be reserved now.
    pub fn room(&self) -> usize {
        self.0.shared.capacity - self.0.shared.claimed.load(Relaxed)
    }

    pub fn stats(&self) -> Stats {
        let shared = &self.0.shared;
        Stats {
            workers: shared.workers,
            threads: shared.crew.threads(),
            busy: shared.busy.load(Relaxed),
            queued: shared.queue.len(),
            started: shared.started.load(Relaxed),
            waited: Duration::from_micros(shared.waited_micros.load(Relaxed)),
            refused: shared.refused.load(Relaxed),
            panics: shared.panics.load(Relaxed),
        }
    }
}

impl Place {
    /// Queues `work` under the caller's request id. It is told how long it waited.
    pub fn run(self, work: impl FnOnce(Duration) + Send + 'static) {
        let task =
            Task { work: Box::new(work), request: RequestId::current(), queued_at: Instant::now(), _claim: self.claim };
        self.pool.0.tasks.send(task).expect("the pool holds a receiver");
        self.pool.0.shared.call_thread();
    }
}

impl Shared {
    fn call_thread(self: &Arc<Self>) {
        self.crew.call(self.queue.len(), || {
            let shared = self.clone();
            let builder = std::thread::Builder::new().name(self.name.into()).stack_size(STACK_BYTES);
            let started = builder.spawn(move || shared.work());
            started.inspect_err(|error| log::error!("cannot start another {} thread: {error}", self.name)).is_ok()
        });
    }

    fn work(self: Arc<Self>) {
        let parker = Parker::new();
        self.crew.arrive();
        while self.crew.rest(&parker, || !self.queue.is_empty()) {
            for task in self.queue.try_iter() {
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
        self.shared.crew.dismiss();
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.claimed.fetch_sub(1, SeqCst);
    }
}

#[cfg(test)]
mod tests;
