//! Where a channel's IO thread hands over. Everything here is bounded work in memory, and the lock is never held
//! over a call or a write. So nothing stalls the socket, and no queue stands before the counts to overflow.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::Run;
use super::analysis::Analyses;
use super::event::{self, Event, Gap, Line, Loss};
use super::questions::Questions;
use super::sample::{Hidden, fingerprint};
use super::source::Source;
use super::timeline::Timeline;
use super::view::{Dropped, Shown};
use super::window::{Tally, Window};

/// A repeat is known for at least this many lines.
const REMEMBERED_LINES: usize = 28_000;
const GAPS_FOR_THE_REPORT: usize = 200;
/// Clearing the chat clears a screen. It says nothing against the highlights before that.
const CLEARED_MILLIS: i64 = 60_000;

pub struct Channel {
    pub source: Source,
    pub name: String,
    pub run: Arc<Run>,
    pub state: Mutex<State>,
}

pub struct State {
    pub window: Window,
    pub analyses: Analyses,
    pub timeline: Timeline,
    pub questions: Questions,
    pub total: Tally,
    pub gaps: VecDeque<Gap>,
    pub gap_count: u64,
    /// Since when, and why, the chat is not being read.
    outage: Option<(Timestamp, String)>,
    complaint: String,
    losses: BTreeMap<Loss, u64>,
    seen: [HashSet<u64>; 2],
    closed: bool,
}

impl Run {
    /// No lines are kept for a call that will not be made.
    pub fn sample_size(&self) -> usize {
        if self.model.is_some() && self.settings.replay.is_none() { self.settings.sample.into() } else { 0 }
    }
}

impl Channel {
    pub fn new(run: &Arc<Run>, source: Source, start: Timestamp) -> Arc<Self> {
        let state = State {
            window: Window::new(start, run.sample_size()),
            analyses: Analyses::default(),
            timeline: Timeline::new(run.settings.top.into()),
            questions: Questions::default(),
            total: Tally::default(),
            gaps: VecDeque::new(),
            gap_count: 0,
            complaint: String::new(),
            outage: None,
            losses: BTreeMap::new(),
            seen: Default::default(),
            closed: false,
        };
        Arc::new(Self { name: source.to_string(), source, run: run.clone(), state: Mutex::new(state) })
    }

    pub fn accept(self: &Arc<Self>, event: Event) {
        let state = &mut *self.state.lock();
        match event {
            _ if state.closed => {}
            Event::Line(line) if state.is_repeat(&line) => {}
            Event::Line(line) => {
                self.emit(state, &line);
                let tally = state.window.add(&line);
                state.total += tally;
                state.timeline.add(&line, tally);
                self.consider_question(state, &line);
            }
            Event::Deletion(deletion) => {
                self.emit(state, &deletion);
                let hidden = Hidden::new(&deletion);
                state.window.hide(&deletion);
                state.analyses.hide(hidden);
                state.questions.hide(hidden);
                state.timeline.hide(match hidden {
                    Hidden::Since(_) => Hidden::Since(event::moment(deletion.at.as_millisecond() - CLEARED_MILLIS)),
                    named => named,
                });
            }
            Event::Gap(gap) => {
                self.emit(state, &gap);
                if state.gaps.len() == GAPS_FOR_THE_REPORT {
                    state.gaps.pop_front();
                }
                state.gaps.push_back(gap);
                state.gap_count += 1;
            }
            Event::Unreadable => state.lose(Loss::Unreadable, 1),
        }
    }

    pub fn emit(&self, state: &mut State, body: &impl Shown) {
        self.run.output.emit(&self.name, body, |loss| state.lose(loss, 1));
    }

    /// Warns once for each cause, so a channel that is offline all night does not fill the screen.
    pub fn complain(&self, error: &anyhow::Error) {
        let cause = format!("{error:#}");
        let is_new = std::mem::replace(&mut self.state.lock().complaint, cause.clone()) != cause;
        log::log!(if is_new { log::Level::Warn } else { log::Level::Debug }, "{}: {cause}; still trying", self.name);
    }

    pub fn begin_gap(&self, since: Timestamp, reason: &str) {
        self.state.lock().outage.get_or_insert_with(|| (since, reason.into()));
    }

    pub fn end_gap(self: &Arc<Self>) {
        self.state.lock().complaint.clear();
        let outage = self.state.lock().outage.take();
        if let Some((start, reason)) = outage {
            self.accept(Event::Gap(Gap { start, end: event::now(), reason }));
        }
    }

    /// A count stays until the output has taken its notice.
    pub fn report_losses(&self) {
        self.state.lock().losses.retain(|&what, &mut count| {
            let mut refused = false;
            self.run.output.emit(&self.name, &Dropped { what, count, reason: what.reason() }, |_| refused = true);
            refused
        });
    }

    /// Takes no more chat, and closes the last window.
    pub fn close(self: &Arc<Self>, end: Timestamp) {
        self.end_gap();
        self.state.lock().closed = true;
        self.close_window(end, end);
    }
}

impl State {
    pub fn lose(&mut self, what: Loss, count: u64) {
        if count > 0 {
            *self.losses.entry(what).or_default() += count;
        }
    }

    fn is_repeat(&mut self, line: &Line) -> bool {
        if line.id.is_empty() {
            return false;
        }
        let [recent, older] = &mut self.seen;
        if recent.len() == REMEMBERED_LINES {
            std::mem::swap(recent, older);
            recent.clear();
        }
        // CHZZK's ids are made of a user and a time, which two anonymous donors can share.
        let key = fingerprint((&line.id, &line.text));
        older.contains(&key) || !recent.insert(key)
    }
}
