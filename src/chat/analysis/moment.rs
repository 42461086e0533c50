//! A peak as a clip: where it starts and ends, what caused it, and what was said.

use serde::Serialize;

use super::crowd::{Level, SPAN, STEP_MILLIS};
use super::peak::Peak;
use super::sample::spread;
use super::signs;
use super::window::Tally;
use crate::chat::quote::{Map, Quote};

/// Viewers see the stream late, and then have to type.
const LEAD_MILLIS: i64 = 30_000;
const TAIL_MILLIS: i64 = 10_000;
/// The clips' mean length is at most this, so that twenty fill no more than 25 minutes.
const MEAN_MILLIS: i64 = 75_000;
const QUOTES: usize = 100;
/// Viewers react in their own words and briefly. A giveaway has most of them type one keyword, for this many steps.
const GIVEAWAY_STEPS: usize = 9;
const GIVEAWAY_SHARE: f64 = 0.6;
const GIVEAWAY_DISCOUNT: f64 = 0.1;

/// Five seconds of chat that can no longer change.
#[derive(Clone, Default)]
pub struct Step {
    pub start: i64,
    pub tally: Tally,
    pub people: usize,
    pub quotes: Vec<Quote>,
}

/// Times are in Unix milliseconds.
#[derive(Clone)]
pub struct Moment {
    pub start: i64,
    pub end: i64,
    /// The end of its busiest half minute.
    pub top: i64,
    pub score: f64,
    pub times_usual: f64,
    pub people: usize,
    pub cause: Cause,
    pub quotes: Vec<Quote>,
    pub is_printed: bool,
    tallies: Vec<(i64, Tally)>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    Chat,
    Laughter,
    Donations,
    Subscriptions,
    Giveaway,
    Search,
}

impl Moment {
    pub fn new(peak: &Peak, steps: &[Step], level: Level, not_before: i64, is_search: bool) -> Self {
        let start = (steps[peak.first].start - LEAD_MILLIS).max(not_before);
        let end = steps[peak.last].start + TAIL_MILLIS;
        let reaction = &steps[peak.first.saturating_sub(SPAN - 1)..=peak.last];
        let mean = reaction.iter().map(|step| step.people).sum::<usize>().div_ceil(reaction.len());
        let busy: Vec<_> = reaction.iter().filter(|it| it.people >= mean).flat_map(|it| &it.quotes).collect();
        let mut quotes: Vec<_> = spread(&busy, QUOTES).into_iter().cloned().collect();
        quotes.sort_by_key(|quote| quote.at);
        let at_top: Tally = steps[peak.top.saturating_sub(SPAN - 1)..=peak.top].iter().map(|step| step.tally).sum();
        let explains = |weight: u64| weight as f64 >= (level.height - peak.usual) / 2.0;
        let cause = match at_top {
            _ if is_search => Cause::Search,
            Tally { donations, .. } if explains(3 * donations) => Cause::Donations,
            Tally { subscriptions, .. } if explains(subscriptions) => Cause::Subscriptions,
            Tally { laughs, .. } if explains(2 * laughs) => Cause::Laughter,
            _ if peak.last - peak.first + 1 >= GIVEAWAY_STEPS && has_one_keyword(&quotes) => Cause::Giveaway,
            _ => Cause::Chat,
        };
        Self {
            start,
            end,
            top: steps[peak.top].start + STEP_MILLIS,
            score: peak.score * if cause == Cause::Giveaway { GIVEAWAY_DISCOUNT } else { 1.0 },
            times_usual: level.height / peak.usual.max(1.0),
            people: level.people,
            cause,
            quotes,
            is_printed: false,
            tallies: steps
                .iter()
                .filter(|it| (start..end).contains(&it.start))
                .map(|it| (it.start, it.tally))
                .collect(),
        }
    }

    pub fn tally(&self) -> Tally {
        self.tallies.iter().filter(|(start, _)| (self.start..self.end).contains(start)).map(|step| step.1).sum()
    }
}

fn has_one_keyword(quotes: &[Quote]) -> bool {
    let mut uses = Map::<_, usize>::default();
    for quote in quotes.iter().filter(|it| it.emotes.is_none() && !signs::laughs(&it.text)) {
        *uses.entry(quote.text.trim().to_lowercase()).or_default() += 1;
    }
    uses.into_values().any(|uses| uses as f64 >= GIVEAWAY_SHARE * quotes.len() as f64)
}

/// Cuts the longest clips down around their peaks, until all fit in the time that `room` clips may take.
pub fn fit(moments: &mut [Moment], room: usize) {
    let total = |most: i64| moments.iter().map(|it| most.min(it.end - it.start)).sum::<i64>();
    let mut most = moments.iter().map(|it| it.end - it.start).max().unwrap_or(0);
    while total(most) > MEAN_MILLIS * room as i64 {
        most -= STEP_MILLIS;
    }
    for moment in moments.iter_mut().filter(|it| it.end - it.start > most) {
        moment.start = (moment.top - most).clamp(moment.start, moment.end - most);
        moment.end = moment.start + most;
    }
}
