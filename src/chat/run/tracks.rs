//! The channels of a replay, each with its windows on recorded time.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::channel::Channel;
use super::context::{MOST_CHANNELS, Run};
use crate::chat::event::{Event, at_millis};
use crate::chat::logs::Player;
use crate::chat::output::export;
use crate::chat::platform::Listener;
use crate::chat::source::Source;

/// How many entries are read between two looks at whether anyone is still reading the output.
const BETWEEN_LOOKS: u64 = 1024;

pub struct Tracks {
    run: Arc<Run>,
    tracks: BTreeMap<String, Track>,
    /// The last channel as the log spells it, and its track's name if it is wanted.
    last: Option<(String, Option<String>)>,
    video_start: Option<Timestamp>,
    entries: u64,
    pub overflowed: bool,
}

struct Track {
    channel: Arc<Channel>,
    /// When the open window began, in Unix milliseconds. None before the first line.
    start: Option<i64>,
    last: i64,
}

impl Tracks {
    pub fn new(run: Arc<Run>) -> Self {
        Self { run, tracks: BTreeMap::new(), last: None, video_start: None, entries: 0, overflowed: false }
    }

    pub fn first(&self) -> Option<&Channel> {
        self.tracks.values().next().map(|track| &*track.channel)
    }

    pub fn close(self) -> Vec<Arc<Channel>> {
        let least = window_millis(&self.run).min(1000);
        let close = |Track { channel, start, last }| {
            // A last window of a moment's length would show a rate that the chat never had.
            channel.close(at_millis((last + 1).max(start.unwrap_or(0) + least)));
            channel
        };
        self.tracks.into_values().map(close).collect()
    }

    /// Gives the name of the channel's track, unless the channel is not wanted.
    fn open(&mut self, spelling: &str) -> Option<String> {
        let (source, wanted) = (spelling.parse::<Source>().ok(), &self.run.settings.channels);
        if !wanted.is_empty() && source.as_ref().is_none_or(|source| !wanted.contains(source)) {
            return None;
        }
        // A name that no channel can have is a damaged one, or only the platform's.
        let name = source.map_or_else(|| spelling.split(':').next().unwrap_or_default().into(), |it| it.to_string());
        self.tracks.entry(name.clone()).or_insert_with(|| {
            let channel = Channel::new(&self.run, name.clone(), None, Timestamp::UNIX_EPOCH);
            self.video_start.inspect(|&at| channel.start_video(at));
            Track { channel, start: None, last: 0 }
        });
        self.overflowed = self.tracks.len() > MOST_CHANNELS;
        Some(name)
    }
}

impl Player for Tracks {
    fn play(&mut self, channel: &str, event: Event) {
        if self.last.as_ref().is_none_or(|(spelling, _)| spelling != channel) {
            self.last = Some((channel.into(), self.open(channel)));
        }
        let Some(track) = self.last.as_ref().and_then(|(_, name)| self.tracks.get_mut(name.as_ref()?)) else { return };
        if let Event::Line(line) = &event {
            track.advance(line.at.as_millisecond(), window_millis(&self.run));
        }
        track.channel.accept(event);
    }

    fn start_video(&mut self, at: Timestamp) {
        self.video_start = Some(at);
        self.tracks.values().for_each(|track| track.channel.start_video(at));
    }

    fn wants_more(&mut self) -> bool {
        let Run { printer, stop, settings, .. } = &*self.run;
        self.entries += 1;
        // No socket is waiting, so a slow reader slows the replay and loses nothing.
        while !printer.has_room() && !printer.is_broken() && !stop.is_set() {}
        // With `head` gone, only the files are worth going on for.
        let is_pointless =
            self.entries.is_multiple_of(BETWEEN_LOOKS) && printer.is_broken() && !export::is_wanted(settings);
        !is_pointless && !stop.is_set() && !self.overflowed
    }
}

fn window_millis(run: &Run) -> i64 {
    run.settings.window.as_millis() as i64
}

impl Track {
    /// A line that is a little late joins the open window. Any other jump in time starts a new one.
    fn advance(&mut self, at: i64, length: i64) {
        if self.start.is_some_and(|start| (start - length..start + length).contains(&at)) {
            self.last = self.last.max(at);
            return;
        }
        let start = self.start.unwrap_or(at);
        let next = at - (at - start).rem_euclid(length);
        self.channel.close_window(at_millis(start + length), at_millis(next));
        (self.start, self.last) = (Some(next), at);
    }
}
