//! Sending a job's text to its member as it is written.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use super::workers::Workers;
use crate::llm::Audience;
use crate::store::jobs::{self, Lease};
use crate::text;

/// A job that fails is free, so this is as much as anyone can read for nothing.
pub const MOST_SHOWN_CHARS: usize = 2000;

pub struct Narrator<'a> {
    workers: &'a Workers,
    lease: Lease,
    let_go: Arc<AtomicBool>,
    /// Empty until Postgres has been asked.
    may_show: OnceLock<bool>,
}

impl<'a> Narrator<'a> {
    pub(super) fn new(workers: &'a Workers, lease: Lease, let_go: Arc<AtomicBool>) -> Self {
        Self { workers, lease, let_go, may_show: OnceLock::new() }
    }

    /// Sends what is left of the `whole` text, ahead of the status that will have it.
    pub fn conclude(&self, whole: &str) {
        if self.may_show.get() == Some(&true) || self.ask(true) {
            self.workers.holdings.statuses.tell_now(self.lease, whole);
        }
    }

    /// Without Postgres nothing is shown, since the member could then delete it and pay nothing.
    fn ask(&self, is_whole: bool) -> bool {
        matches!(self.workers.db.first(jobs::show(self.lease, is_whole)), Ok(Some(true)))
    }
}

impl Audience for Narrator<'_> {
    fn show(&self, text: &str) {
        if *self.may_show.get_or_init(|| self.ask(false)) {
            self.workers.holdings.statuses.tell_soon(self.lease, text::prefix(text, MOST_SHOWN_CHARS));
        }
    }

    fn departure(&self) -> Arc<AtomicBool> {
        self.let_go.clone()
    }
}

impl Drop for Narrator<'_> {
    fn drop(&mut self) {
        self.workers.holdings.statuses.forget_text(self.lease);
    }
}
