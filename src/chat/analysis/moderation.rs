//! What the moderators have hidden. A deletion is only noted, and whatever leaves the analysis is checked against it.

use crate::chat::event::Deletion;
use crate::chat::quote::{Map, Origin, Set, fingerprint};

/// After so many deletions, all that is kept is checked, and those before the last check are forgotten.
const BATCH: usize = 50_000;
/// Clearing the chat clears a screen. It says nothing against the highlights before that.
const CLEARED_MILLIS: i64 = 60_000;

#[derive(Default)]
pub struct Moderation {
    recent: Batch,
    older: Batch,
}

#[derive(Default)]
struct Batch {
    lines: Set<u64>,
    /// Each viewer, and until when their lines are hidden. After a time-out they may speak again.
    authors: Map<u64, i64>,
    clearings: std::collections::BTreeSet<i64>,
}

impl Moderation {
    /// `latest` is the time of the last line, since not every deletion has a time of its own.
    pub fn note(&mut self, deletion: &Deletion, latest: i64) {
        match (deletion.id.as_deref(), deletion.user_id.as_deref()) {
            (Some(""), _) => {}
            (Some(id), _) => drop(self.recent.lines.insert(fingerprint(id))),
            (None, Some(author)) => {
                let until = self.recent.authors.entry(fingerprint(author)).or_insert(latest);
                *until = latest.max(*until).max(deletion.at.as_millisecond());
            }
            (None, None) => drop(self.recent.clearings.insert(latest)),
        }
    }

    pub fn hides(&self, origin: &Origin) -> bool {
        self.recent.hides(origin) || self.older.hides(origin)
    }

    pub fn is_full(&self) -> bool {
        self.recent.lines.len() + self.recent.authors.len() + self.recent.clearings.len() >= BATCH
    }

    pub fn forget_the_older(&mut self) {
        self.older = std::mem::take(&mut self.recent);
    }
}

impl Batch {
    fn hides(&self, &Origin { id, author, millis }: &Origin) -> bool {
        self.lines.contains(&id)
            || self.authors.get(&author).is_some_and(|&until| millis <= until)
            || (!self.clearings.is_empty() && self.clearings.range(millis..=millis + CLEARED_MILLIS).next().is_some())
    }
}
