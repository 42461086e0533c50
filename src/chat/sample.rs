//! A fair sample of lines, of bounded size, from which a moderator can still remove one.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::event::{Deletion, Line};
use crate::text;

const USER_CHARS: usize = 40;
const TEXT_CHARS: usize = 500;

/// A line that outlives its frame.
#[derive(Clone, Debug, Serialize)]
pub struct Quote {
    pub at: Timestamp,
    pub user: Option<Arc<str>>,
    pub text: Arc<str>,
    #[serde(skip)]
    id: u64,
    #[serde(skip)]
    author: u64,
}

/// The lines that a deletion names.
#[derive(Clone, Copy)]
pub enum Hidden {
    Line(u64),
    Author(u64),
    Since(Timestamp),
}

#[derive(Clone)]
pub struct Sample {
    quotes: Vec<Quote>,
    room: usize,
    offered: usize,
    random: fastrand::Rng,
}

pub fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

impl Quote {
    pub fn new(line: &Line) -> Self {
        Self {
            at: line.at,
            user: line.user.as_deref().map(|user| text::prefix(user, USER_CHARS).into()),
            text: text::prefix(&line.text, TEXT_CHARS).into(),
            id: fingerprint(&*line.id),
            author: fingerprint(line.author()),
        }
    }

    pub fn name(&self) -> &str {
        self.user.as_deref().unwrap_or("anonymous")
    }
}

impl Hidden {
    pub fn new(deletion: &Deletion) -> Self {
        match (deletion.id.as_deref(), deletion.user_id.as_deref()) {
            (Some(id), _) => Self::Line(fingerprint(id)),
            (None, Some(author)) => Self::Author(fingerprint(author)),
            (None, None) => Self::Since(Timestamp::MIN),
        }
    }

    pub fn covers(self, quote: &Quote) -> bool {
        match self {
            Self::Line(id) => quote.id == id,
            Self::Author(author) => quote.author == author,
            Self::Since(time) => quote.at >= time,
        }
    }
}

impl Sample {
    /// The seed is fixed, so a replay gives the same result every time.
    pub fn new(room: usize) -> Self {
        Self { quotes: Vec::new(), room, offered: 0, random: fastrand::Rng::with_seed(1) }
    }

    /// Reservoir sampling: most lines of a flood are never copied.
    pub fn offer(&mut self, quote: impl FnOnce() -> Quote) {
        self.offered += 1;
        if self.quotes.len() < self.room {
            self.quotes.push(quote());
        } else if let Some(slot) = self.quotes.get_mut(self.random.usize(..self.offered)) {
            *slot = quote();
        }
    }

    pub fn hide(&mut self, hidden: Hidden) {
        let before = self.quotes.len();
        self.quotes.retain(|quote| !hidden.covers(quote));
        self.offered -= before - self.quotes.len();
    }

    /// How many lines there were to choose from.
    pub fn offered(&self) -> usize {
        self.offered
    }

    /// In order of time.
    pub fn quotes(&self) -> Vec<Quote> {
        let mut quotes = self.quotes.clone();
        quotes.sort_by_key(|quote| quote.at);
        quotes
    }
}

/// At most `most` items, evenly spread.
pub fn spread<T: Clone>(items: &[T], most: usize) -> Vec<T> {
    let count = most.min(items.len());
    (0..count).map(|n| items[n * items.len() / count].clone()).collect()
}
