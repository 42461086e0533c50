//! Telling and reading statuses: memory, then Redis, then Postgres.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};
use uuid::Uuid;
use viva::cache::{Piece, Snapshot, commands};
use viva::error::{Error, Result};
use viva::practice::KINDS;
use viva::statuses::{READ_QUEUE, SWEEP, Texts, Watchers, not_found};
use viva::store::JobKey;
use viva::store::jobs::Lease;
use viva::store::statuses::{self, Interest};

use super::batch::{Batcher, Item};
use super::stores::{Cache, Db};

pub struct Statuses {
    pub db: Db,
    pub cache: Cache,
    /// The lease and the pending status of each job that this node holds.
    pub leased: Mutex<HashMap<JobKey, (Lease, Snapshot)>>,
    watchers: Mutex<HashMap<Uuid, Vec<mpsc::UnboundedSender<Snapshot>>>>,
    reads: Batcher<Item<JobKey, Snapshot>>,
    pub streams: Watchers,
    pub texts: Texts,
    /// Those that no client follows on this node.
    pub pieces: Batcher<Piece>,
    pub node: Uuid,
}

/// The statuses of one interview, as they are told.
struct Watch {
    news: mpsc::UnboundedReceiver<Snapshot>,
    statuses: Arc<Statuses>,
    interview: Uuid,
}

impl Statuses {
    pub fn start(db: Db, cache: Cache, node: Uuid) -> Arc<Self> {
        let statuses = Arc::new_cyclic(|statuses: &std::sync::Weak<Self>| {
            let get = |statuses: std::sync::Weak<Self>| move || statuses.upgrade().expect("it outlives its batches");
            let (reading, publishing) = (get(statuses.clone()), get(statuses.clone()));
            let reads = Batcher::start(READ_QUEUE, move |batch| reading().read(batch));
            let pieces = Batcher::lingering(READ_QUEUE, move |batch| {
                let statuses = publishing();
                async move { statuses.publish(&batch).await }
            });
            let (leased, watchers, streams, texts) = Default::default();
            Self { db, cache, leased, watchers, reads, streams, texts, pieces, node }
        });
        tokio::spawn(statuses.clone().listen());
        statuses.tend_streams();
        statuses
    }

    pub async fn announce(&self, snapshots: &[Snapshot]) {
        if !snapshots.is_empty() {
            self.settle(snapshots);
            self.cache.invoke::<()>(commands::tell(snapshots, Some(self.node))).await;
            self.deliver(snapshots);
        }
    }

    fn watch(self: &Arc<Self>, interview: Uuid) -> Watch {
        let (sender, news) = mpsc::unbounded_channel();
        self.watchers.lock().entry(interview).or_default().push(sender);
        Watch { news, statuses: self.clone(), interview }
    }

    pub async fn status(self: &Arc<Self>, key: JobKey, wait: Duration) -> Result<Snapshot> {
        if wait.is_zero() {
            return self.current(key).await;
        }
        let (mut watch, deadline) = (self.watch(key.subject), Instant::now() + wait);
        let mut latest = self.current(key).await?;
        while latest.pending && Instant::now() < deadline {
            match timeout_at(deadline.min(Instant::now() + SWEEP), watch.news.recv()).await {
                Ok(Some(told)) if told.key == key && told.version > latest.version => latest = told,
                Ok(_) => {}
                Err(_) => latest = self.current(key).await?,
            }
        }
        Ok(latest)
    }

    pub async fn stored(&self, interests: &[Interest]) -> Result<Vec<(usize, Snapshot)>> {
        let found = self.db.all(statuses::find(&KINDS, interests)).await?;
        Ok(found.iter().map(|status| (status.index, Snapshot::found(status, interests, &KINDS))).collect())
    }

    async fn current(&self, key: JobKey) -> Result<Snapshot> {
        let held = self.leased.lock().get(&key).map(|(_, pending)| pending.clone());
        match held {
            Some(pending) => Ok(pending),
            None => self.reads.call(key, Error::TooManyReads).await,
        }
    }

    async fn read(self: Arc<Self>, batch: Vec<Item<JobKey, Snapshot>>) {
        let keys: Vec<_> = batch.iter().map(|item| item.input).collect();
        let lines = self.cache.query::<Vec<Option<String>>>(commands::read(&keys)).await;
        let mut misses = Vec::new();
        for (item, line) in batch.into_iter().zip(lines.unwrap_or_else(|| vec![None; keys.len()])) {
            match line.as_deref().and_then(|line| Snapshot::parse(line, &KINDS)) {
                Some(snapshot) => item.reply(Ok(snapshot)),
                None => misses.push(item),
            }
        }
        self.read_from_postgres(misses).await;
    }

    pub async fn read_from_postgres(&self, items: Vec<Item<JobKey, Snapshot>>) {
        if items.is_empty() {
            return;
        }
        let mut results = items.iter().map(|item| Err(not_found(item.input))).collect::<Vec<_>>();
        match self.stored(&items.iter().map(|item| item.input.into()).collect::<Vec<_>>()).await {
            Ok(found) => found
                .into_iter()
                .filter(|(_, snapshot)| !snapshot.is_deleted())
                .for_each(|(index, snapshot)| results[index] = Ok(snapshot)),
            Err(error) => results.fill(Err(error)),
        }
        self.cache.invoke::<()>(commands::tell(&results.iter().flatten().cloned().collect::<Vec<_>>(), None)).await;
        items.into_iter().zip(results).for_each(|(item, result)| item.reply(result));
    }

    async fn listen(self: Arc<Self>) {
        loop {
            if let Ok(mut subscription) = self.cache.client.get_async_pubsub().await
                && subscription.subscribe(commands::CHANNEL).await.is_ok()
            {
                let mut messages = subscription.into_on_message();
                while let Some(message) = messages.next().await {
                    let (snapshots, pieces) = commands::heard(message.get_payload_bytes(), self.node, &KINDS);
                    self.settle(&snapshots);
                    self.deliver(&snapshots);
                    self.streams.relay(pieces);
                }
            }
            tokio::time::sleep(viva::jobs::TICK).await;
        }
    }

    fn settle(&self, snapshots: &[Snapshot]) {
        let mut held = self.leased.lock();
        for snapshot in snapshots {
            if held.get(&snapshot.key).is_some_and(|(_, pending)| pending.version < snapshot.version) {
                held.remove(&snapshot.key);
            }
        }
    }

    fn deliver(&self, snapshots: &[Snapshot]) {
        self.streams.deliver(snapshots);
        let mut watchers = self.watchers.lock();
        for snapshot in snapshots {
            if let Some(senders) = watchers.get_mut(&snapshot.key.subject) {
                senders.retain(|sender| sender.send(snapshot.clone()).is_ok());
            }
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.news.close();
        let mut watchers = self.statuses.watchers.lock();
        if let Some(senders) = watchers.get_mut(&self.interview) {
            senders.retain(|sender| !sender.is_closed());
            if senders.is_empty() {
                watchers.remove(&self.interview);
            }
        }
    }
}
