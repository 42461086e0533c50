//! A channel's run so far, as the files and the last lines of output tell it.

use std::sync::Arc;

use jiff::Timestamp;

use super::highlight::{Highlight, Video};
use super::moderation::Moderation;
use super::moment;
use super::plot::Plot;
use super::queue::Analysis;
use super::timeline::Timeline;
use super::window::Tally;
use crate::chat::event::Gap;

/// A copy that is quick to take under a channel's lock, without what is hidden. The ranking is done outside the lock.
pub struct Snapshot {
    pub timeline: Timeline,
    pub totals: Totals,
    pub analyses: Vec<Arc<Analysis>>,
}

#[derive(Clone, Default)]
pub struct Totals {
    pub tally: Tally,
    /// The latest of them.
    pub gaps: Vec<Gap>,
    pub gap_count: u64,
    /// Lines that were damaged, and so skipped.
    pub unreadable: u64,
}

pub struct Recap {
    pub channel: String,
    pub video_start: Option<Timestamp>,
    pub totals: Totals,
    pub plot: Plot,
    pub highlights: Vec<Highlight>,
    pub analyses: Vec<Arc<Analysis>>,
}

impl Recap {
    pub fn new(channel: &str, snapshot: Snapshot, top: usize, video: Video) -> Self {
        let Snapshot { mut timeline, totals, analyses } = snapshot;
        timeline.rest(&Moderation::default());
        moment::fit(&mut timeline.best, top);
        let highlights =
            (1..).zip(&timeline.best).map(|(rank, it)| Highlight::new(rank, it, video, &analyses)).collect();
        Self { channel: channel.into(), video_start: video.start, totals, plot: timeline.plot, highlights, analyses }
    }
}
