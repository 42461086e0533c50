//! The ranked highlights, and the files that a run leaves.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Serialize;

use super::analysis::Analysis;
use super::channel::Channel;
use super::event::Gap;
use super::model::Insight;
use super::output::{Shown, Tagged};
use super::sample::{Quote, spread};
use super::timeline::{Moment, Plot};
use super::window::{Tally, rounded};
use super::{Run, Settings, report};
use crate::text;

const SHOWN_QUOTES: usize = 5;

/// Held while the files are written, so that an interim save never lands on top of the last one.
static WRITING: Mutex<()> = Mutex::new(());

/// A channel's run so far.
pub struct Summary {
    pub channel: Arc<Channel>,
    pub total: Tally,
    pub plot: Plot,
    pub highlights: Vec<Highlight>,
    pub analyses: Vec<Arc<Analysis>>,
    pub gaps: Vec<Gap>,
}

#[derive(Serialize)]
pub struct Highlight {
    pub rank: usize,
    pub start: Timestamp,
    pub end: Timestamp,
    pub video_start: Option<String>,
    pub video_end: Option<String>,
    score: f64,
    times_usual: f64,
    #[serde(flatten)]
    pub tally: Tally,
    mood: Option<String>,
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
        drop(state);
        let (moments, plot) = timeline.finish();
        let highlight = |(moment, rank): (Moment, _)| {
            let mut highlight = Highlight::new(rank, &moment, channel.run.settings.stream_start);
            let overlap = |it: &&Arc<Analysis>| it.counts.end.min(moment.end).duration_since(it.counts.start.max(moment.start));
            let described = analyses.iter().filter(|it| it.model_used && overlap(it).is_positive());
            if let Some(analysis) = described.max_by_key(overlap) {
                highlight.describe(&analysis.insight);
            }
            highlight
        };
        let highlights = moments.into_iter().zip(1..).map(highlight).collect();
        Self { channel: channel.clone(), total, plot, highlights, analyses, gaps }
    }
}

impl Highlight {
    fn new(rank: usize, moment: &Moment, stream_start: Option<Timestamp>) -> Self {
        let quotes = moment.sample.quotes();
        let mut texts = HashSet::new();
        let distinct: Vec<_> = quotes.iter().filter(|quote| texts.insert(&quote.text)).cloned().collect();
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
            samples: spread(&distinct, SHOWN_QUOTES),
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

fn paths(settings: &Settings) -> impl Iterator<Item = &PathBuf> {
    settings.highlights.iter().chain(&settings.report)
}

pub fn is_wanted(settings: &Settings) -> bool {
    paths(settings).next().is_some()
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Finds a bad path before the stream, not after it.
pub fn check_paths(settings: &Settings) -> anyhow::Result<()> {
    for path in &settings.highlights {
        let known = has_extension(path, "json") || has_extension(path, "csv");
        ensure!(known, "--highlights takes a .json or .csv file, not {}", path.display());
    }
    let mut taken: HashSet<_> = settings.replay.iter().filter_map(|path| path.canonicalize().ok()).collect();
    for path in settings.record.iter().chain(paths(settings)) {
        let file = File::options().append(true).create(true).open(path).and_then(|_| path.canonicalize());
        let file = file.with_context(|| format!("cannot write {}", path.display()))?;
        ensure!(taken.insert(file), "{} is named twice, and one use would overwrite the other", path.display());
    }
    Ok(())
}

/// Prints the highlights and the last losses, and writes the files.
pub fn publish(run: &Run, summaries: &[Summary]) -> anyhow::Result<()> {
    for Summary { channel, highlights, .. } in summaries {
        highlights.iter().for_each(|highlight| channel.emit(&mut channel.state.lock(), highlight));
        channel.report_losses();
        if run.settings.stream_start.is_some() && highlights.iter().any(|highlight| highlight.video_start.is_none()) {
            log::warn!("{}: highlights from before --stream-start have no position in the video", channel.name);
        }
    }
    save(&run.settings, summaries)
}

pub fn save_interim(run: &Run, summarise: impl FnOnce() -> Vec<Summary>) -> anyhow::Result<()> {
    let _turn = WRITING.lock();
    if is_wanted(&run.settings) && !run.stopping() { write(&run.settings, &summarise()) } else { Ok(()) }
}

pub fn save(settings: &Settings, summaries: &[Summary]) -> anyhow::Result<()> {
    let _turn = WRITING.lock();
    write(settings, summaries)
}

/// A file that fails does not cost the others.
fn write(settings: &Settings, summaries: &[Summary]) -> anyhow::Result<()> {
    let rows: Vec<_> =
        summaries.iter().flat_map(|it| it.highlights.iter().map(|highlight| (&*it.channel.name, highlight))).collect();
    let write_one = |path: &PathBuf| {
        let bytes = if settings.report.as_ref() == Some(path) {
            report::page(summaries, settings.stream_start).into_bytes()
        } else if has_extension(path, "csv") {
            csv(&rows)?
        } else {
            serde_json::to_vec_pretty(&rows.iter().map(|&(name, it)| Tagged::new(name, it)).collect::<Vec<_>>())?
        };
        std::fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
    };
    paths(settings).map(write_one).collect::<Vec<_>>().into_iter().collect()
}

fn csv(rows: &[(&str, &Highlight)]) -> anyhow::Result<Vec<u8>> {
    // Without the byte order mark, Excel garbles Korean.
    let mut table = csv::Writer::from_writer(Vec::from("\u{feff}"));
    let header = "channel,rank,start,end,video_start,video_end,score,messages,laughs,donations,mood,summary,samples";
    table.write_record(header.split(','))?;
    for (channel, it) in rows {
        let samples: Vec<_> = it.samples.iter().map(|quote| format!("{}: {}", quote.name(), quote.text)).collect();
        let [video_start, video_end, mood, summary] =
            [&it.video_start, &it.video_end, &it.mood, &it.summary].map(|text| cell(text.as_deref().unwrap_or("")));
        let counts = (it.score, it.tally.messages, it.tally.laughs, it.tally.donations);
        let samples = cell(&samples.join(" | "));
        table.serialize((channel, it.rank, it.start, it.end, video_start, video_end, counts, mood, summary, samples))?;
    }
    Ok(table.into_inner()?)
}

/// Text that a spreadsheet will not run as a formula, even one that splits rows at semicolons.
fn cell(text: &str) -> String {
    let guard = |part: &str| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    text::printable(text).trim().split_inclusive(';').map(guard).collect()
}
