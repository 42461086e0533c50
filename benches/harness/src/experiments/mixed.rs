//! What do waiting calls suffer while the local grader keeps the processor busy?

use std::time::{Duration, Instant};

use anyhow::Context;
use viva::weights::{self, GRADER};

use super::arrivals::arrivals;
use super::lab::{Lab, in_words, long_tailed};
use crate::builds::*;
use crate::load::interview::Member;
use crate::load::pace::closed_loop;
use crate::load::{Connection, Miss, within};
use crate::results::{Metric, Sample};
use crate::rig::{Plan, Settings};

const CALLS: usize = 50;
/// As many as the local grader takes at once.
const LOCAL_CLIENTS: usize = 4;
/// The first grade loads the weights.
const LOADING: Duration = Duration::from_secs(300);

pub async fn run(lab: &mut Lab<'_>) -> anyhow::Result<()> {
    let (rig, options) = (lab.rig, lab.rig.options);
    let (latency, span) = (long_tailed(options.millis(100, 300, 1000)), options.millis(1000, 3000, 10_000));
    let method = format!(
        "For {span:?}, answers arrive at the rate that keeps {CALLS} calls waiting on a model that takes {}, and /v1/me \
         is read 100 times a second. Added delay is the time to a result, less what the model took over that call. A viva \
         process has one grader, so the local one runs in a second viva on the same cores, with real weights and a \
         database of its own. In one case it is idle, and in the other {LOCAL_CLIENTS} members keep it busy.",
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
    let mut first = grader.members(1).await?;
    let loading = within(Instant::now(), LOADING, local_turn(&mut grader.client.connection(), &mut first[0])).await;
    loading.context("the local grader's first grade")?;
    lab.rounds(builds, async |build| {
        let server = rig.serve(build, Settings::default(), Plan::default()).await?;
        let sample = |case| Sample::new(case, &[Metric::LightP99, Metric::AddedP99]);
        let (alone, ()) = arrivals(&server, sample("the local grader is idle"), latency, CALLS, span, async {}).await?;
        let mut members = grader.members(LOCAL_CLIENTS).await?;
        let grading = closed_loop(&grader.client, &mut members, span + latency.p50, local_turn);
        let (mut beside, (grades, rate)) =
            arrivals(&server, sample("the local grader is busy"), latency, CALLS, span, grading).await?;
        beside.set(Metric::LocalGrades, rate);
        beside.headline.push(Metric::LocalGrades);
        beside.wrong = beside.wrong.or(grades.first_wrong);
        Ok(vec![alone, beside])
    })
    .await
}

async fn local_turn(connection: &mut Connection<'_>, member: &mut Member<'_>) -> Result<(), Miss> {
    member.turn(connection).await?;
    let status: serde_json::Value = serde_json::from_slice(&connection.body).unwrap_or_default();
    match &status["graded_by"] {
        grader if grader == "local" => Ok(()),
        grader => Err(Miss::Wrong(format!("the second viva graded by {grader}, and not with the local grader"))),
    }
}
