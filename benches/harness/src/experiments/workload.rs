//! The operator's own latency and load.

use std::time::Duration;

use super::arrivals::arrivals;
use super::lab::{Lab, in_words};
use super::sizing::{self, Workload};
use crate::builds::*;
use crate::results::metric::number;
use crate::results::{Metric, Sample};
use crate::rig::{Plan, Settings};

const CASE: &str = "your workload";
/// Shorter than any real model's, and it keeps the rate of answers finite.
const SHORTEST_CALL: Duration = Duration::from_millis(50);

pub async fn run(lab: &mut Lab<'_>) -> anyhow::Result<()> {
    let (rig, options) = (lab.rig, lab.rig.options);
    let (latency, concurrency) = options.workload();
    anyhow::ensure!(
        latency.p50 >= SHORTEST_CALL,
        "--latency must be at least {SHORTEST_CALL:?}: Throughput covers an instant model"
    );
    let workload = Workload { concurrency, mean_call: latency.mean() };
    let workers = options.llm_workers.map_or(workload.llm_workers(), Into::into);
    let span = (workload.mean_call * options.pick(1, 2, 4)).max(options.millis(2000, 5000, 10_000));
    let method = format!(
        "The model takes {}. Answers arrive {} times a second for {} s, which keeps {concurrency} \
         calls waiting, and each is followed by a long poll. Every build has {workers} LLM workers. Meanwhile /v1/me is \
         read 100 times a second.",
        in_words(latency),
        number(workload.rate()),
        number(span.as_secs_f64()),
    );
    lab.describe("Your workload", method);
    let max_connections = (concurrency > 500).then_some(2 * concurrency + 1000);
    let settings = Settings { llm_workers: Some(workers), max_connections, ..Settings::default() };
    let names = [TINY_HTTP, POLLER, POLLER_AGAIN, ASYNC, HYBRID, TOMCAT, TOMCAT_VIRTUAL];
    lab.rounds(options.all_builds(&names), async |build| {
        let server = rig.serve(build, settings, Plan::default()).await?;
        let sample = Sample::new(CASE, &[Metric::ResultP50, Metric::LightP99, Metric::PeakMemory]);
        Ok(vec![arrivals(&server, sample, latency, concurrency, span, async {}).await?.0])
    })
    .await?;
    lab.section.advice = sizing::advice(&workload, options, lab.section, CASE);
    Ok(())
}
