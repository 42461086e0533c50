//! The text so far of this node's jobs. A worker only leaves it here, so no client or Redis can slow its call.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use uuid::Uuid;

use crate::cache::Piece;
use crate::store::jobs::Lease;

/// Between two pieces of one job.
const GAP: Duration = Duration::from_millis(50);
/// A text that has not changed is sent again, for a client that has just come to another node.
const REPEAT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Relay {
    /// By member, each of whom has one job.
    texts: Mutex<HashMap<Uuid, Text>>,
    changed: Condvar,
}

struct Text {
    piece: Piece,
    sent: Option<Instant>,
    is_new: bool,
}

impl Relay {
    pub fn update(&self, lease: Lease, text: &str) -> Piece {
        let mut texts = self.texts.lock();
        let before = texts.get(&lease.key.member).filter(|before| before.piece.lease == lease);
        if let Some(same) = before.filter(|before| *before.piece.text == *text) {
            return same.piece.clone();
        }
        let (serial, sent) = before.map_or((0, None), |before| (before.piece.serial + 1, before.sent));
        if before.is_none_or(|before| !before.is_new) {
            self.changed.notify_one();
        }
        let piece = Piece { lease, serial, text: text.into() };
        texts.insert(lease.key.member, Text { piece: piece.clone(), sent, is_new: true });
        piece
    }

    pub fn remove(&self, lease: Lease) {
        let mut texts = self.texts.lock();
        if texts.get(&lease.key.member).is_some_and(|text| text.piece.lease == lease) {
            texts.remove(&lease.key.member);
        }
    }

    pub fn latest(&self, member: Uuid) -> Option<Piece> {
        self.texts.lock().get(&member).map(|text| text.piece.clone())
    }

    /// Waits a second at most.
    pub fn take_due(&self) -> Vec<Piece> {
        let (mut texts, now) = (self.texts.lock(), Instant::now());
        let due = |text: &Text| text.sent.map_or(now, |sent| sent + if text.is_new { GAP } else { REPEAT });
        let first = texts.values().map(due).min().unwrap_or(now + REPEAT);
        if first > now {
            self.changed.wait_until(&mut texts, first);
        }
        let now = Instant::now();
        let taken = texts.values_mut().filter(|text| due(text) <= now).map(|text| {
            (text.sent, text.is_new) = (Some(now), false);
            text.piece.clone()
        });
        taken.collect()
    }
}
