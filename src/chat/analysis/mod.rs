//! What one channel's chat adds up to: `window` counts a stretch of it, `queue` holds closed windows for `insight`, and
//! `timeline` finds the highlights. Nothing leaves without a look at `moderation`. Only `insight` does IO.

mod ballot;
mod crowd;
mod highlight;
mod insight;
mod korean;
mod moderation;
mod moment;
mod peak;
mod plot;
mod queue;
mod recap;
mod sample;
mod signs;
mod timeline;
mod window;
mod words;

use std::sync::Arc;
use std::time::Instant;

pub use ballot::Term;
pub use highlight::{Highlight, Video};
pub use insight::Insight;
use jiff::Timestamp;
use moderation::Moderation;
use queue::WindowQueue;
pub use queue::{Analysis, MOST_WAITING};
use recap::Snapshot;
pub use recap::{Recap, Totals};
use timeline::{SILENCE_MILLIS, Timeline};
use window::Window;
pub use window::{Counts, Tally};

use super::event::{Deletion, Gap, Line};
use super::phrases::Phrases;
use super::quote::Quote;

const GAPS_FOR_THE_REPORT: usize = 200;

pub struct Analyser {
    window: Window,
    pub queue: WindowQueue,
    pub timeline: Timeline,
    pub totals: Totals,
    moderation: Moderation,
    /// The time of the last line, in Unix milliseconds.
    latest: i64,
    /// How many lines there were when that was last seen to change, and when that was.
    heard: (u64, Instant),
}

impl Analyser {
    pub fn new(start: Timestamp, highlights: usize, is_search: bool) -> Self {
        Self {
            window: Window::new(start),
            queue: WindowQueue::default(),
            timeline: Timeline::new(highlights, is_search),
            totals: Totals::default(),
            moderation: Moderation::default(),
            latest: 0,
            heard: (0, Instant::now()),
        }
    }

    pub fn add(&mut self, line: &Line, sought: Option<&Phrases>) {
        let (quote, tally) = (Quote::new(line), Tally::of(line));
        let counts = sought.map_or_else(|| !signs::is_bot_talk(&quote), |words| words.are_in(&quote.text));
        // Lines come a little out of order. A longer way back is another stream, or the end of a wrong time.
        if !(self.latest - SILENCE_MILLIS..self.latest).contains(&quote.origin.millis) {
            self.latest = quote.origin.millis;
        }
        self.totals.tally += tally;
        self.timeline.add(&quote, tally, counts, &self.moderation);
        self.window.add(quote, tally);
    }

    pub fn hide(&mut self, deletion: &Deletion) {
        self.moderation.note(deletion, self.latest);
        if self.moderation.is_full() {
            self.sweep();
            self.moderation.forget_the_older();
        }
    }

    pub fn add_gap(&mut self, gap: Gap) {
        if self.totals.gaps.len() == GAPS_FOR_THE_REPORT {
            self.totals.gaps.remove(0);
        }
        self.totals.gaps.push(gap);
        self.totals.gap_count += 1;
    }

    /// Opens a window at `next`, and gives the last one if it had any chat.
    pub fn take_window(&mut self, next: Timestamp) -> Option<Window> {
        let mut window = std::mem::replace(&mut self.window, Window::new(next));
        window.lines.hide(&self.moderation);
        (window.tally.messages > 0).then_some(window)
    }

    pub fn for_the_model(&mut self, window: u64) -> Option<(Tally, Vec<Quote>)> {
        self.queue.for_the_model(window, &self.moderation)
    }

    pub fn next_analysis(&mut self, keep: usize, due: Timestamp) -> Option<(Arc<Analysis>, u64)> {
        self.queue.pop(keep, due, &self.moderation)
    }

    /// The highlights that have been settled since the last call, each with its rank so far. For a live run.
    pub fn newly_settled(&mut self, video: Video) -> Vec<Highlight> {
        if self.heard.0 != self.totals.tally.messages {
            self.heard = (self.totals.tally.messages, Instant::now());
        } else if self.heard.1.elapsed().as_millis() > SILENCE_MILLIS as u128 {
            self.timeline.rest(&self.moderation);
        }
        if self.timeline.best.iter().all(|moment| moment.is_printed) {
            return Vec::new();
        }
        self.sweep();
        let analyses = self.queue.done.make_contiguous();
        let new = (1..).zip(&mut self.timeline.best).filter(|(_, moment)| !moment.is_printed);
        new.map(|(rank, moment)| {
            moment.is_printed = true;
            Highlight::new(rank, moment, video, analyses)
        })
        .collect()
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.sweep();
        Snapshot {
            timeline: self.timeline.clone(),
            totals: self.totals.clone(),
            analyses: self.queue.done.clone().into(),
        }
    }

    /// Takes what is hidden out of all that is kept.
    fn sweep(&mut self) {
        self.window.lines.hide(&self.moderation);
        self.queue.hide(&self.moderation);
        self.timeline.hide(&self.moderation);
    }
}
