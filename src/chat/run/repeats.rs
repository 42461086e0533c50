//! A server sends recent lines again after a reconnect.

use crate::chat::event::Line;
use crate::chat::quote::{Set, fingerprint};

/// A repeat is known for at least this many lines.
const REMEMBERED_LINES: usize = 28_000;

#[derive(Default)]
pub struct Repeats {
    recent: Set<u64>,
    older: Set<u64>,
}

impl Repeats {
    pub fn has_seen(&mut self, line: &Line) -> bool {
        if line.id.is_empty() {
            return false;
        }
        if self.recent.len() == REMEMBERED_LINES {
            std::mem::swap(&mut self.recent, &mut self.older);
            self.recent.clear();
        }
        // CHZZK's ids are made of a user and a time, which two anonymous donors can share.
        let key = fingerprint((&line.id, &line.text));
        self.older.contains(&key) || !self.recent.insert(key)
    }
}
