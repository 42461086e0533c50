//! A closed window's way to the output: through the model if there is one, and always in order.

use std::collections::VecDeque;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::insight::Insight;
use super::moderation::Moderation;
use super::sample::{Sample, median};
use super::window::{Counts, Tally};
use crate::chat::quote::Quote;

/// Past this many, the oldest window stops waiting for its call.
pub const MOST_WAITING: usize = 64;
const KEPT_FOR_THE_REPORT: usize = 1440;
const WINDOWS_FOR_THE_USUAL: usize = 20;

#[derive(Clone, Serialize)]
pub struct Analysis {
    #[serde(flatten)]
    pub counts: Counts,
    pub spike: bool,
    pub model_used: bool,
    /// Why there is no summary.
    pub note: Option<String>,
    #[serde(flatten)]
    pub insight: Insight,
}

#[derive(Default)]
pub struct WindowQueue {
    closed: u64,
    waiting: VecDeque<ClosedWindow>,
    pub done: VecDeque<Arc<Analysis>>,
}

/// What the model made of a window, or why it made nothing.
pub type Outcome = Result<Insight, String>;

struct ClosedWindow {
    number: u64,
    counts: Counts,
    lines: Sample,
    outcome: Option<Outcome>,
}

impl Analysis {
    fn hide(&mut self, moderation: &Moderation) {
        self.counts.words.hide(moderation);
        self.counts.questions.retain(|quote| !moderation.hides(&quote.origin));
        // There is no telling which of a model's words came from which line.
        if self.insight.read.iter().any(|origin| moderation.hides(origin)) {
            self.insight = Insight { sampled: self.insight.sampled, ..Insight::default() };
            self.note = Some("the summary is left out: a moderator hid a line that the model had read".into());
        }
        if self.insight.summary.is_none() {
            self.insight.questions = self.counts.questions.iter().map(|quote| quote.text.to_string()).collect();
        }
    }
}

impl WindowQueue {
    /// Gives the window's number. Unless there is a reason to make no call, it waits to be settled.
    pub fn push(&mut self, counts: Counts, lines: Sample, why_no_call: Option<&str>) -> u64 {
        self.closed += 1;
        let outcome = why_no_call.map(|why| Err(why.into()));
        self.waiting.push_back(ClosedWindow { number: self.closed, counts, lines, outcome });
        self.closed
    }

    pub fn hide(&mut self, moderation: &Moderation) {
        for ClosedWindow { counts, lines, outcome, .. } in &mut self.waiting {
            counts.words.hide(moderation);
            counts.questions.retain(|quote| !moderation.hides(&quote.origin));
            lines.hide(moderation);
            if matches!(outcome, Some(Ok(insight)) if insight.read.iter().any(|it| moderation.hides(it))) {
                *outcome = Some(Err("a moderator hid a line that it had read".into()));
            }
        }
        self.done.iter_mut().for_each(|analysis| Arc::make_mut(analysis).hide(moderation));
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Read only when the call starts, so that a line that was hidden while it queued is not sent.
    pub fn for_the_model(&mut self, number: u64, moderation: &Moderation) -> Option<(Tally, Vec<Quote>)> {
        let window = self.find(number)?;
        window.lines.hide(moderation);
        Some((window.counts.tally, window.lines.quotes.clone()))
    }

    pub fn settle(&mut self, number: u64, outcome: Outcome) {
        if let Some(window) = self.find(number) {
            window.outcome = Some(outcome);
        }
    }

    /// The oldest window, if more than `keep` wait, or it is ready and ended by `due`. With it, how many lines were
    /// left out of its sample.
    pub fn pop(&mut self, keep: usize, due: Timestamp, moderation: &Moderation) -> Option<(Arc<Analysis>, u64)> {
        let overdue = self.waiting.len() > keep;
        let ClosedWindow { counts, lines, outcome, .. } =
            self.waiting.pop_front_if(|it| overdue || (it.outcome.is_some() && it.counts.end <= due))?;
        let (insight, note) = match outcome.unwrap_or_else(|| Err("it did not answer in time".into())) {
            Ok(insight) => (insight, None),
            Err(why) => (Insight::default(), Some(format!("no model was used: {why}"))),
        };
        let left_out = if note.is_none() { lines.offered.saturating_sub(insight.sampled) } else { 0 };
        let before = self.done.iter().rev().take(WINDOWS_FOR_THE_USUAL).map(|it| it.counts.tally.messages as f64);
        let spike = !self.done.is_empty() && is_spike(counts.tally.messages as f64, median(before));
        let mut analysis = Analysis { counts, spike, model_used: note.is_none(), note, insight };
        analysis.hide(moderation);
        if self.done.len() == KEPT_FOR_THE_REPORT {
            self.done.pop_front();
        }
        Some((self.done.push_back_mut(Arc::new(analysis)).clone(), left_out as u64))
    }

    fn find(&mut self, number: u64) -> Option<&mut ClosedWindow> {
        self.waiting.iter_mut().find(|window| window.number == number)
    }
}

/// Twice the usual, and further above it than chance would take a count of that size.
fn is_spike(count: f64, usual: f64) -> bool {
    count >= 2.0 * usual && count >= usual + 4.0 * usual.sqrt() + 4.0
}
