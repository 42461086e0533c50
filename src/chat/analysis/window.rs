//! The counts of one window of chat.

use jiff::Timestamp;
use serde::Serialize;

use super::sample::{Sample, typical};
use super::signs;
use super::words::Words;
use crate::chat::event::{Kind, Line};
use crate::chat::quote::{Quote, Set};

const MOST_CHATTERS: usize = 100_000;
/// Past this many lines, the terms and questions come from a sample.
const MOST_LINES: usize = 10_000;
const QUESTIONS: usize = 5;

pub struct Window {
    start: Timestamp,
    pub tally: Tally,
    pub lines: Sample,
    chatters: Set<u64>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub messages: u64,
    pub laughs: u64,
    pub donations: u64,
    pub subscriptions: u64,
}

#[derive(Clone, Serialize)]
pub struct Counts {
    pub start: Timestamp,
    pub end: Timestamp,
    #[serde(flatten)]
    pub tally: Tally,
    pub per_second: f64,
    pub chatters: usize,
    #[serde(flatten)]
    pub words: Words,
    /// Lines that look like questions, for when no model finds them.
    #[serde(skip)]
    pub questions: Vec<Quote>,
}

impl Window {
    pub fn new(start: Timestamp) -> Self {
        Self { start, tally: Tally::default(), lines: Sample::new(MOST_LINES), chatters: Set::default() }
    }

    pub fn add(&mut self, quote: Quote, tally: Tally) {
        self.tally += tally;
        if self.chatters.len() < MOST_CHATTERS {
            self.chatters.insert(quote.origin.author);
        }
        self.lines.offer(|| quote);
    }

    /// Also gives at most `for_the_model` lines. The words are counted only now, off the thread that reads the chat.
    pub fn close(mut self, end: Timestamp, for_the_model: usize) -> (Counts, Sample) {
        let seconds = end.duration_since(self.start).as_secs_f64().max(0.05);
        let asks = |quote: &&Quote| signs::is_question(&quote.text) && !signs::is_bot_talk(quote);
        let counts = Counts {
            start: self.start,
            end,
            tally: self.tally,
            per_second: rounded(self.tally.messages as f64 / seconds),
            chatters: self.chatters.len(),
            words: Words::count(&self.lines.quotes),
            questions: typical(self.lines.quotes.iter().filter(asks), QUESTIONS),
        };
        self.lines.thin(for_the_model);
        (counts, self.lines)
    }
}

impl Tally {
    pub fn of(line: &Line) -> Self {
        Self {
            messages: 1,
            laughs: signs::laughs(&line.text).into(),
            donations: (line.kind == Kind::Donation).into(),
            subscriptions: (line.kind == Kind::Subscription).into(),
        }
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.messages += other.messages;
        self.laughs += other.laughs;
        self.donations += other.donations;
        self.subscriptions += other.subscriptions;
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        let mut total = Self::default();
        tallies.for_each(|tally| total += tally);
        total
    }
}

pub fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}
