//! A channel's ranked highlights, and what else the report tells of it.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::analysis::Analysis;
use super::channel::Channel;
use super::event::Gap;
use super::model::Insight;
use super::sample::{Quote, spread};
use super::timeline::{Moment, Plot};
use super::view::Shown;
use super::window::{Tally, rounded};

const SHOWN_QUOTES: usize = 5;

/// A channel's run so far.
pub struct Summary {
    pub channel: Arc<Channel>,
    pub total: Tally,
    pub plot: Plot,
    pub highlights: Vec<Highlight>,
    pub analyses: Vec<Arc<Analysis>>,
    /// The latest of them.
    pub gaps: Vec<Gap>,
    pub gap_count: u64,
}

#[derive(Serialize)]
pub struct Highlight {
    pub rank: usize,
    pub start: Timestamp,
    pub end: Timestamp,
    pub video_start: Option<String>,
    pub video_end: Option<String>,
    pub score: f64,
    times_usual: f64,
    #[serde(flatten)]
    pub tally: Tally,
    pub mood: Option<String>,
    topics: Vec<String>,
    pub summary: Option<String>,
    pub samples: Vec<Quote>,
    /// The larger sample, for the model.
    #[serde(skip)]
    pub quotes: Vec<Quote>,
}

impl Summary {
    pub fn new(channel: &Arc<Channel>) -> Self {
        let state = channel.state.lock();
        let (timeline, total, gaps) = (state.timeline.clone(), state.total, state.gaps.clone().into());
        let analyses: Vec<_> = state.analyses.done.clone().into();
        let gap_count = state.gap_count;
        drop(state);
        let (moments, plot) = timeline.finish();
        let highlight = |(moment, rank): (Moment, _)| {
            let mut highlight = Highlight::new(rank, &moment, channel.run.settings.stream_start);
            let overlap =
                |it: &&Arc<Analysis>| it.counts.end.min(moment.end).duration_since(it.counts.start.max(moment.start));
            let described = analyses.iter().filter(|it| it.model_used && overlap(it).is_positive());
            if let Some(analysis) = described.max_by_key(overlap) {
                highlight.describe(&analysis.insight);
            }
            highlight
        };
        let highlights = moments.into_iter().zip(1..).map(highlight).collect();
        Self { channel: channel.clone(), total, plot, highlights, analyses, gaps, gap_count }
    }
}

impl Highlight {
    fn new(rank: usize, moment: &Moment, stream_start: Option<Timestamp>) -> Self {
        let quotes = moment.sample.quotes();
        let stream_start = stream_start.filter(|&start| start < moment.end);
        Self {
            rank,
            start: moment.start,
            end: moment.end,
            video_start: stream_start.map(|start| position(start, moment.start.max(start))),
            video_end: stream_start.map(|start| position(start, moment.end)),
            score: rounded(moment.score),
            times_usual: rounded(moment.peak),
            tally: moment.tally,
            mood: None,
            topics: Vec::new(),
            summary: None,
            samples: typical(&quotes),
            quotes,
        }
    }

    pub fn describe(&mut self, insight: &Insight) {
        Insight { mood: self.mood, topics: self.topics, summary: self.summary, .. } = insight.clone();
    }

    pub fn figures(&self) -> String {
        let seconds = self.end.duration_since(self.start).as_secs();
        let Tally { messages, laughs, .. } = self.tally;
        format!("{seconds} s, {messages} messages, {laughs} laughing, {:.1} times the usual", self.times_usual)
    }
}

/// The lines that were said most often, then others from all through the moment. No text comes twice.
fn typical(quotes: &[Quote]) -> Vec<Quote> {
    let times_said = |quote: &Quote| quotes.iter().filter(|other| other.text == quote.text).count();
    let mut texts = HashSet::new();
    let distinct = quotes.iter().filter(|quote| texts.insert(&quote.text)).cloned();
    let (mut shown, others): (Vec<_>, Vec<_>) = distinct.partition(|quote| times_said(quote) > 1);
    shown.sort_by_cached_key(|quote| Reverse(times_said(quote)));
    shown.truncate(SHOWN_QUOTES);
    shown.extend(spread(&others, SHOWN_QUOTES - shown.len()));
    shown
}

/// Where `at` is in a video that began at `start`, as HH:MM:SS.
pub fn position(start: Timestamp, at: Timestamp) -> String {
    let seconds = at.duration_since(start).as_secs();
    let (sign, seconds) = (if seconds < 0 { "-" } else { "" }, seconds.abs());
    format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

impl Shown for Highlight {
    const EVENT: &str = "highlight";

    fn at(&self) -> Timestamp {
        self.start
    }

    fn view(&self) -> Vec<String> {
        let place = self.video_start.as_ref().map(|start| format!(" at {start} in the video")).unwrap_or_default();
        let quotes = self.samples.iter().map(|quote| format!("<{}> {}", quote.name(), quote.text));
        let details = self.summary.clone().into_iter().chain(quotes).map(|detail| format!("**   {detail}"));
        std::iter::once(format!("** highlight {}{place}: {}", self.rank, self.figures())).chain(details).collect()
    }
}
