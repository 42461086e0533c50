//! The text that a job has written so far, on its way to another node or a client.

use std::sync::Arc;

use serde_json::json;

use crate::store::jobs::Lease;
use crate::store::{JobKey, Kinds};

/// It has all of the text, so that one which is lost costs nothing but time.
#[derive(Clone, Debug)]
pub struct Piece {
    pub lease: Lease,
    /// Counts the pieces of one lease.
    pub serial: u32,
    pub text: Arc<String>,
}

impl Piece {
    pub fn is_newer_than(&self, other: &Self) -> bool {
        let age = |piece: &Self| (piece.lease.version, piece.lease.attempt, piece.serial);
        age(self) > age(other)
    }

    pub fn line(&self) -> String {
        let Lease { key: JobKey { kind, member, subject, n }, version, attempt } = self.lease;
        json!([kind.name, member, subject, n, version, attempt, self.serial, self.text]).to_string()
    }

    pub fn parse(line: &str, kinds: &Kinds) -> Option<Self> {
        let line = Some(line).filter(|line| line.starts_with('['))?;
        let (kind, member, subject, n, version, attempt, serial, text) = serde_json::from_str(line).ok()?;
        let key = JobKey { kind: kinds.named(kind)?, member, subject, n };
        Some(Self { lease: Lease { key, version, attempt }, serial, text })
    }
}
