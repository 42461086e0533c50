//! Does the rate last, as the tables grow and autovacuum runs?

use std::cell::Cell;
use std::time::Instant;

use super::lab::Lab;
use super::throughput::{CLIENTS, rate};
use crate::builds::*;
use crate::load::pace::closed_loop;
use crate::results::Metric;
use crate::rig::{Plan, Settings};

const CASE: &str = "sustained turns";

pub async fn run(lab: &mut Lab<'_>) -> anyhow::Result<()> {
    let (rig, options) = (lab.rig, lab.rig.options);
    // A member's quota holds some 75,000 turns, so the members last up to about 30,000 turns a second.
    let window = options.millis(3000, 150_000, 150_000);
    let method = format!(
        "{CLIENTS} clients make turns as in Throughput, for {window:?}, on a database that starts empty. Autovacuum has \
         Postgres's default settings, and is counted once for each table that it finishes."
    );
    lab.describe("Endurance", method);
    let more: &[&str] = if options.builds.is_empty() { &[] } else { &[TINY_HTTP, HYBRID, TOMCAT_VIRTUAL] };
    let builds = options.all_builds(&[&[POLLER, ASYNC, TOMCAT], more].concat());
    lab.rounds(builds, async |build| {
        let server = rig.serve(build, Settings::default(), Plan::default()).await?;
        let (mut members, before, late) = (server.members(CLIENTS).await?, server.vacuums().await?, Cell::new(0));
        let load = async {
            let start = Instant::now();
            closed_loop(&server.client, &mut members, window, async |connection, member| {
                member.turn(connection).await?;
                late.update(|count| count + u32::from((window * 4 / 5..window).contains(&start.elapsed())));
                Ok(())
            })
            .await
        };
        let mut sample = rate(&server, CASE, load).await?;
        sample.set(Metric::LateRate, f64::from(late.get()) / (window / 5).as_secs_f64());
        sample.set(Metric::Vacuums, server.vacuums().await?.zip(before).map(|(after, before)| after - before));
        sample.headline.push(Metric::LateRate);
        Ok(vec![sample])
    })
    .await?;
    let counts = lab.section.medians(CASE, Metric::Vacuums, |_| true);
    lab.section.caveats.extend(counts.map(|counts| format!("Times that autovacuum ran: {counts}.")));
    Ok(())
}
