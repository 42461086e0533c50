//! Many idle connections, and a node that dies.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use futures_util::future::join_all;

use super::burst::{LANES, beside_light};
use super::lab::{LIGHT_PATIENCE, Lab};
use super::throughput::for_each;
use crate::builds::*;
use crate::load::{Connection, within};
use crate::results::{Metric, Sample};
use crate::rig::{Latency, Rig, Settings};

const IDLE: usize = 10_000;
const ORPHANS: usize = 20;
/// No call ends within the experiment, so every new call at the mock is a takeover.
const ENDLESS: Duration = Duration::from_secs(100);

pub async fn run(lab: &mut Lab<'_>) -> anyhow::Result<()> {
    let rig = lab.rig;
    let hold = rig.options.millis(500, 1500, 4000);
    let method = format!(
        "10,000 connections each make one request and then stay idle for {hold:?}, while /v1/me is read 100 times a \
         second. Then each makes another. Separately, one of two nodes is killed with SIGKILL just after it has taken \
         {ORPHANS} answers, when their leases have longest to run, and the mock is watched until it has been called again \
         for all of them."
    );
    lab.describe("Resilience", method);
    lab.rounds(rig.options.own_builds(&[POLLER, ASYNC]), async |build| Ok(vec![idle(rig, build, hold).await?])).await?;
    // The lease decides this time, so more rounds add little.
    if rig.options.is_survey() {
        lab.round_count = 1;
    }
    lab.rounds(rig.options.own_builds(&[POLLER]), async |build| Ok(vec![takeover(rig, build).await?])).await
}

async fn idle(rig: &Rig<'_>, build: &Build, hold: Duration) -> anyhow::Result<Sample> {
    let settings = Settings { max_connections: Some(IDLE + 1000), ..Settings::default() };
    let server = rig.serve(build, settings, Latency::fixed(Duration::ZERO)).await?;
    let (client, reader) = (&server.client, server.caller().await?);
    let health = client.request("GET", "/healthz", "", "");
    let mut connections: Vec<_> = (0..IDLE).map(|_| client.connection()).collect();
    // Few at a time: a burst would start the server's on-demand workers, which are not the idle connections' cost.
    let use_all = async |connections: &mut [Connection<'_>]| -> usize {
        let lanes = connections.chunks_mut(IDLE / LANES * 25).map(async |lane| {
            let (start, mut served) = (Instant::now(), 0);
            for connection in lane {
                let answered = within(start, LIGHT_PATIENCE, connection.call(&health)).await.is_ok();
                served += usize::from(answered && connection.times_opened == 1);
            }
            served
        });
        join_all(lanes).await.into_iter().sum()
    };
    let load = async {
        use_all(&mut connections).await;
        let ((), light) = beside_light(client, Duration::ZERO, &reader, async |_| tokio::time::sleep(hold).await).await;
        (light, use_all(&mut connections).await)
    };
    let ((light, served), usage) = server.measure(load).await?;
    let mut sample = Sample::new("10,000 idle connections", &[Metric::PeakMemory, Metric::LightP99]);
    sample.light(&light.tally);
    sample.set(Metric::StillOpen, served as f64);
    sample.set(Metric::AddedThreads, usage.added_threads());
    usage.add_to(&mut sample);
    Ok(sample)
}

async fn takeover(rig: &Rig<'_>, build: &Build) -> anyhow::Result<Sample> {
    let doomed = rig.serve(build, Settings::default(), Latency::fixed(ENDLESS)).await?;
    let _survivor = rig.join(build, &doomed).await?;
    let mut members = doomed.members(ORPHANS).await?;
    for_each(&doomed, &mut members, async |connection, member| member.submit(connection).await.map(drop)).await?;
    calls_reach(rig, ORPHANS).await.context("before the kill")?;
    drop(members);
    let killed = Instant::now();
    drop(doomed);
    calls_reach(rig, 2 * ORPHANS).await.context("after the kill")?;
    let mut sample = Sample::new("a node is killed", &[Metric::Takeover]);
    sample.set(Metric::Takeover, killed.elapsed().as_secs_f64() * 1e3);
    Ok(sample)
}

async fn calls_reach(rig: &Rig<'_>, wanted: usize) -> anyhow::Result<()> {
    let deadline = Instant::now() + ENDLESS - Duration::from_secs(10);
    loop {
        let calls = rig.mock.report().await?.stats.calls;
        ensure!(calls <= wanted as u64, "the mock has had {calls} calls for {wanted}");
        if calls == wanted as u64 {
            return Ok(());
        }
        ensure!(Instant::now() < deadline, "the mock has had {calls} of {wanted} calls");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}
