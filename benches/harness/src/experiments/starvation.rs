//! Does a burst of slow calls delay everything else?

use std::time::Duration;

use super::burst::{beside_light, burst, lanes};
use super::lab::{Lab, in_words, long_tailed};
use crate::builds::*;
use crate::results::{Metric, Sample};
use crate::rig::Settings;

const CALLS: usize = 100;
const MARGIN: Duration = Duration::from_millis(400);

pub async fn run(lab: &mut Lab<'_>) -> anyhow::Result<()> {
    let (rig, options) = (lab.rig, lab.rig.options);
    let (latency, calls, headline): (_, _, &[_]) = if rig.requests.is_some() {
        let (latency, calls) = options.workload();
        let method = format!(
            "The file's slow request is sent {calls} times at once, and the model takes {}. Meanwhile its light request \
             is sent 100 times a second. Time to result is the time to the slow request's reply.",
            in_words(latency)
        );
        lab.section.name = "service".into();
        lab.describe("Your service", method);
        (latency, calls, &[Metric::LightP99, Metric::ResultP50])
    } else {
        let latency = long_tailed(options.millis(200, 300, 2000));
        let method = format!(
            "{CALLS} members answer at the same moment, and the model takes {}. Meanwhile another member reads /v1/me \
             100 times a second, each request timed from when it was due. The light endpoint's figures cover the time \
             from the submits to the last result.",
            in_words(latency)
        );
        lab.describe("Starvation", method);
        (latency, CALLS, &[Metric::LightP99, Metric::AcceptP50, Metric::PeakMemory])
    };
    let usual = [TINY_HTTP, POLLER, POLLER_AGAIN, ASYNC, IN_TRANSACTION, ON_REQUEST_THREAD, TOMCAT, TOMCAT_VIRTUAL];
    lab.rounds(options.all_builds(&options.choose(&usual, &[HYBRID])), async |build| {
        let server = rig.serve(build, Settings::default(), latency).await?;
        let (reader, mut callers) = (server.caller().await?, server.callers(calls).await?);
        let mut lanes = lanes(&server.client, calls, &reader).await;
        let patience = latency.p99 * 15 + Duration::from_secs(30);
        let work = async |start| burst(&server, &mut lanes, &mut callers, start, patience).await;
        let ((answers, light), usage) = server.measure(beside_light(&server.client, MARGIN, &reader, work)).await?;
        let mut sample = Sample::new(format!("{calls} calls at once"), headline);
        answers?.add_to(&mut sample);
        sample.light(&light.tally);
        sample.timeline = light.timeline;
        usage.add_to(&mut sample);
        Ok(vec![sample])
    })
    .await
}
