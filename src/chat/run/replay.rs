//! Reads past chat once, at full speed, on recorded time.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};

use super::context::Run;
use super::tracks::Tracks;
use crate::chat::analysis::{Insight, Recap};
use crate::chat::logs;
use crate::chat::output::export;
use crate::chat::stop::TICK;
use crate::text::printable;

pub fn run(run: &Arc<Run>, path: &Path) -> anyhow::Result<()> {
    let tracks = read(run, path).with_context(|| format!("cannot replay {}", path.display()))?;
    if run.stop.is_set() {
        log::warn!("the replay was interrupted, so its results cover only part of the chat");
    }
    let channels = tracks.close();
    let mut recaps: Vec<_> = channels.iter().map(|channel| channel.recap()).collect();
    describe_the_best(run, &mut recaps);
    channels.iter().zip(&recaps).for_each(|(channel, recap)| channel.conclude(recap));
    export::save(&run.settings, &recaps)
}

fn read(run: &Arc<Run>, path: &Path) -> anyhow::Result<Tracks> {
    let (file, progress) = (File::open(path)?, &run.printer.progress);
    progress.set_length(file.metadata()?.len());
    let mut tracks = Tracks::new(run.clone());
    let remarks = logs::read(progress.wrap_read(file), run.settings.stream_start, &mut tracks);
    progress.finish_and_clear();
    let remarks = remarks?;
    ensure!(!tracks.overflowed, "it has over {} channels", super::context::MOST_CHANNELS);
    let named = if run.settings.channels.is_empty() { "" } else { " from the channels named" };
    tracks.first().with_context(|| format!("it holds no chat{named}"))?.skipped(remarks.skipped);
    for remark in remarks.faults.iter().map(|fault| format!("skipped {fault}")).chain(remarks.warning) {
        log::warn!("{}: {}", path.display(), printable(&remark));
    }
    Ok(tracks)
}

/// Spends one minute's calls: on each channel's best highlight, then on each one's second best, and so on.
fn describe_the_best(run: &Arc<Run>, recaps: &mut [Recap]) {
    let Some(model) = &run.model else { return };
    let mut best: Vec<_> = recaps.iter_mut().flat_map(|recap| &mut recap.highlights).collect();
    best.sort_by_key(|highlight| highlight.rank);
    best.truncate(run.settings.calls_per_minute.into());
    let (sender, insights) = crossbeam_channel::bounded(best.len());
    for (index, highlight) in best.iter().enumerate() {
        while model.is_full() && run.stop.pause(TICK) {}
        let Some(place) = model.reserve().filter(|_| !run.stop.is_set()) else { break };
        let (run, sender, tally, quotes) = (run.clone(), sender.clone(), highlight.tally, highlight.quotes.clone());
        place.run(move |_| {
            if let Some(model) = &run.model {
                let _ = sender.send((index, Insight::ask(model, tally, quotes)));
            }
        });
    }
    drop(sender);
    while !run.stop.is_set() {
        match insights.recv_timeout(TICK) {
            Ok((index, Ok(insight))) => best[index].describe(&insight),
            Ok((index, Err(why))) => log::warn!("highlight {} has no summary: {why}", best[index].rank),
            Err(error) if error.is_disconnected() => break,
            Err(_) => {}
        }
    }
}
