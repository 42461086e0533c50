//! The bounded thread pool that serves HTTP, LLM calls and chat.

mod batch;
mod context;
mod periodic;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

pub use batch::{Batcher, LARGEST_BATCH};
pub use context::{RequestId, Scope};
use crossbeam_channel::{Receiver, Sender};
pub use periodic::repeat;

/// Enough for TLS and for JSON at serde_json's depth limit. Unoptimised frames are far larger.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 2 << 20 } else { 256 << 10 };

/// At most `workers` threads, started on demand, and `queue` more tasks waiting in order.
/// The threads end once every clone is dropped and the queue is empty.
#[derive(Clone)]
pub struct Pool {
    tasks: Sender<Task>,
    shared: Arc<Shared>,
}

/// Room for one task. Dropping it unused gives the room back.
pub struct Place {
    tasks: Sender<Task>,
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
    unfinished: AtomicUsize,
    threads: AtomicUsize,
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
            unfinished: 0.into(),
            threads: 0.into(),
            started: 0.into(),
            waited_micros: 0.into(),
            refused: 0.into(),
            panics: 0.into(),
        };
        Self { tasks, shared: Arc::new(shared) }
    }

    /// Never blocks. `None` means that the pool is full, and counts as a refusal.
    pub fn reserve(&self) -> Option<Place> {
        let shared = &self.shared;
        if !increment_below(&shared.claimed, shared.capacity) {
            shared.refused.fetch_add(1, Relaxed);
            return None;
        }
        Some(Place { tasks: self.tasks.clone(), claim: Claim(shared.clone()) })
    }

    /// How many more places could be reserved now.
    pub fn room(&self) -> usize {
        self.shared.capacity - self.shared.claimed.load(Relaxed)
    }

    pub fn stats(&self) -> Stats {
        let shared = &self.shared;
        let queued = shared.queue.len();
        Stats {
            workers: shared.workers,
            threads: shared.threads.load(Relaxed),
            busy: shared.unfinished.load(Relaxed).saturating_sub(queued),
            queued,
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
        let shared = self.claim.0.clone();
        let unfinished = shared.unfinished.fetch_add(1, SeqCst) + 1;
        let task =
            Task { work: Box::new(work), request: RequestId::current(), queued_at: Instant::now(), _claim: self.claim };
        self.tasks.send(task).expect("the pool holds a receiver");
        // A caller that raced with this one may have counted on the thread that this one starts.
        let wanted = unfinished.min(shared.workers);
        for _ in shared.threads.load(SeqCst)..wanted {
            if increment_below(&shared.threads, wanted) {
                shared.start_thread();
            }
        }
    }
}

impl Shared {
    fn start_thread(self: &Arc<Self>) {
        let shared = self.clone();
        let builder = std::thread::Builder::new().name(self.name.into()).stack_size(STACK_BYTES);
        if let Err(error) = builder.spawn(move || shared.work()) {
            self.threads.fetch_sub(1, SeqCst);
            log::error!("cannot start another {} thread: {error}", self.name);
        }
    }

    fn work(&self) {
        for task in &self.queue {
            let _scope = Scope::new(task.request);
            let waited = task.queued_at.elapsed();
            self.started.fetch_add(1, Relaxed);
            self.waited_micros.fetch_add(waited.as_micros() as u64, Relaxed);
            if catch_unwind(AssertUnwindSafe(|| (task.work)(waited))).is_err() {
                self.panics.fetch_add(1, Relaxed);
            }
            self.unfinished.fetch_sub(1, SeqCst);
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.claimed.fetch_sub(1, SeqCst);
    }
}

fn increment_below(counter: &AtomicUsize, limit: usize) -> bool {
    counter.fetch_update(SeqCst, SeqCst, |count| (count < limit).then_some(count + 1)).is_ok()
}

#[cfg(test)]
mod tests {
    use crossbeam_channel::{bounded, unbounded};

    use super::*;

    #[test]
    fn work_past_the_workers_and_the_queue_is_refused() {
        let pool = Pool::new("test", 2, 1);
        let (release, gate) = bounded::<()>(0);
        let (report, started) = unbounded();
        for _ in 0..3 {
            let (gate, report) = (gate.clone(), report.clone());
            pool.reserve().unwrap().run(move |_| {
                report.send(()).unwrap();
                let _ = gate.recv();
            });
        }
        started.iter().take(2).count();
        assert!(pool.reserve().is_none());
        let stats = pool.stats();
        assert_eq!((stats.threads, stats.busy, stats.queued, stats.refused), (2, 2, 1, 1));
        drop(release);
        started.recv().unwrap();
    }

    #[test]
    fn callers_that_race_each_get_a_thread() {
        for _ in 0..300 {
            let (pool, start) = (Pool::new("test", 2, 0), std::sync::Barrier::new(2));
            let (_release, gate) = bounded::<()>(0);
            std::thread::scope(|callers| {
                for _ in 0..2 {
                    let (place, gate, start) = (pool.reserve().unwrap(), gate.clone(), &start);
                    callers.spawn(move || {
                        start.wait();
                        place.run(move |_| gate.recv().unwrap_or(()));
                    });
                }
            });
            assert_eq!(pool.stats().threads, 2);
        }
    }

    #[test]
    fn an_unused_place_is_given_back() {
        let pool = Pool::new("test", 1, 0);
        drop(pool.reserve().unwrap());
        assert_eq!((pool.room(), pool.stats().threads), (1, 0));
    }

    #[test]
    fn a_request_id_follows_its_task_and_ends_with_it_even_in_a_panic() {
        let pool = Pool::new("test", 1, 2);
        let (report, seen) = unbounded();
        let first = report.clone();
        {
            let _scope = RequestId(7).enter();
            pool.reserve().unwrap().run(move |_| {
                first.send(RequestId::current()).unwrap();
                panic!("on purpose");
            });
        }
        pool.reserve().unwrap().run(move |_| report.send(RequestId::current()).unwrap());
        assert_eq!(seen.iter().take(2).collect::<Vec<_>>(), [Some(RequestId(7)), None]);
        assert_eq!(pool.stats().panics, 1);
    }
}
