//! What the threads that follow one channel share, from one connection to the next.

use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::account::Account;
use crate::chat::Settings;
use crate::chat::event::{self, Event, Gap, Reply};
use crate::chat::source::Source;
use crate::chat::stop::Stop;

/// Where an IO thread hands over. No method may wait.
pub trait Listener: Send + Sync {
    fn accept(&self, event: Event);
    /// A line that the bot may send now. The caller sends it at once, and tells `replied`.
    fn next_reply(&self) -> Option<Reply>;
    fn replied(&self, reply: Reply, sent: bool);
    /// While the bot cannot write here, no call is spent on an answer.
    fn mute_bot(&self, muted: bool);
}

pub struct Follower {
    pub source: Source,
    pub settings: Arc<Settings>,
    pub stop: Stop,
    /// The bot's, if it speaks on this platform.
    pub account: Option<Arc<Account>>,
    pub listener: Arc<dyn Listener>,
    /// Since when, and why, the chat is not being read.
    outage: Mutex<Option<(Timestamp, String)>>,
    complaint: Mutex<String>,
}

impl Follower {
    pub fn new(
        source: Source,
        settings: Arc<Settings>,
        stop: Stop,
        account: Option<Arc<Account>>,
        listener: Arc<dyn Listener>,
    ) -> Self {
        Self { source, settings, stop, account, listener, outage: Mutex::default(), complaint: Mutex::default() }
    }

    /// Warns once for each cause, so a channel that is offline all night does not fill the screen.
    pub fn complain(&self, error: &anyhow::Error) {
        let cause = format!("{error:#}");
        let is_new = std::mem::replace(&mut *self.complaint.lock(), cause.clone()) != cause;
        log::log!(if is_new { log::Level::Warn } else { log::Level::Debug }, "{}: {cause}; still trying", self.source);
    }

    pub fn begin_gap(&self, since: Timestamp, reason: &str) {
        self.outage.lock().get_or_insert_with(|| (since, reason.into()));
    }

    pub fn end_gap(&self) {
        self.complaint.lock().clear();
        let outage = self.outage.lock().take();
        if let Some((start, reason)) = outage {
            self.listener.accept(Event::Gap(Gap { start, end: event::now(), reason }));
        }
    }
}
