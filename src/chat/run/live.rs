//! A live run: starts the IO threads, keeps the clock, and ends in order.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::thread::{JoinHandle, sleep};
use std::time::{Duration, Instant};

use anyhow::ensure;

use super::channel::Channel;
use super::context::{MOST_CHANNELS, Run};
use crate::chat::analysis::Recap;
use crate::chat::event::now;
use crate::chat::model::MINUTE;
use crate::chat::output::export;
use crate::chat::platform::{self, Follower, Listener};
use crate::chat::source::{Platform, Source};
use crate::chat::stop::{TICK, spawn};

pub fn run(run: &Arc<Run>) -> anyhow::Result<()> {
    let sources: BTreeSet<_> = run.settings.channels.iter().collect();
    ensure!(sources.len() <= MOST_CHANNELS, "one run follows at most {MOST_CHANNELS} channels");
    let channels: Vec<_> =
        sources.iter().map(|&it| Channel::new(run, it.to_string(), Some(it.clone()), now())).collect();
    let followers: Vec<_> = sources.iter().zip(&channels).map(|(source, it)| follower(run, source, it)).collect();
    let readers = followers.iter().cloned().map(|follower| spawn("chat-io", move || platform::follow(&follower)));
    let readers = readers.collect::<Result<Vec<_>, _>>()?;
    let all_ended = || readers.iter().all(JoinHandle::is_finished);
    start_upkeep(run, &channels)?;
    keep_time(run, channels.clone(), all_ended);
    let none_left = all_ended() && !run.stop.is_set();
    run.stop.set();
    // A reader that is still connecting has nothing to hand over, and is left behind.
    wait_until(TICK * 10, all_ended);
    followers.iter().for_each(|follower| follower.end_gap());
    finish(run, &channels)?;
    ensure!(!none_left, "no channel could be followed");
    Ok(())
}

fn follower(run: &Run, source: &Source, channel: &Arc<Channel>) -> Arc<Follower> {
    let account = run.account(source.platform).cloned();
    Arc::new(Follower::new(source.clone(), run.settings.clone(), run.stop.clone(), account, channel.clone()))
}

fn keep_time(run: &Run, mut channels: Vec<Arc<Channel>>, all_ended: impl Fn() -> bool) {
    let settings = &run.settings;
    let began = Instant::now();
    let (mut window_end, mut reported) = (began + settings.window, began);
    let goes_on =
        || !all_ended() && !run.printer.is_broken() && settings.duration.is_none_or(|it| began.elapsed() < it);
    while run.stop.pause(TICK.min(window_end.saturating_duration_since(Instant::now()))) && goes_on() {
        if Instant::now() >= window_end {
            let end = now();
            channels.iter().for_each(|channel| channel.close_window(end, end));
            // Under the cap on calls, the first in line are served. So the line moves.
            fastrand::shuffle(&mut channels);
            window_end = (window_end + settings.window).max(Instant::now() + settings.window / 2);
        }
        if reported.elapsed() >= Duration::from_secs(1) {
            channels.iter().for_each(|channel| channel.catch_up());
            reported = Instant::now();
        }
        for channel in channels.iter().filter(|_| settings.dry_run) {
            if let Some(reply) = channel.next_reply() {
                channel.replied(reply, false);
            }
        }
    }
}

/// The chores that can block: rewriting the files, so that a crash loses little, and Twitch's hourly token check.
fn start_upkeep(run: &Arc<Run>, channels: &[Arc<Channel>]) -> std::io::Result<()> {
    let (run, channels) = (run.clone(), channels.to_vec());
    let chores = move || {
        for minute in (1u64..).take_while(|_| run.stop.pause(MINUTE)) {
            let saved = export::save_interim(&run.settings, &run.stop, || recap_all(&channels));
            let account = run.account(Platform::Twitch).filter(|_| minute % 60 == 0);
            if let Err(error) = saved.and(account.map(|account| account.identify()).transpose()) {
                log::warn!("{error:#}");
            }
        }
    };
    spawn("chat-upkeep", chores).map(drop)
}

fn finish(run: &Run, channels: &[Arc<Channel>]) -> anyhow::Result<()> {
    let end = now();
    channels.iter().for_each(|channel| channel.close(end));
    let settled = || !channels.iter().any(|channel| channel.awaits_analysis());
    if !settled() {
        // Saved now too, in case of a second Ctrl-C. A failure will show again below.
        let _ = export::save(&run.settings, &recap_all(channels));
        log::info!("waiting up to {:?} for the model; press Ctrl-C to leave now", run.settings.grace);
        wait_until(run.settings.grace, settled);
    }
    channels.iter().for_each(|channel| channel.give_up_on_calls());
    let recaps = recap_all(channels);
    channels.iter().zip(&recaps).for_each(|(channel, recap)| channel.conclude(recap));
    export::save(&run.settings, &recaps)
}

fn recap_all(channels: &[Arc<Channel>]) -> Vec<Recap> {
    channels.iter().map(|channel| channel.recap()).collect()
}

fn wait_until(most: Duration, done: impl Fn() -> bool) {
    let began = Instant::now();
    while !done() && began.elapsed() < most {
        sleep(TICK / 5);
    }
}
