//! Takes one channel's events to its parts. That is bounded work in memory, and the lock is never held over a call or
//! a write. So nothing stalls the socket, and no queue stands before the counts to overflow.

mod questions;

use std::sync::{Arc, Weak};

use jiff::Timestamp;
use parking_lot::Mutex;

use super::context::Run;
use super::repeats::Repeats;
use crate::chat::analysis::{Analyser, Insight, MOST_WAITING, Recap, Video};
use crate::chat::bot::Asks;
use crate::chat::event::{Event, Loss, Reply, at_millis};
use crate::chat::output::{Outbox, Ranking};
use crate::chat::platform::Listener;
use crate::chat::source::Source;
use crate::pool::Place;

/// A replay prints a window only this long after its end, so that the moderators have had their say.
const HELD_MILLIS: i64 = 120_000;

pub struct Channel {
    name: String,
    /// None in a replay.
    source: Option<Source>,
    run: Arc<Run>,
    /// For the calls, which outlive the event that starts them.
    this: Weak<Self>,
    parts: Mutex<Parts>,
}

/// Under one lock, so that what is printed comes in the order in which it took effect.
struct Parts {
    repeats: Repeats,
    analyser: Analyser,
    asks: Asks,
    outbox: Outbox,
    /// From the log. `--stream-start` comes before it.
    video_start: Option<Timestamp>,
    is_bot_muted: bool,
    closed: bool,
}

impl Listener for Channel {
    fn accept(&self, event: Event) {
        let parts = &mut *self.parts.lock();
        match event {
            _ if parts.closed => {}
            Event::Line(line) if parts.repeats.has_seen(&line) => {}
            Event::Line(line) => {
                parts.outbox.emit(&line);
                parts.analyser.add(&line, self.run.sought.as_ref());
                self.consider_question(parts, &line);
            }
            Event::Deletion(deletion) => {
                parts.outbox.emit(&deletion);
                parts.analyser.hide(&deletion);
                parts.asks.hide(&deletion);
            }
            Event::Gap(gap) => {
                parts.outbox.emit(&gap);
                parts.analyser.add_gap(gap);
            }
            Event::Unreadable => parts.skipped(1),
        }
    }

    fn next_reply(&self) -> Option<Reply> {
        let Parts { asks, outbox, .. } = &mut *self.parts.lock();
        outbox.lose(Loss::Question, asks.drop_stale());
        asks.next_reply(self.source.as_ref()?.platform)
    }

    fn replied(&self, reply: Reply, sent: bool) {
        self.parts.lock().outbox.emit(&Reply { sent, ..reply });
    }

    fn mute_bot(&self, muted: bool) {
        self.parts.lock().is_bot_muted = muted;
    }
}

impl Parts {
    fn skipped(&mut self, lines: u64) {
        self.analyser.totals.unreadable += lines;
        self.outbox.lose(Loss::Unreadable, lines);
    }
}

impl Channel {
    pub fn new(run: &Arc<Run>, name: String, source: Option<Source>, start: Timestamp) -> Arc<Self> {
        let parts = Parts {
            repeats: Repeats::default(),
            analyser: Analyser::new(start, run.settings.top.into(), run.sought.is_some()),
            asks: Asks::new(run.settings.cooldown),
            outbox: Outbox::new(name.clone(), run.printer.clone()),
            video_start: None,
            is_bot_muted: false,
            closed: false,
        };
        Arc::new_cyclic(|this| Self { name, source, run: run.clone(), this: this.clone(), parts: Mutex::new(parts) })
    }

    /// Ends the open window at `end`, and starts one at `next`. A window without chat gives no analysis.
    pub fn close_window(&self, end: Timestamp, next: Timestamp) {
        let Some(window) = self.parts.lock().analyser.take_window(next) else { return };
        let place = self.run.reserve_analysis();
        let (counts, lines) = window.close(end, if place.is_ok() { self.run.sample_size() } else { 0 });
        let mut parts = self.parts.lock();
        let number = parts.analyser.queue.push(counts, lines, place.as_ref().err().copied());
        let due = if self.source.is_some() { Timestamp::MAX } else { at_millis(end.as_millisecond() - HELD_MILLIS) };
        self.release(&mut parts, MOST_WAITING, due);
        drop(parts);
        if let Ok(place) = place {
            self.call(place, move |channel| channel.analyse(number));
        }
    }

