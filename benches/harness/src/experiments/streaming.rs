//! What does it cost to relay replies as the model writes them?

use std::time::{Duration, Instant};

use anyhow::Context;
use futures_util::future::try_join_all;
use viva_bench_provider::{Pace, stamp};

use super::lab::{LIGHT_PATIENCE, Lab};
use super::relay::{RAMP, Relay, THINKING};
use crate::builds::*;
use crate::load::{Times, within};
use crate::results::metric::number;
use crate::results::{Metric, Sample};
use crate::rig::{Plan, Server, Settings};

const MOST_STREAMS: usize = 2000;
/// At 7 characters a token, even the 250 of --full are within the 2,000 that viva shows as they come.
const PACE: Pace = Pace { tokens: 200, gap: Duration::from_millis(20) };
const CANCELLED: usize = 100;
const TOKENS_BEFORE_CANCELLING: u32 = 10;

pub async fn run(lab: &mut Lab<'_>) -> anyhow::Result<()> {
    let (rig, options) = (lab.rig, lab.rig.options);
    let pace = Pace { tokens: options.pick(40, PACE.tokens, 250), ..PACE };
    let steps = options.pick(&[20, 100][..], &[100, 500, 1000, MOST_STREAMS], &[100, 500, 1000, MOST_STREAMS]);
    let stalling = options.pick(100, 1000, 1000);
    let cancelling = if rig.requests.is_some() { "hang up" } else { "delete their interviews" };
    let method = format!(
        "The replies start in the course of {RAMP:?}, after as many calls at once have opened the server's connections to \
         the model. After {THINKING:?} it writes {} tokens, one each {:?}. Each is a stamp of its clock and its place, so \
         the reader knows its delay, and that none is lost or out of order. The time to the first token is from when the \
         request was due, less the model's. Every build has {MOST_STREAMS} LLM workers. In one case every tenth reader \
         reads nothing, and the figures are the others'; a reply this short can fit in the kernel's buffers. In the \
         last, {CANCELLED} readers {cancelling} at one moment, mid-stream, and the model notes when each call is closed.",
        pace.tokens, pace.gap,
    );
    lab.describe("Streaming", method);
    let settings =
        Settings { llm_workers: Some(MOST_STREAMS), warm_up: Some(options.short_warm_up()), ..Settings::default() };
    let builds = |usual| options.all_builds(&options.choose(usual, &[TINY_HTTP, POLLER_AGAIN, HYBRID]));
    for &count in steps {
        let usual: &[&str] = match count {
            _ if count == stalling => &[TINY_HTTP, POLLER, ASYNC, HYBRID],
            MOST_STREAMS => &[POLLER, ASYNC, HYBRID],
            _ => &[POLLER, ASYNC],
        };
        lab.rounds(builds(usual), async |build| {
            let headline = [Metric::TokenP99, Metric::FirstTokenP50, Metric::CpuPerSuccess, Metric::PeakMemory];
            let sample =
                Sample { at_once: Some(count), ..Sample::new(format!("{} streams", number(count as f64)), &headline) };
            let server = rig.serve(build, settings, Plan::default()).await?;
            Ok(vec![relayed(&server, sample, count, pace, |_| pace.tokens).await?])
        })
        .await?;
    }
    lab.rounds(builds(&[POLLER, ASYNC]), async |build| {
        let case = format!("{} streams, a tenth not read", number(stalling as f64));
        let sample = Sample::new(case, &[Metric::TokenP99, Metric::PeakMemory]);
        let server = rig.serve(build, settings, Plan::default()).await?;
        Ok(vec![relayed(&server, sample, stalling, pace, |n| if n % 10 == 0 { 0 } else { pace.tokens }).await?])
    })
    .await?;
    lab.rounds(builds(&[POLLER, ASYNC]), async |build| {
        Ok(vec![cancelled(&rig.serve(build, settings, Plan::default()).await?).await?])
    })
    .await
}

async fn relayed(
    server: &Server<'_>,
    mut sample: Sample,
    count: usize,
    pace: Pace,
    wanted: impl Fn(usize) -> u32,
) -> anyhow::Result<Sample> {
    let mut relay = Relay::prepare(server, count, pace).await?;
    let (reading, usage) = server.measure(relay.read(wanted)).await?;
    reading.add_to(&mut sample);
    usage.add_to(&mut sample);
    Ok(sample)
}

async fn cancelled(server: &Server<'_>) -> anyhow::Result<Sample> {
    let (mut relay, mock) = (Relay::prepare(server, CANCELLED, PACE).await?, &server.rig.mock);
    let load = async {
        let reading = relay.read(|_| TOKENS_BEFORE_CANCELLING).await;
        // A call that was closed earlier was not closed by this.
        let earlier = mock.report().await?.abandoned_at.len();
        let (moment, streams) = (stamp::now(), relay.streams.iter_mut().zip(&mut relay.spare));
        let cancels = try_join_all(streams.map(|((caller, stream), other)| caller.cancel(stream, other)));
        within(Instant::now(), LIGHT_PATIENCE, cancels).await.context("cannot cancel the replies")?;
        let mut times = Times::default();
        let report = mock.quiet(PACE.gap * PACE.tokens).await?;
        report.abandoned_at[earlier..].iter().for_each(|&closed| times.record(stamp::between(moment, closed)));
        anyhow::Ok((reading, times))
    };
    let (outcome, usage) = server.measure(load).await?;
    let (reading, times) = outcome?;
    let mut sample = Sample::new(format!("{CANCELLED} streams cancelled"), &[Metric::ClosedP50, Metric::ClosedShare]);
    reading.add_to(&mut sample);
    sample.times(&[Metric::ClosedP50, Metric::ClosedP99], &times);
    sample.set(Metric::ClosedShare, 100.0 * times.count() as f64 / CANCELLED as f64);
    usage.add_to(&mut sample);
    Ok(sample)
}
