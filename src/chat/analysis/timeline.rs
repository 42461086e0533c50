//! Finds the best moments in one pass and in bounded memory.
//!
//! Chat is counted in 5 s steps. A step stays open for a while, for late lines and for the moderators. Then `crowd`
//! gives it a level, and once the levels after it are known, `peak` judges it.

use std::collections::BTreeMap;

use super::crowd::{Crowd, Level, SPAN, STEP_MILLIS, Voice};
use super::moderation::Moderation;
use super::moment::{Moment, Step};
use super::peak::{self, AHEAD, BEHIND, Verdict};
use super::plot::Plot;
use super::sample::Sample;
use super::window::Tally;
use crate::chat::quote::Quote;

const OPEN_MILLIS: i64 = 30_000;
/// A longer silence counts as only this long, so that a lost connection hardly lowers the usual.
pub const SILENCE_MILLIS: i64 = AHEAD as i64 * STEP_MILLIS;
/// A jump in time of more than this begins another stream, with a usual of its own.
const BREAK_MILLIS: i64 = 30 * 60_000;
const STEP_QUOTES: usize = 24;
const STEP_VOICES: usize = 10_000;

#[derive(Clone)]
pub struct Timeline {
    top: usize,
    is_search: bool,
    open: BTreeMap<i64, OpenStep>,
    crowd: Crowd,
    steps: Vec<Step>,
    /// One for each of `steps`.
    levels: Vec<Level>,
    judged: usize,
    /// The end of the last moment, so that no two overlap.
    taken_until: i64,
    video_start: i64,
    /// Best first.
    pub best: Vec<Moment>,
    pub plot: Plot,
}

#[derive(Clone)]
struct OpenStep {
    tally: Tally,
    voices: Vec<Voice>,
    sample: Sample,
}

impl Timeline {
    pub fn new(top: usize, is_search: bool) -> Self {
        Self {
            top,
            is_search,
            open: BTreeMap::new(),
            crowd: Crowd::default(),
            steps: Vec::new(),
            levels: Vec::new(),
            judged: 0,
            taken_until: i64::MIN,
            video_start: i64::MIN,
            best: Vec::new(),
            plot: Plot::new(),
        }
    }

    /// A line that does not `count` is in the tallies, but makes no moment.
    pub fn add(&mut self, quote: &Quote, tally: Tally, counts: bool, moderation: &Moderation) {
        let start = quote.origin.millis - quote.origin.millis.rem_euclid(STEP_MILLIS);
        if !self.open.contains_key(&start) {
            self.make_way(start, moderation);
            // Too late for its step. In another, such lines would pile up and pass for a burst.
            if self.steps.last().is_some_and(|sealed| start <= sealed.start) {
                return self.plot.add(start, tally);
            }
        }
        let empty = || OpenStep { tally: Tally::default(), voices: Vec::new(), sample: Sample::new(STEP_QUOTES) };
        let step = self.open.entry(start).or_insert_with(empty);
        step.tally += tally;
        if counts && step.voices.len() < STEP_VOICES {
            let weighs = |count| count > 0 && !self.is_search;
            step.voices.push(Voice {
                origin: quote.origin,
                laughs: weighs(tally.laughs),
                donates: weighs(tally.donations),
            });
            step.sample.offer(|| quote.clone());
        }
    }

    pub fn hide(&mut self, moderation: &Moderation) {
        self.open.values_mut().for_each(|step| step.hide(moderation));
        let kept = self.steps.iter_mut().map(|it| &mut it.quotes).chain(self.best.iter_mut().map(|it| &mut it.quotes));
        kept.for_each(|quotes| quotes.retain(|quote| !moderation.hides(&quote.origin)));
    }

    /// Chat from before the video makes no moment.
    pub fn start_video(&mut self, millis: i64) {
        self.video_start = millis;
        self.best.retain(|moment| moment.top > millis);
    }

    /// The chat has fallen silent, so all that it said can be judged.
    pub fn rest(&mut self, moderation: &Moderation) {
        let Some((&newest, _)) = self.open.last_key_value() else { return };
        self.seal_before(newest + 1, moderation);
        self.fill_before(newest + (SPAN as i64 + 1) * STEP_MILLIS);
        self.judge(true);
        self.fill_before(newest + SILENCE_MILLIS);
    }

    /// Moves on to the step at `start`.
    fn make_way(&mut self, start: i64, moderation: &Moderation) {
        let sealed = self.steps.last().map(|step| step.start);
        let Some(newest) = self.open.last_key_value().map(|step| *step.0).or(sealed) else { return };
        let is_break = (start - newest).abs() > BREAK_MILLIS;
        if is_break || start - newest > SILENCE_MILLIS {
            self.rest(moderation);
        }
        if is_break {
            (self.steps, self.levels, self.judged, self.taken_until) = (Vec::new(), Vec::new(), 0, i64::MIN);
        }
        self.seal_before(start - OPEN_MILLIS, moderation);
        self.judge(false);
    }

    fn seal_before(&mut self, end: i64, moderation: &Moderation) {
        while let Some(oldest) = self.open.first_entry().filter(|step| *step.key() < end) {
            let (start, mut step) = oldest.remove_entry();
            step.hide(moderation);
            if self.steps.last().is_some_and(|last| start - last.start <= SILENCE_MILLIS) {
                self.fill_before(start);
            }
            self.plot.add(start, step.tally);
            self.levels.push(self.crowd.hear(step.voices));
            self.steps.push(Step { start, tally: step.tally, people: self.crowd.newest(), quotes: step.sample.quotes });
        }
    }

    /// Adds silent steps.
    fn fill_before(&mut self, end: i64) {
        while let Some(start) = self.steps.last().map(|last| last.start + STEP_MILLIS).filter(|&start| start < end) {
            self.levels.push(self.crowd.hear(Vec::new()));
            self.steps.push(Step { start, ..Step::default() });
        }
    }

    fn judge(&mut self, is_all: bool) {
        while self.judged < self.levels.len() {
            match peak::judge(&self.levels, self.judged, is_all, self.is_search) {
                Verdict::TooEarly => break,
                Verdict::Nothing => {}
                Verdict::Peak(peak) => {
                    self.rank(Moment::new(&peak, &self.steps, self.levels[peak.top], self.taken_until, self.is_search));
                }
            }
            self.judged += 1;
        }
        if self.judged > BEHIND + AHEAD {
            let forgotten = std::mem::replace(&mut self.judged, BEHIND) - BEHIND;
            self.steps.drain(..forgotten);
            self.levels.drain(..forgotten);
        }
    }

    fn rank(&mut self, moment: Moment) {
        if moment.top > self.video_start.max(moment.start) {
            self.taken_until = moment.end;
            self.best.insert(self.best.partition_point(|better| better.score >= moment.score), moment);
            self.best.truncate(self.top);
        }
    }
}

impl OpenStep {
    fn hide(&mut self, moderation: &Moderation) {
        self.voices.retain(|voice| !moderation.hides(&voice.origin));
        self.sample.hide(moderation);
    }
}
