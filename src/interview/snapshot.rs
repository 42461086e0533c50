//! A status on its way to a cache, another node or a client.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{AnswerState, Status};

/// Names an answer. The member is part of it, so nobody can reach another's status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AnswerKey {
    pub member: Uuid,
    pub interview: Uuid,
    pub n: i32,
}

/// A status, encoded once for all who read it. Of two for one answer, the higher `version` is the newer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub key: AnswerKey,
    pub version: i64,
    pub pending: bool,
    /// Empty if the interview was deleted.
    pub json: Arc<str>,
}

impl Snapshot {
    pub fn new(key: AnswerKey, version: i64, status: Option<&Status>) -> Self {
        let json = status.map(|status| serde_json::to_string(status).expect("a status has string keys"));
        let pending = status.is_some_and(|status| status.state == AnswerState::Pending);
        Self { key, version, pending, json: json.unwrap_or_default().into() }
    }

    pub fn is_deleted(&self) -> bool {
        self.json.is_empty()
    }

    /// Reads the line that `Display` writes.
    pub fn parse(line: &str) -> Option<Self> {
        let mut fields = line.splitn(6, ' ');
        let (version, pending) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
        let (member, interview) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
        let key = AnswerKey { member, interview, n: fields.next()?.parse().ok()? };
        Some(Self { key, version, pending, json: fields.next()?.into() })
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { key: AnswerKey { member, interview, n }, version, pending, json } = self;
        write!(f, "{version} {pending} {member} {interview} {n} {json}")
    }
}
