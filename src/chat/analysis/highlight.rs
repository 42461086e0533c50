//! One of a channel's best moments, as it is shown.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use url::Url;

use super::insight::Insight;
use super::moment::{Cause, Moment};
use super::queue::Analysis;
use super::sample::typical;
use super::window::{Tally, rounded};
use crate::chat::event::at_millis;
use crate::chat::quote::Quote;
use crate::chat::video::{link, position};

const SHOWN_QUOTES: usize = 5;

/// What is known of the stream's video.
#[derive(Clone, Copy)]
pub struct Video<'a> {
    pub start: Option<Timestamp>,
    pub url: Option<&'a Url>,
}

#[derive(Serialize)]
pub struct Highlight {
    pub rank: usize,
    pub start: Timestamp,
    pub end: Timestamp,
    pub video_start: Option<String>,
    pub video_end: Option<String>,
    pub url: Option<String>,
    pub score: f64,
    times_usual: f64,
    pub cause: Cause,
    /// In its busiest half minute.
    pub chatters: usize,
    #[serde(flatten)]
    pub tally: Tally,
    pub mood: Option<String>,
    topics: Vec<String>,
    pub summary: Option<String>,
    pub samples: Vec<Quote>,
    /// The larger sample, for the model.
    #[serde(skip)]
    pub quotes: Vec<Quote>,
    /// Its start and end, in seconds of the video.
    #[serde(skip)]
    pub seconds: Option<(i64, i64)>,
    #[serde(skip)]
    pub is_printed: bool,
}

impl Highlight {
    /// It takes the summary of the window that holds most of its lines.
    pub fn new(rank: usize, moment: &Moment, video: Video, analyses: &[Arc<Analysis>]) -> Self {
        let (start, end) = (at_millis(moment.start), at_millis(moment.end));
        let video_start = video.start.filter(|&video_start| video_start < end);
        let start = video_start.map_or(start, |video_start| start.max(video_start));
        let seconds =
            video_start.map(|zero| (start.duration_since(zero).as_secs(), end.duration_since(zero).as_secs()));
        let mut highlight = Self {
            rank,
            start,
            end,
            video_start: video_start.map(|zero| position(zero, start)),
            video_end: video_start.map(|zero| position(zero, end)),
            url: video.url.zip(seconds).map(|(url, (second, _))| link(url, second)),
            score: rounded(moment.score),
            times_usual: rounded(moment.times_usual),
            cause: moment.cause,
            chatters: moment.people,
            tally: moment.tally(),
            mood: None,
            topics: Vec::new(),
            summary: None,
            samples: typical(moment.quotes.iter(), SHOWN_QUOTES),
            quotes: moment.quotes.clone(),
            seconds,
            is_printed: moment.is_printed,
        };
        let covered = |it: &&Arc<Analysis>| {
            moment.quotes.iter().filter(|quote| (it.counts.start..it.counts.end).contains(&quote.at)).count()
        };
        let described = analyses.iter().filter(|it| it.insight.summary.is_some() && covered(it) > 0);
        if let Some(analysis) = described.max_by_key(covered) {
            highlight.describe(&analysis.insight);
        }
        highlight
    }

    pub fn describe(&mut self, insight: &Insight) {
        Insight { mood: self.mood, topics: self.topics, summary: self.summary, .. } = insight.clone();
    }

    pub fn figures(&self) -> String {
        let seconds = self.end.duration_since(self.start).as_secs();
        let Tally { messages, laughs, donations, subscriptions } = self.tally;
        let cause = match self.cause {
            Cause::Search => return format!("{seconds} s, said by {} in half a minute", self.chatters),
            Cause::Chat => String::new(),
            Cause::Laughter => ", made by laughter".into(),
            Cause::Donations => format!(", made by {donations} donations"),
            Cause::Subscriptions => format!(", made by {subscriptions} subscriptions"),
            Cause::Giveaway => ", perhaps a giveaway".into(),
        };
        format!("{seconds} s, {messages} messages, {laughs} laughing, {:.1} times the usual{cause}", self.times_usual)
    }
}
