//! Choosing among lines: fairly, or those that stand for the rest.

use std::cmp::Reverse;

use super::moderation::Moderation;
use crate::chat::quote::{Quote, Set};
use crate::chat::spelling::gist;

/// A fair sample of bounded size, from which a moderator can still remove a line.
#[derive(Clone)]
pub struct Sample {
    pub quotes: Vec<Quote>,
    room: usize,
    /// How many lines there were to choose from.
    pub offered: usize,
    random: fastrand::Rng,
}

impl Sample {
    /// The seed is fixed, so a replay gives the same result every time.
    pub fn new(room: usize) -> Self {
        Self { quotes: Vec::new(), room, offered: 0, random: fastrand::Rng::with_seed(1) }
    }

    /// Reservoir sampling.
    pub fn offer(&mut self, quote: impl FnOnce() -> Quote) {
        self.offered += 1;
        if self.quotes.len() < self.room {
            self.quotes.push(quote());
        } else if let Some(slot) = self.quotes.get_mut(self.random.usize(..self.offered)) {
            *slot = quote();
        }
    }

    pub fn hide(&mut self, moderation: &Moderation) {
        self.offered -= self.quotes.extract_if(.., |quote| moderation.hides(&quote.origin)).count();
    }

    /// Leaves at most `most` lines, from all through the time and in its order.
    pub fn thin(&mut self, most: usize) {
        if most > 0 {
            self.quotes.sort_by_key(|quote| quote.at);
        }
        self.quotes = spread(&self.quotes, most);
    }
}

/// At most `most` items, evenly spread.
pub fn spread<T: Clone>(items: &[T], most: usize) -> Vec<T> {
    let count = most.min(items.len());
    (0..count).map(|n| items[n * items.len() / count].clone()).collect()
}

/// What the most viewers said, then others from all through the time. No line comes twice, however it is stretched
/// or repeated, and no viewer does.
pub fn typical<'a>(quotes: impl Iterator<Item = &'a Quote>, most: usize) -> Vec<Quote> {
    let mut said: Vec<_> = quotes.filter(|it| !it.text.trim().is_empty()).map(|it| (gist(&it.text), it)).collect();
    said.sort_by_key(|&(gist, quote)| (gist, quote.text.len()));
    let viewers = |alike: &[(u64, &Quote)]| alike.iter().map(|it| it.1.origin.author).collect::<Set<_>>().len();
    let mut groups: Vec<_> = said.chunk_by(|a, b| a.0 == b.0).map(|alike| (viewers(alike), alike)).collect();
    groups.sort_by_key(|&(viewers, alike)| (Reverse(viewers), alike[0].1.at));
    let (mut authors, mut shown, mut others) = (Set::default(), Vec::new(), Vec::new());
    for (viewers, alike) in groups {
        if let Some(&(_, quote)) = alike.iter().find(|it| authors.insert(it.1.origin.author)) {
            if viewers > 1 { &mut shown } else { &mut others }.push(quote);
        }
    }
    shown.truncate(most);
    shown.extend(spread(&others, most - shown.len()));
    shown.into_iter().cloned().collect()
}

/// The lower of the middle two, if there are two; 0 of nothing.
pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.len().checked_sub(1).map_or(0.0, |last| *values.select_nth_unstable_by(last / 2, f64::total_cmp).1)
}
