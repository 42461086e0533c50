//! A task that takes all the work waiting for it at once.

use tokio::sync::{mpsc, oneshot};
use viva::error::{Error, Result};
use viva::pool::LARGEST_BATCH;

pub struct Batcher<In, Out>(mpsc::Sender<Item<In, Out>>);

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

impl<In: Send + 'static, Out: Send + 'static> Batcher<In, Out> {
    pub fn start<F: Future<Output = ()> + Send>(
        capacity: usize,
        run: impl Fn(Vec<Item<In, Out>>) -> F + Send + 'static,
    ) -> Self {
        let (items, mut waiting) = mpsc::channel(capacity);
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while waiting.recv_many(&mut batch, LARGEST_BATCH).await > 0 {
                run(std::mem::take(&mut batch)).await;
            }
        });
        Self(items)
    }

    /// Gives `full` at once if the queue is.
    pub async fn call(&self, input: In, full: Error) -> Result<Out> {
        let (sender, result) = oneshot::channel();
        self.0.try_send(Item { input, sender }).map_err(|_| full)?;
        result.await.unwrap_or(Err(Error::Internal))
    }

    /// Waits for room, and not for the result.
    pub async fn push(&self, input: In) {
        let _ = self.0.send(Item { input, sender: oneshot::channel().0 }).await;
    }
}
