//! A closed window's way to the output: through the model if there is one, and always in order.

use std::collections::VecDeque;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::channel::{Channel, State};
use super::event::Loss;
use super::model::Insight;
use super::sample::{Hidden, Sample};
use super::view::Shown;
use super::window::{Batch, Counts, Window, is_spike};
use super::words::{Term, median};

/// Past this many, the oldest window stops waiting for its call.
const MOST_WAITING: usize = 64;
const KEPT_FOR_THE_REPORT: usize = 1440;
const WINDOWS_FOR_THE_USUAL: usize = 20;

#[derive(Clone, Serialize)]
pub struct Analysis {
    #[serde(flatten)]
    pub counts: Counts,
    pub spike: bool,
    pub model_used: bool,
    /// Why no model was used.
    pub note: Option<String>,
    #[serde(flatten)]
    pub insight: Insight,
}

#[derive(Default)]
pub struct Analyses {
    closed: u64,
    waiting: VecDeque<Waiting>,
    pub done: VecDeque<Arc<Analysis>>,
}

struct Waiting {
    number: u64,
    counts: Counts,
    batch: Batch,
    outcome: Option<Result<Insight, String>>,
}

impl Analyses {
    pub fn hide(&mut self, hidden: Hidden) {
        self.waiting.iter_mut().for_each(|waiting| waiting.batch.hide(hidden));
    }

    pub fn are_out(&self) -> bool {
        self.waiting.is_empty()
    }

    fn find(&mut self, number: u64) -> Option<&mut Waiting> {
        self.waiting.iter_mut().find(|waiting| waiting.number == number)
    }
}

impl Channel {
    /// Ends the open window at `end`, and starts one at `next`. A window without chat gives no analysis.
    pub fn close_window(self: &Arc<Self>, end: Timestamp, next: Timestamp) {
        let window = std::mem::replace(&mut self.state.lock().window, Window::new(next, self.run.sample_size()));
        if window.tally.messages == 0 {
            return;
        }
        let (counts, mut batch) = window.close(end);
        let place = match &self.run.model {
            None => Err("--llm is offline"),
            Some(_) if self.run.settings.replay.is_some() => Err("a replay spends its calls on the highlights"),
            Some(model) if model.is_full() => Err("the queue of calls was full"),
            Some(model) => model.reserve().ok_or("the cap on calls a minute was reached"),
        };
        let outcome = place.as_ref().err().map(|&why| Err(why.into()));
        if outcome.is_some() {
            batch.lines = Sample::new(0);
        }
        let mut state = self.state.lock();
        state.analyses.closed += 1;
        let number = state.analyses.closed;
        state.analyses.waiting.push_back(Waiting { number, counts, batch, outcome });
        self.release(&mut state, MOST_WAITING);
        drop(state);
        if let Ok(place) = place {
            let channel = self.clone();
            place.run(move |_| channel.analyse(number));
        }
    }

    /// The batch is read only now, so a line that was hidden while it queued is not sent.
    fn analyse(&self, number: u64) {
        let batch = self.state.lock().analyses.find(number).map(|it| (it.counts.tally, it.batch.lines.quotes()));
        let (Some(model), Some((tally, quotes))) = (&self.run.model, batch) else { return };
        let outcome = model.analyse(tally, quotes).inspect_err(|why| log::warn!("{}: {why}", self.name));
        let mut state = self.state.lock();
        if let Some(waiting) = state.analyses.find(number) {
            waiting.outcome = Some(outcome);
        }
        self.release(&mut state, MOST_WAITING);
    }

    /// Prints the windows at the front that are ready, and any more that it takes to leave at most `keep`.
    pub fn release(&self, state: &mut State, keep: usize) {
        loop {
            let overdue = state.analyses.waiting.len() > keep;
            let Some(waiting) = state.analyses.waiting.pop_front_if(|it| overdue || it.outcome.is_some()) else {
                return;
            };
            let Waiting { counts, batch, outcome, .. } = waiting;
            let (insight, note) = match outcome.unwrap_or_else(|| Err("it did not answer in time".into())) {
                Ok(insight) => {
                    state.lose(Loss::Sample, batch.lines.offered().saturating_sub(insight.sampled) as u64);
                    (insight, None)
                }
                Err(why) => {
                    state.lose(Loss::Analysis, (self.run.sample_size() > 0).into());
                    let questions = batch.questions.quotes().iter().map(|quote| quote.text.to_string()).collect();
                    (Insight { questions, ..Insight::default() }, Some(format!("no model was used: {why}")))
                }
            };
            let done = &mut state.analyses.done;
            let usual = median(done.iter().rev().take(WINDOWS_FOR_THE_USUAL).map(|it| it.counts.tally.messages));
            let spike = !done.is_empty() && is_spike(counts.tally.messages, usual);
            let analysis = Arc::new(Analysis { counts, spike, model_used: note.is_none(), note, insight });
            if done.len() == KEPT_FOR_THE_REPORT {
                done.pop_front();
            }
            done.push_back(analysis.clone());
            self.emit(state, &*analysis);
        }
    }
}

impl Shown for Analysis {
    const EVENT: &str = "analysis";

    fn at(&self) -> Timestamp {
        self.counts.end
    }

    fn view(&self) -> Vec<String> {
        let Counts { tally, per_second, chatters, terms, emotes, .. } = &self.counts;
        let spike = if self.spike { ", a spike" } else { "" };
        let head = format!(
            "== messages {} ({per_second} a second{spike}), chatters {chatters}, laughing {}",
            tally.messages, tally.laughs
        );
        let details = [
            ("terms", listed(terms)),
            ("emotes", listed(emotes)),
            ("mood", self.insight.mood.clone().unwrap_or_default()),
            ("topics", self.insight.topics.join(", ")),
            ("summary", self.insight.summary.clone().unwrap_or_default()),
        ];
        let questions = self.insight.questions.iter().map(|question| ("asked", question.clone()));
        let details = details.into_iter().chain(questions).filter(|(_, value)| !value.is_empty());
        let details = details.map(|(label, value)| format!("{label}: {value}")).chain(self.note.clone());
        std::iter::once(head).chain(details.map(|detail| format!("==   {detail}"))).collect()
    }
}

pub fn listed(terms: &[Term]) -> String {
    terms.iter().take(5).map(|term| format!("{} ×{}", term.text, term.count)).collect::<Vec<_>>().join(", ")
}
