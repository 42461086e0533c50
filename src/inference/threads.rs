//! The one set of threads that every model runs on.

use std::num::NonZero;
use std::sync::LazyLock;

use anyhow::anyhow;
use parking_lot::FairMutex;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// More would wait on each other, since a typical answer is only a few hundred tokens.
const MOST_THREADS: usize = 8;

pub struct Threads {
    pool: ThreadPool,
    turn: FairMutex<()>,
}

impl Threads {
    /// They start on first use.
    pub fn shared() -> anyhow::Result<&'static Self> {
        static SHARED: LazyLock<Result<Threads, ThreadPoolBuildError>> = LazyLock::new(|| {
            let pool = ThreadPoolBuilder::new()
                .num_threads(std::thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS))
                .thread_name(|index| format!("model-{index}"))
                .start_handler(|_| yield_to_other_threads())
                .build()?;
            Ok(Threads { pool, turn: FairMutex::default() })
        });
        SHARED.as_ref().map_err(|error| anyhow!("cannot start the models' threads: {error}"))
    }

    /// Callers take turns, so `work` must be brief. That bounds the memory, and lets short work pass long work.
    /// The caller's thread only waits.
    pub fn in_turn<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let _turn = self.turn.lock();
        self.alongside(work)
    }

    /// For loading a model, which takes too long for a turn.
    pub fn alongside<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }
}

/// Only Linux gives each thread a priority of its own. Elsewhere this would slow the whole server.
fn yield_to_other_threads() {
    if cfg!(target_os = "linux")
        && let Err(error) = rustix::process::nice(10)
    {
        log::warn!("cannot lower the priority of the models' threads: {error}");
    }
}
