//! A thread that takes all the work waiting for it at once.
//!
//! Alone, an item is handled at once. Under load, what arrives during one round trip shares the next,
//! so the cost of a statement and a commit is spread over many requests.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, TrySendError};
use parking_lot::Mutex;

/// Past this, a commit is a small share of the cost, and the first of a burst would only wait for the last.
pub const LARGEST_BATCH: usize = 64;

/// After a shared commit more is likely on its way, and this wait for it costs less than another commit.
pub const LINGER: Duration = Duration::from_micros(200);

/// Whether to linger, after a batch of `last` items and with `queued` waiting.
pub fn is_worth_lingering(last: usize, queued: usize) -> bool {
    last > 1 && queued < LARGEST_BATCH / 2
}

pub struct Batcher<T> {
    items: Sender<T>,
    waiting: Receiver<T>,
    busy_since: Arc<Mutex<Option<Instant>>>,
}

impl<T: Send + 'static> Batcher<T> {
    pub fn start(name: &str, capacity: usize, run: impl Fn(Vec<T>) + Send + 'static) -> std::io::Result<Self> {
        Self::spawn(name, capacity, Duration::ZERO, run)
    }

    /// For batches with a high cost each, such as a commit or a publish.
    pub fn lingering(name: &str, capacity: usize, run: impl Fn(Vec<T>) + Send + 'static) -> std::io::Result<Self> {
        Self::spawn(name, capacity, LINGER, run)
    }

    fn spawn(
        name: &str,
        capacity: usize,
        linger: Duration,
        run: impl Fn(Vec<T>) + Send + 'static,
    ) -> std::io::Result<Self> {
        let (items, waiting) = crossbeam_channel::bounded(capacity);
        let batcher = Self { items, waiting: waiting.clone(), busy_since: Arc::default() };
        let busy_since = batcher.busy_since.clone();
        std::thread::Builder::new().name(name.into()).spawn(move || {
            for first in &waiting {
                let batch: Vec<_> = std::iter::once(first).chain(waiting.try_iter()).take(LARGEST_BATCH).collect();
                let size = batch.len();
                *busy_since.lock() = Some(Instant::now());
                // The panic hook has logged it, and each dropped item answers for itself.
                let _ = catch_unwind(AssertUnwindSafe(|| run(batch)));
                *busy_since.lock() = None;
                if is_worth_lingering(size, waiting.len()) {
                    std::thread::sleep(linger);
                }
            }
        })?;
        Ok(batcher)
    }

    /// Gives the item back if the queue is full.
    pub fn offer(&self, item: T) -> Result<(), T> {
        self.items.try_send(item).map_err(TrySendError::into_inner)
    }

    /// Waits for room, for an item that must not be dropped.
    pub fn push(&self, item: T) {
        self.items.send(item).expect("the batcher holds a receiver");
    }

    /// Whether the current batch has run for longer than `patience`.
    pub fn is_stuck(&self, patience: Duration) -> bool {
        self.busy_since.lock().is_some_and(|since| since.elapsed() > patience)
    }

    /// Takes the items that wait behind a stuck batch.
    pub fn take_stuck(&self, patience: Duration) -> Vec<T> {
        if self.is_stuck(patience) { self.waiting.try_iter().take(self.waiting.len()).collect() } else { Vec::new() }
    }

    pub fn queued(&self) -> usize {
        self.waiting.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_arrives_during_a_batch_shares_the_next_or_is_taken_back() {
        let (report, batches) = crossbeam_channel::unbounded();
        let (release, gate) = crossbeam_channel::unbounded();
        let batcher = Batcher::start("test", 2, move |batch| {
            report.send(batch).unwrap();
            gate.recv().unwrap_or(())
        })
        .unwrap();
        batcher.push(1);
        assert_eq!(batches.recv().unwrap(), [1]);
        assert_eq!([2, 3, 4].map(|item| batcher.offer(item)), [Ok(()), Ok(()), Err(4)]);
        assert_eq!(batcher.take_stuck(Duration::from_secs(3600)), [0; 0]);
        release.send(()).unwrap();
        assert_eq!(batches.recv().unwrap(), [2, 3]);
        batcher.push(5);
        assert_eq!(batcher.take_stuck(Duration::ZERO), [5]);
    }
}
