//! The text so far of this node's jobs.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use uuid::Uuid;

use crate::cache::Piece;
use crate::store::jobs::Lease;

/// How often every text is told to every node, for a client that has just come to another, or has a stream on both.
pub const REPEAT: Duration = Duration::from_secs(1);

/// By member, each of whom has one job.
#[derive(Default)]
pub struct Texts(Mutex<HashMap<Uuid, Piece>>);

impl Texts {
    /// `None` if the text is as it was.
    pub fn update(&self, lease: Lease, text: &str) -> Option<Piece> {
        let mut texts = self.0.lock();
        let serial = match texts.get(&lease.key.member).filter(|before| before.lease == lease) {
            Some(same) if *same.text == text => return None,
            before => before.map_or(0, |before| before.serial + 1),
        };
        // Few sizes, because glibc keeps freed blocks of every small size for each thread.
        let mut copy = String::with_capacity(text.len().next_power_of_two().max(256));
        copy.push_str(text);
        let piece = Piece { lease, serial, text: copy.into() };
        texts.insert(lease.key.member, piece.clone());
        Some(piece)
    }

    pub fn remove(&self, lease: Lease) {
        let mut texts = self.0.lock();
        if texts.get(&lease.key.member).is_some_and(|piece| piece.lease == lease) {
            texts.remove(&lease.key.member);
        }
    }

    pub fn latest(&self, member: Uuid) -> Option<Piece> {
        self.0.lock().get(&member).cloned()
    }

    pub fn all(&self) -> Vec<Piece> {
        self.0.lock().values().cloned().collect()
    }
}
