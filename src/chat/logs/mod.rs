//! Reads a file of past chat as a stream. `input` makes text of it, `format` tells which tool wrote it, `json` and
//! `lines` take it apart, and each of the other files reads one tool's entries.

mod chat_downloader;
mod chatterino;
mod format;
mod input;
mod irc;
mod json;
mod lines;
mod recording;
mod text;
mod twitch_downloader;
mod youtube;
mod zone;

use std::fmt::Display;
use std::io::Read;

use anyhow::{Context, bail, ensure};
use format::Format;
use input::Input;
use jiff::Timestamp;

use super::event::{Deletion, Event, at_millis};

const FAULTS_TOLD: usize = 5;
/// Longer than any video.
const MOST_SECONDS: f64 = 1e8;

/// Takes what a log holds, in order.
pub trait Player {
    fn play(&mut self, channel: &str, event: Event);
    /// The log has positions in a video, which began at this time.
    fn start_video(&mut self, at: Timestamp);
    /// May wait.
    fn wants_more(&mut self) -> bool;
}

/// What the reader had to leave out or to assume.
#[derive(Debug, Default)]
pub struct Remarks {
    pub skipped: u64,
    /// Why the first few were skipped.
    pub faults: Vec<String>,
    pub warning: Option<String>,
}

/// A log that is being read.
struct Log<'a> {
    player: &'a mut dyn Player,
    /// Only the platform, until the log names its channel.
    channel: String,
    /// In Unix milliseconds.
    video_start: Option<i64>,
    undated_start: Timestamp,
    /// The time of the last line, for a deletion that has none.
    latest: Timestamp,
    played: bool,
    remarks: Remarks,
}

/// A log that has only positions in the video counts them from `stream_start`, if that is given.
pub fn read(file: impl Read, stream_start: Option<Timestamp>, player: &mut dyn Player) -> anyhow::Result<Remarks> {
    let mut input = Input::open(file)?;
    let format = Format::of(input.head()?)?;
    let log = &mut Log {
        player,
        channel: "twitch".into(),
        video_start: None,
        undated_start: stream_start.unwrap_or_default(),
        latest: Timestamp::UNIX_EPOCH,
        played: false,
        remarks: Remarks::default(),
    };
    match format {
        Format::Document => ensure!(twitch_downloader::document(&mut input, log)?, format::UNKNOWN),
        Format::Array(entry) => drop(json::array(&mut input, log, entry)?),
        Format::JsonLines(entry) => lines::forwards(&mut input, log, |log, line| json::lines(log, line, entry))?,
        Format::Recording => lines::forwards(&mut input, log, recording::line)?,
        Format::Irc => lines::in_order(&mut input, log, irc::time, irc::line)?,
        Format::Text => lines::in_order(&mut input, log, text::time, text::line)?,
        Format::Chatterino => {
            let mut reader = chatterino::Reader::default();
            lines::forwards(&mut input, log, |log, line| reader.line(log, line))?;
        }
    }
    if input.is_cut_short {
        log.skip("the end", "the compressed data is cut short or damaged");
    }
    match log.remarks.faults.first() {
        Some(fault) if !log.played => bail!("none of it could be read ({fault})"),
        _ => Ok(std::mem::take(&mut log.remarks)),
    }
}

impl Log<'_> {
    fn play(&mut self, event: Event) {
        if let Event::Line(line) = &event {
            self.latest = line.at;
        }
        self.played = true;
        self.player.play(&self.channel, event);
    }

    fn hide(&mut self, id: Option<&str>, user_id: Option<&str>) {
        self.play(Event::Deletion(Deletion {
            at: self.latest,
            id: id.map(Into::into),
            user_id: user_id.map(Into::into),
        }));
    }

    fn name_channel(&mut self, login: &str) {
        let login = login.trim_start_matches('#');
        if !login.is_empty() && self.channel.strip_prefix("twitch:").is_none_or(|it| !it.eq_ignore_ascii_case(login)) {
            self.channel = format!("twitch:{}", login.to_ascii_lowercase());
        }
    }

    /// The time of a position in the video. The positions are trusted over the log's dates, so only the first date,
    /// which `sent` gives, is used: to tell when the video began.
    fn at_offset(&mut self, seconds: f64, sent: impl FnOnce() -> Option<Timestamp>) -> anyhow::Result<Timestamp> {
        ensure!(seconds.abs() < MOST_SECONDS, "its position in the video is out of range");
        let millis = (seconds * 1000.0).round() as i64;
        let start = match self.video_start {
            Some(start) => start,
            None => self.start_video(sent().map_or(self.undated_start, |at| at_millis(at.as_millisecond() - millis))),
        };
        Timestamp::from_millisecond(start + millis).ok().context("its time is out of range")
    }

    /// On a whole second, so that every second of the video is one of the clock.
    fn start_video(&mut self, at: Timestamp) -> i64 {
        let millis = at.as_second() * 1000;
        self.player.start_video(at_millis(millis));
        *self.video_start.insert(millis)
    }

    fn skip(&mut self, place: impl Display, why: impl Display) {
        self.remarks.skipped += 1;
        if self.remarks.faults.len() < FAULTS_TOLD {
            self.remarks.faults.push(format!("{place}: {}", crate::text::prefix(&why.to_string(), 200)));
        }
    }
}
