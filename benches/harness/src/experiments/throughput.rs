//! How much work a second, when nothing waits for the model?

use std::time::{Duration, Instant};

use anyhow::Context;
use futures_util::future::try_join_all;

use super::lab::{LIGHT_PATIENCE, Lab};
use crate::builds::*;
use crate::load::interview::{Member, State};
use crate::load::pace::closed_loop;
use crate::load::{Connection, Miss, Tally, within};
use crate::results::{Metric, Sample};
use crate::rig::{Plan, Rig, SHORT_WARM_UP, Server, Settings};

pub const CLIENTS: usize = 64;
/// Polls take a short path, which a JIT compiler soon has. It must also end well within a call's time-out.
const POLLS_WARM_UP: Duration = Duration::from_secs(8);

pub async fn run(lab: &mut Lab<'_>) -> anyhow::Result<()> {
    let (rig, options) = (lab.rig, lab.rig.options);
    let (window, read_window) = (options.millis(700, 2500, 8000), options.millis(500, 1200, 4000));
    let method = format!(
        "{CLIENTS} clients each send the next request as soon as the last is answered, so these are rates, not \
         latencies. A turn is a PUT of a 370-character answer and a long poll for its result, with a model that answers \
         at once; every fifth turn also starts an interview. Turns run for {window:?}. /v1/me and polls of a pending \
         answer run for {read_window:?} each: on the node that took the answer, and on a second with the same stores."
    );
    lab.describe("Throughput", method);
    lab.section.separate_scales = true;
    let usual = [TINY_HTTP, POLLER, POLLER_AGAIN, ASYNC, TOMCAT, TOMCAT_VIRTUAL, TOMCAT_UNCACHED];
    lab.rounds(options.all_builds(&options.choose(&usual, &[HYBRID])), async |build| {
        Ok(vec![turns(rig, build, Settings::default(), "interview turns", window).await?])
    })
    .await?;
    // The hybrid serves reads exactly as the poller does.
    lab.rounds(options.all_builds(&usual), async |build| reads(rig, build, read_window).await).await
}

pub async fn turns(
    rig: &Rig<'_>,
    build: &Build,
    settings: Settings,
    case: &str,
    window: Duration,
) -> anyhow::Result<Sample> {
    let server = rig.serve(build, settings, Plan::default()).await?;
    let mut members = server.members(CLIENTS).await?;
    let load =
        closed_loop(&server.client, &mut members, window, async |connection, member| member.turn(connection).await);
    rate(&server, case, load).await
}

async fn reads(rig: &Rig<'_>, build: &Build, window: Duration) -> anyhow::Result<Vec<Sample>> {
    let server =
        rig.serve(build, Settings::default(), Plan::default().holding(usize::MAX, Duration::from_secs(3600))).await?;
    let mut members = server.members(CLIENTS).await?;
    let mut samples = vec![me(&server, &members, window).await?];
    let submit =
        async |connection: &mut Connection<'_>, member: &mut Member<'_>| member.submit(connection).await.map(drop);
    for_each(&server, &mut members, submit).await.context("cannot submit the answers to poll")?;
    samples.push(rate(&server, "status polls", polls(&server, &members, window)).await?);
    if !matches!(build.launch, Launch::Running(_)) {
        let (other, is_new) = rig.join(build, &server).await.context("the second node")?;
        let is_cold = is_new && !build.is_own();
        polls(&other, &members, if is_cold { POLLS_WARM_UP.min(rig.options.warm_up()) } else { SHORT_WARM_UP }).await;
        samples.push(rate(&other, "status polls on another node", polls(&other, &members, window)).await?);
    }
    rig.mock.follow(Plan::default()).await?;
    let wait = async |connection: &mut Connection<'_>, member: &mut Member<'_>| {
        member.result(connection, State::Pending).await.map(drop)
    };
    for_each(&server, &mut members, wait).await.context("the polled answers got no result")?;
    Ok(samples)
}

async fn polls(server: &Server<'_>, members: &[Member<'_>], window: Duration) -> (Tally, f64) {
    let mut requests: Vec<_> = members.iter().map(|member| member.status_request("")).collect();
    closed_loop(&server.client, &mut requests, window, async |connection, request| {
        match State::of(connection.call(request).await?)? {
            State::Pending => Ok(()),
            State::Completed => Err(Miss::Wrong("an answer was graded before the model replied".into())),
            State::Failed => Err(Miss::Failed),
        }
    })
    .await
}

async fn me(server: &Server<'_>, members: &[Member<'_>], window: Duration) -> anyhow::Result<Sample> {
    let mut readers: Vec<_> = members.iter().map(|member| (member, member.me_request())).collect();
    let load = closed_loop(&server.client, &mut readers, window, async |connection, (member, request)| {
        member.read_me(connection, request).await
    });
    rate(server, "/v1/me", load).await
}

pub async fn rate(server: &Server<'_>, case: &str, load: impl Future<Output = (Tally, f64)>) -> anyhow::Result<Sample> {
    let ((tally, rate), usage) = server.measure(load).await?;
    let mut sample = Sample::new(case, &[Metric::Rate]);
    sample.set(Metric::Rate, rate);
    sample.outcomes(&tally);
    usage.add_to(&mut sample);
    Ok(sample)
}

/// Untimed set-up: one step for every member at once.
pub async fn for_each<'a>(
    server: &'a Server<'_>,
    members: &mut [Member<'_>],
    step: impl AsyncFn(&mut Connection<'a>, &mut Member<'_>) -> Result<(), Miss>,
) -> Result<(), Miss> {
    let steps = members.iter_mut().map(async |member| step(&mut server.client.connection(), member).await);
    within(Instant::now(), LIGHT_PATIENCE, try_join_all(steps)).await.map(drop)
}
