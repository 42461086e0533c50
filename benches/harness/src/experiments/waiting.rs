//! What does a waiting call cost?

use std::time::{Duration, Instant};

use viva_bench_provider::stamp;

use super::burst::{LANES, burst, lanes};
use super::lab::{LLM_WORKERS, Lab, in_words, long_tailed};
use crate::builds::*;
use crate::results::metric::number;
use crate::results::{Metric, Sample, Section};
use crate::rig::{Plan, Rig, Settings};

const MOST_CALLS: usize = 10_000;
/// Up to here each call has a connection to the server, beside the server's own to the model.
const MOST_CONNECTIONS: usize = 5000;

struct Case {
    name: String,
    calls: usize,
    settings: Settings,
    plan: Plan,
    /// How long after the burst memory is read again.
    rest: Option<Duration>,
}

pub async fn run(lab: &mut Lab<'_>) -> anyhow::Result<()> {
    let (rig, options) = (lab.rig, lab.rig.options);
    let (latency, rest) = (long_tailed(options.millis(100, 500, 2000)), options.millis(2000, 60_000, 60_000));
    let most = if rig.requests.is_some() { MOST_CONNECTIONS } else { MOST_CALLS };
    let steps = options.pick(vec![100, 1000], vec![100, 1000, most], vec![100, 500, 1000, 3000, most]);
    let (most, warm_up) = (steps[steps.len() - 1], options.short_warm_up());
    let method = format!(
        "All the calls are due at one moment, and are timed from it, so the time includes opening their connections to \
         the model. So that all wait at once, the model holds them until the last has arrived, or for at most {:?}, and \
         then takes {}. Past {} calls, {LANES} connections collect the results in turn, so one slow call makes those \
         behind it look slow. \"A thread each\" is --llm-workers {MOST_CALLS}; for async and hybrid the same setting \
         bounds the calls in flight. A case with fewer threads has no hold. After the largest burst of the first round, \
         memory is read again after a rest of {rest:?}. A server that is kept between rounds is warmed for {warm_up:?}, \
         and has its memory a call only from the first round.",
        hold_limit(most),
        in_words(latency),
        number(MOST_CONNECTIONS as f64),
    );
    lab.describe("Waiting", method);
    let (plan, more) = (Plan::from(latency), [TINY_HTTP, POLLER_AGAIN, HYBRID, TOMCAT, TOMCAT_VIRTUAL]);
    let pool = options.llm_workers.map_or(LLM_WORKERS, Into::into);
    for &calls in options.pick(&[200][..], &[], &[500, 1000, MOST_CALLS]).iter().filter(|_| rig.requests.is_none()) {
        let name = format!("{} calls, {pool} threads", number(calls as f64));
        let case = Case { name, calls, settings: Settings::default(), plan, rest: None };
        let builds = options.all_builds(&options.choose(&[POLLER, ASYNC], &more));
        lab.rounds(builds, async |build| Ok(vec![trial(rig, build, &case).await?])).await?;
    }
    for calls in steps {
        let threads = if rig.requests.is_some() { "" } else { ", a thread each" };
        let case = Case {
            name: format!("{} calls{threads}", number(calls as f64)),
            calls,
            settings: Settings { llm_workers: Some(MOST_CALLS), warm_up: Some(warm_up), ..Settings::default() },
            plan: plan.holding(calls, hold_limit(calls)),
            rest: (calls == most).then_some(rest),
        };
        let usual: &[&str] = match calls {
            _ if calls == most => &[POLLER, ASYNC, HYBRID, TOMCAT, TOMCAT_VIRTUAL],
            1000 => &[TINY_HTTP, POLLER, POLLER_AGAIN, ASYNC, HYBRID, TOMCAT, TOMCAT_VIRTUAL],
            _ => &[POLLER, ASYNC],
        };
        lab.rounds(options.all_builds(&options.choose(usual, &more)), async |build| {
            // Java's handshakes make this the longest trial of all.
            let is_spared = calls == MOST_CALLS && matches!(build.launch, Launch::Tomcat(_)) && options.is_survey();
            Ok(if is_spared && rig.round.get() > 1 { Vec::new() } else { vec![trial(rig, build, &case).await?] })
        })
        .await?;
        note_shortfall(lab.section, &case.name, calls);
    }
    Ok(())
}

/// Long enough for the handshakes, and well within viva's --llm-timeout.
fn hold_limit(calls: usize) -> Duration {
    Duration::from_secs(10) + Duration::from_millis(2) * calls as u32
}

async fn trial(rig: &Rig<'_>, build: &Build, case: &Case) -> anyhow::Result<Sample> {
    let server = rig.serve(build, case.settings, case.plan).await?;
    let mut callers = server.callers(case.calls).await?;
    let connections = if case.calls > MOST_CONNECTIONS { LANES } else { case.calls };
    let mut lanes = lanes(&server.client, connections, &callers[0]).await;
    let patience = case.plan.p99 * 12 + hold_limit(case.calls) + Duration::from_secs(60);
    let load = async { (stamp::now(), burst(&server, &mut lanes, &mut callers, Instant::now(), patience).await) };
    let ((start, answers), usage) = server.measure(load).await?;
    let mut sample = Sample::new(&case.name, &[Metric::ResultP50]);
    answers?.add_to(&mut sample);
    usage.add_to(&mut sample);
    if case.plan.hold.is_some() {
        let gathered = rig.mock.report().await?.gathered_at.map(|at| stamp::between(start, at));
        sample.set(Metric::Gathered, gathered.map(|time| time.as_secs_f64() * 1e3));
        sample.headline.extend([Metric::Gathered, Metric::PeakMemory]);
        sample.at_once = Some(case.calls);
    }
    let Some(rest) = case.rest else { return Ok(sample) };
    sample.headline.push(Metric::MemoryPerCall);
    let is_first = rig.round.get() == 1;
    // A kept server still has what it grew by in the round before.
    if build.is_own() || is_first {
        usage.add_per_call(&mut sample);
    }
    let rests = [POLLER, ASYNC].contains(&build.name.as_str()) || rig.requests.is_some();
    if let Some(idle) = sample.get(Metric::IdleMemory).filter(|_| is_first && rests) {
        drop(lanes);
        tokio::time::sleep(rest).await;
        sample.set(Metric::KeptMemory, server.resident_mib().map(|now| now - idle));
        sample.headline.push(Metric::KeptMemory);
    }
    Ok(sample)
}

/// A server with fewer places than calls, or too slow to fill them within the hold, never has them all waiting.
fn note_shortfall(section: &mut Section, case: &str, calls: usize) {
    if let Some(short) = section.medians(case, Metric::PeakCalls, |peak| peak < calls as f64) {
        section.caveats.push(format!("In {case}, not all waited at once. The most that did: {short}."));
    }
}
