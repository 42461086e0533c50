//! What do waiting calls suffer while the local grader keeps the processor busy?

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use futures_util::future::try_join_all;
use viva::weights::{self, GRADER};

use super::arrivals::arrivals;
use super::lab::{Lab, in_words, long_tailed};
use crate::builds::*;
use crate::load::within;
use crate::results::{Metric, Sample};
use crate::rig::{Plan, Server, Settings};

const CALLS: usize = 50;
/// For one local grade. The first loads the weights.
const PATIENCE: Duration = Duration::from_secs(300);

pub async fn run(lab: &mut Lab<'_>) -> anyhow::Result<()> {
    let (rig, options) = (lab.rig, lab.rig.options);
    let (latency, span) = (long_tailed(options.millis(100, 300, 1000)), options.millis(1000, 3000, 10_000));
    // The local grader takes four at once.
    let clients = options.pick(1, 4, 4);
    let method = format!(
        "For {span:?}, answers arrive at the rate that keeps {CALLS} calls waiting on a model that takes {}, and /v1/me \
         is read 100 times a second. Added delay is the time to a result, less what the model took over that call. A viva \
         process has one grader, so the local one runs in a second viva on the same cores, with real weights and a \
         database of its own. In one case it is idle, and in the other it is kept busy with {clients} at a time.",
        in_words(latency)
    );
    lab.describe("Mixed", method);
    let builds = options.all_builds(&options.choose(&[POLLER, ASYNC], &[TINY_HTTP, HYBRID, TOMCAT, TOMCAT_VIRTUAL]));
    if builds.is_empty() {
        return Ok(());
    }
    let Some(models) = weights::Settings { models: options.models.clone() }.find(&GRADER) else {
        let viva = rig.programs.join("viva");
        eprintln!("  Not run: the local grader has no weights. Run `{} models fetch grader`.", viva.display());
        lab.section.caveats.push("Not run: the local grader has no weights. Run `viva models fetch grader`.".into());
        lab.section.is_skipped = true;
        return Ok(());
    };
    let grader = rig.local_grader(&models).await.context("the local grader")?;
    keep_grading(&grader, 1, Duration::ZERO).await.context("the local grader's first grade")?;
    lab.rounds(builds, async |build| {
        let server = rig.serve(build, Settings::default(), Plan::default()).await?;
        let sample = |case| Sample::new(case, &[Metric::LightP99, Metric::AddedP99]);
        let (alone, ()) = arrivals(&server, sample("the local grader is idle"), latency, CALLS, span, async {}).await?;
        let grading = keep_grading(&grader, clients, span + latency.p50);
        let (mut beside, rate) =
            arrivals(&server, sample("the local grader is busy"), latency, CALLS, span, grading).await?;
        beside.set(Metric::LocalGrades, rate.context("the local grader")?);
        beside.headline.push(Metric::LocalGrades);
        Ok(vec![alone, beside])
    })
    .await
}

/// Returns the grades a second. It waits for the last, however slow, so that none runs on into another case.
async fn keep_grading(grader: &Server<'_>, clients: usize, span: Duration) -> anyhow::Result<f64> {
    let (members, start) = (grader.members(clients).await?, Instant::now());
    let grading = members.into_iter().map(async |mut member| {
        let (mut connection, mut grades) = (grader.client.connection(), 0);
        while grades == 0 || start.elapsed() < span {
            within(Instant::now(), PATIENCE, member.turn(&mut connection)).await?;
            let by = &serde_json::from_slice::<serde_json::Value>(&connection.body)?["graded_by"];
            ensure!(by == "local", "an answer was graded by {by}");
            grades += 1;
        }
        Ok(f64::from(grades))
    });
    Ok(try_join_all(grading).await?.iter().sum::<f64>() / start.elapsed().as_secs_f64())
}
