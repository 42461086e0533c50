//! What a task does before and after its wait, whichever model runs it.

use std::cell::{Cell, LazyCell};
use std::hint::black_box;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

const ONE_PINNED_IN: usize = 50;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Scenario {
    /// Only waits
    #[default]
    Wait,
    /// One task in 50 waits in a call that cannot suspend
    Pinned,
    /// Uses a table that is built once for each thread
    Cache,
    /// Keeps its id in a thread-local, and never clears it
    RequestId,
}

#[derive(Default)]
pub struct Work {
    scenario: Scenario,
    wait: Duration,
    waiting: AtomicUsize,
    pub peak_waiting: AtomicUsize,
    pub finished: AtomicUsize,
    pub cache_builds: AtomicUsize,
    /// Tasks that began with another task's id.
    pub leaked_ids: AtomicUsize,
    /// Tasks that no longer had their own id after the wait.
    pub lost_ids: AtomicUsize,
}

thread_local! {
    static TABLE: LazyCell<Vec<String>> = const { LazyCell::new(|| (0..1000).map(|n| n.to_string()).collect()) };
    static REQUEST_ID: Cell<Option<usize>> = const { Cell::new(None) };
}

impl Work {
    pub fn leaked(scenario: Scenario, wait: Duration) -> &'static Self {
        Box::leak(Box::new(Self { scenario, wait, ..Self::default() }))
    }

    pub fn run(&self, id: usize, sleep: fn(Duration)) {
        if let Some(wait) = self.begin(id) {
            sleep(wait);
        }
        self.end(id);
    }

    /// Returns how long the task has still to wait. Never inlined, or the compiler could keep a thread-local's
    /// address across the wait, after which a coroutine may be on another thread.
    #[inline(never)]
    pub fn begin(&self, id: usize) -> Option<Duration> {
        self.peak_waiting.fetch_max(self.waiting.fetch_add(1, Relaxed) + 1, Relaxed);
        match self.scenario {
            Scenario::Pinned if id.is_multiple_of(ONE_PINNED_IN) => {
                std::thread::sleep(self.wait);
                return None;
            }
            Scenario::Cache => TABLE.with(|table| {
                self.cache_builds.fetch_add(LazyCell::get(table).is_none().into(), Relaxed);
                black_box(&table[id % table.len()]);
            }),
            Scenario::RequestId => {
                self.leaked_ids.fetch_add(REQUEST_ID.replace(Some(id)).is_some().into(), Relaxed);
            }
            Scenario::Wait | Scenario::Pinned => {}
        }
        Some(self.wait)
    }

    #[inline(never)]
    pub fn end(&self, id: usize) {
        if self.scenario == Scenario::RequestId && REQUEST_ID.get() != Some(id) {
            self.lost_ids.fetch_add(1, Relaxed);
        }
        self.waiting.fetch_sub(1, Relaxed);
        self.finished.fetch_add(1, Relaxed);
    }
}
