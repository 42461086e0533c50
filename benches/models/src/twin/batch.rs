//! A task that takes all the work waiting for it at once.

use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use viva::error::{Error, Result};
use viva::pool::{LARGEST_BATCH, LINGER, is_worth_lingering};

pub struct Batcher<T>(mpsc::Sender<T>);

/// Work whose caller waits for a result.
pub struct Item<In, Out> {
    pub input: In,
    pub sender: oneshot::Sender<Result<Out>>,
}

impl<In, Out> Item<In, Out> {
    pub fn reply(self, result: Result<Out>) {
        // The client may have left.
        let _ = self.sender.send(result);
    }
}

impl<T: Send + 'static> Batcher<T> {
    pub fn start<F: Future<Output = ()> + Send>(capacity: usize, run: impl Fn(Vec<T>) -> F + Send + 'static) -> Self {
        Self::spawn(capacity, false, run)
    }

    pub fn lingering<F: Future<Output = ()> + Send>(
        capacity: usize,
        run: impl Fn(Vec<T>) -> F + Send + 'static,
    ) -> Self {
        Self::spawn(capacity, true, run)
    }

    fn spawn<F: Future<Output = ()> + Send>(
        capacity: usize,
        lingers: bool,
        run: impl Fn(Vec<T>) -> F + Send + 'static,
    ) -> Self {
        let (items, mut waiting) = mpsc::channel(capacity);
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while let size @ 1.. = waiting.recv_many(&mut batch, LARGEST_BATCH).await {
                run(std::mem::take(&mut batch)).await;
                if lingers && is_worth_lingering(size, waiting.len()) {
                    // tokio's own timer would round this up to a millisecond or two.
                    let _ = tokio::task::spawn_blocking(|| std::thread::sleep(LINGER)).await;
                }
            }
        });
        Self(items)
    }

    /// Gives the item back if the queue is full.
    pub fn offer(&self, item: T) -> Result<(), T> {
        self.0.try_send(item).map_err(mpsc::error::TrySendError::into_inner)
    }

    /// Waits for room.
    pub async fn push(&self, item: T) {
        let _ = self.0.send(item).await;
    }

    pub fn push_after(&self, pause: Duration, item: T) {
        let later = Self(self.0.clone());
        tokio::spawn(async move {
            tokio::time::sleep(pause).await;
            later.push(item).await;
        });
    }
}

impl<In: Send + 'static, Out: Send + 'static> Batcher<Item<In, Out>> {
    /// Gives `full` at once if the queue is.
    pub async fn call(&self, input: In, full: Error) -> Result<Out> {
        let (sender, result) = oneshot::channel();
        self.offer(Item { input, sender }).or(Err(full))?;
        result.await.unwrap_or(Err(Error::Internal))
    }
}
