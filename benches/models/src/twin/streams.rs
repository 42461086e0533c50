//! Event streams, and the text that jobs write to them. The rules of what a client is sent are viva's own.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Instant;

use axum::body::{Body, Bytes};
use tokio::sync::{OnceCell, mpsc};
use viva::api;
use viva::cache::{Piece, Snapshot, commands};
use viva::jobs::{MOST_SHOWN_CHARS, TICK};
use viva::secret::Digest;
use viva::statuses::{REPEAT, SWEEP, Sink, Stream, Watch};
use viva::store::jobs::{self, Lease};
use viva::store::statuses::Interest;
use viva::store::{JobKey, accounts};
use viva::text;

use super::statuses::Statuses;
use crate::model::Audience;

/// A client that is this many events behind is cut off.
const BACKLOG: usize = 1024;

impl Statuses {
    pub async fn follow(&self, interest: Interest, token: Digest) -> Body {
        let (sender, mut events) = mpsc::channel(BACKLOG);
        let client = Client(sender);
        client.send("retry: 1000\n\n".into());
        let stream = Stream::new(interest, Box::new(client));
        self.catch_up(&[self.streams.add(interest.member, interest.subject, token, stream).1]).await;
        self.streams.relay(Vec::from_iter(self.texts.latest(interest.member)));
        Body::from_stream(futures_util::stream::poll_fn(move |task| {
            events.poll_recv(task).map(|event| event.map(Ok::<_, Infallible>))
        }))
    }

    /// Starts what viva does on timers: heartbeats, repeats of each text, and sweeps in batches.
    pub fn tend_streams(self: &Arc<Self>) {
        let (ticking, repeating, sweeping) = (self.clone(), self.clone(), self.clone());
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(TICK).await;
                ticking.streams.tick(Instant::now() + TICK);
            }
        });
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(REPEAT).await;
                for pieces in repeating.texts.all().chunks(viva::pool::LARGEST_BATCH) {
                    repeating.publish(pieces).await;
                }
            }
        });
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(SWEEP).await;
                for watches in sweeping.streams.all().chunks(500) {
                    let ended =
                        sweeping.db.all(accounts::ended(watches.iter().map(|watch| watch.token).collect())).await;
                    ended.into_iter().flatten().for_each(|index| watches[index].watcher.lock().revoke());
                    sweeping.catch_up(watches).await;
                }
            }
        });
    }

    pub async fn publish(&self, pieces: &[Piece]) {
        self.cache.query::<()>(commands::relay(pieces, self.node)).await;
    }

    async fn catch_up(&self, watches: &[Watch]) {
        let open = watches.iter().filter_map(|watch| Some((&watch.watcher, watch.watcher.lock().interest()?)));
        let (watchers, interests): (Vec<_>, Vec<_>) = open.unzip();
        for (index, snapshot) in self.stored(&interests).await.unwrap_or_default() {
            watchers[index].lock().confirm(&snapshot);
        }
    }
}

struct Client(mpsc::Sender<Bytes>);

impl Client {
    fn send(&self, event: String) -> bool {
        self.0.try_send(event.into()).is_ok()
    }
}

impl Sink for Client {
    fn status(&self, snapshot: &Snapshot) -> bool {
        self.send(api::event(snapshot))
    }

    fn text(&self, key: JobKey, text: &str, restart: bool) -> bool {
        self.send(api::text_event(key, text, restart))
    }

    fn heartbeat(&self) -> bool {
        self.send(":\n\n".into())
    }
}

pub struct Narrator<'a> {
    statuses: &'a Statuses,
    lease: Lease,
    may_show: OnceCell<bool>,
}

impl<'a> Narrator<'a> {
    pub fn new(statuses: &'a Statuses, lease: Lease) -> Self {
        Self { statuses, lease, may_show: OnceCell::new() }
    }

    async fn tell(&self, text: &str, is_whole: bool) {
        let ask = async || matches!(self.statuses.db.first(jobs::show(self.lease, is_whole)).await, Ok(Some(true)));
        if *self.may_show.get_or_init(ask).await {
            let unheard = self.statuses.streams.relay(Vec::from_iter(self.statuses.texts.update(self.lease, text)));
            unheard.into_iter().for_each(|piece| drop(self.statuses.pieces.offer(piece)));
        }
    }
}

impl Audience for Narrator<'_> {
    async fn show(&self, text: &str) -> bool {
        self.tell(text::prefix(text, MOST_SHOWN_CHARS), false).await;
        self.statuses.leased.lock().contains_key(&self.lease.key)
    }

    async fn conclude(&self, whole: &str) {
        self.tell(whole, true).await;
        self.statuses.publish(self.statuses.texts.latest(self.lease.key.member).as_slice()).await;
    }
}

impl Drop for Narrator<'_> {
    fn drop(&mut self) {
        self.statuses.texts.remove(self.lease);
    }
}
