//! A line that is kept, and what ties its words to their writer.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use foldhash::fast::RandomState;
use foldhash::quality::FixedState;
use jiff::Timestamp;
use serde::Serialize;

use super::event::{Deletion, Line};
use crate::text;

const USER_CHARS: usize = 40;
const TEXT_CHARS: usize = 500;

/// Every line passes through several of these, so they use a quicker hash than the standard one.
pub type Map<K, V> = HashMap<K, V, RandomState>;
pub type Set<T> = HashSet<T, RandomState>;

/// A line that outlives its frame.
#[derive(Clone, Debug, Serialize)]
pub struct Quote {
    pub at: Timestamp,
    pub user: Option<Arc<str>>,
    pub text: Arc<str>,
    /// Their names, with spaces between.
    #[serde(skip)]
    pub emotes: Option<Arc<str>>,
    #[serde(skip)]
    pub origin: Origin,
}

/// As much of a line as it takes to tell whether a moderator has hidden it.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub id: u64,
    pub author: u64,
    pub millis: i64,
}

pub fn fingerprint(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

impl Quote {
    pub fn new(line: &Line) -> Self {
        let cut = |text: &str, limit| Arc::from(if text.len() <= limit { text } else { text::prefix(text, limit) });
        let millis = line.at.as_millisecond();
        let is_anonymous = line.user.is_none() && matches!(line.author(), "" | "anonymous");
        // Anonymous donors are many people, not one.
        let author =
            if is_anonymous { fingerprint((&line.id, millis, &line.text)) } else { fingerprint(line.author()) };
        Self {
            at: line.at,
            user: line.user.as_deref().map(|user| cut(user, USER_CHARS)),
            text: cut(&line.text, TEXT_CHARS),
            emotes: (!line.emotes.is_empty()).then(|| cut(&line.emotes.join(" "), TEXT_CHARS)),
            origin: Origin { id: fingerprint(&*line.id), author, millis },
        }
    }

    pub fn name(&self) -> &str {
        self.user.as_deref().unwrap_or("anonymous")
    }
}

impl Origin {
    pub fn is_named_by(&self, deletion: &Deletion) -> bool {
        match (deletion.id.as_deref(), deletion.user_id.as_deref()) {
            (Some(id), _) => self.id == fingerprint(id),
            (None, Some(author)) => self.author == fingerprint(author),
            (None, None) => true,
        }
    }
}