    /// Takes no more chat, and closes the last window.
    pub fn close(&self, end: Timestamp) {
        self.parts.lock().closed = true;
        self.close_window(end, end);
        self.release(&mut self.parts.lock(), MOST_WAITING, Timestamp::MAX);
    }

    pub fn awaits_analysis(&self) -> bool {
        !self.parts.lock().analyser.queue.is_empty()
    }

    pub fn give_up_on_calls(&self) {
        let parts = &mut *self.parts.lock();
        self.release(parts, 0, Timestamp::MAX);
        parts.outbox.lose(Loss::Question, parts.asks.unanswered());
    }

    pub fn skipped(&self, lines: u64) {
        self.parts.lock().skipped(lines);
    }

    pub fn start_video(&self, at: Timestamp) {
        let parts = &mut *self.parts.lock();
        parts.video_start = Some(at);
        parts
            .analyser
            .timeline
            .start_video(self.run.settings.stream_start.map_or(at, |given| given.min(at)).as_millisecond());
    }

    /// Prints the highlights that have been settled, and the losses.
    pub fn catch_up(&self) {
        let parts = &mut *self.parts.lock();
        let video = self.video(parts);
        parts.analyser.newly_settled(video).iter().for_each(|highlight| parts.outbox.emit(highlight));
        parts.outbox.report_losses();
    }

    pub fn recap(&self) -> Recap {
        let mut parts = self.parts.lock();
        let (snapshot, video) = (parts.analyser.snapshot(), self.video(&parts));
        drop(parts);
        Recap::new(&self.name, snapshot, self.run.settings.top.into(), video)
    }

    /// Prints the highlights that are left, and the last losses.
    pub fn conclude(&self, Recap { highlights, .. }: &Recap) {
        let outbox = &mut self.parts.lock().outbox;
        highlights.iter().filter(|it| !it.is_printed).for_each(|highlight| outbox.emit(highlight));
        if highlights.iter().any(|it| it.is_printed) {
            outbox.emit(&Ranking { highlights });
        }
        outbox.report_losses();
        if self.run.settings.stream_start.is_some() && highlights.iter().any(|it| it.video_start.is_none()) {
            log::warn!("{}: highlights from before --stream-start have no position in the video", self.name);
        } else if highlights.is_empty() && self.run.sought.is_some() {
            log::warn!("{}: no moment was found when chat said that", self.name);
        }
    }

    fn video(&self, parts: &Parts) -> Video<'_> {
        Video { start: self.run.settings.stream_start.or(parts.video_start), url: self.run.settings.video_url.as_ref() }
    }

    fn call(&self, place: Place, work: impl FnOnce(&Self) + Send + 'static) {
        let channel = self.this.upgrade().expect("a channel is only made in an Arc");
        place.run(move |_| work(&channel));
    }

    fn analyse(&self, number: u64) {
        let window = self.parts.lock().analyser.for_the_model(number);
        let (Some(model), Some((tally, quotes))) = (&self.run.model, window) else { return };
        let outcome = Insight::ask(model, tally, quotes).inspect_err(|why| log::warn!("{}: {why}", self.name));
        let parts = &mut *self.parts.lock();
        parts.analyser.queue.settle(number, outcome);
        self.release(parts, MOST_WAITING, Timestamp::MAX);
    }

    /// Prints the windows at the front that are ready and ended by `due`, and any more that it takes to leave at most
    /// `keep`.
    fn release(&self, parts: &mut Parts, keep: usize, due: Timestamp) {
        while let Some((analysis, left_out)) = parts.analyser.next_analysis(keep, due) {
            parts.outbox.lose(Loss::Sample, left_out);
            parts.outbox.lose(Loss::Analysis, (!analysis.model_used && self.run.sample_size() > 0).into());
            parts.outbox.emit(&*analysis);
        }
    }
}
