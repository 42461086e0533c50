//! What happens when more arrives than can be done?

use std::cell::RefCell;
use std::time::{Duration, Instant};

use anyhow::ensure;

use super::lab::{LLM_WORKERS, Lab};
use super::throughput;
use crate::builds::*;
use crate::load::pace::{open_loop, steady};
use crate::load::{Miss, Tally, within};
use crate::results::metric::number;
use crate::results::{Metric, Sample};
use crate::rig::{Latency, Server, Settings};

/// Multiples of capacity, run one after another on the same server.
const LOADS: [f64; 4] = [0.5, 1.0, 2.0, 5.0];
/// Answers a second: the model's latency is set so that the LLM workers can grade this many.
const CAPACITY: f64 = 500.0;
/// viva's default queue of 1,000 takes 2 s at that rate, so a bounded server has time to spare.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
struct Step {
    /// The answers that were due during the step.
    tally: Tally,
    /// The results that arrived during the step, whenever their answers were due.
    arrived: u32,
}

pub async fn run(lab: &mut Lab<'_>) -> anyhow::Result<()> {
    let (rig, options) = (lab.rig, lab.rig.options);
    let workers = options.llm_workers.map_or(LLM_WORKERS, Into::into);
    let call = Duration::from_millis((workers as f64 * 1e3 / CAPACITY).ceil() as u64);
    let (step, window) = (options.millis(1000, 1500, 3000), options.millis(500, 5000, 5000));
    let patience = PATIENCE + call;
    let sizes = if rig.requests.is_some() { &[][..] } else { options.pick(&[4, 20][..], &[], &[4, 6, 10, 20, 40, 80]) };
    let mut method = format!(
        "{workers} LLM workers and a model that takes {call:?} can grade {CAPACITY} answers a second. Answers arrive at \
         half that rate, then at once, twice and five times it, for {step:?} each, whatever the server replies. A \
         client gives up after {patience:?}."
    );
    if rig.requests.is_some() {
        method += " An answer is the file's slow request. Give the most calls that your service makes at once as --llm-workers.";
    }
    if !sizes.is_empty() {
        method +=
            &format!(" Then whole turns run for {window:?}, as in Throughput, with database pools of several sizes.");
    }
    lab.describe("Overload", method);
    let names = options.choose(&[POLLER, ASYNC, UNBOUNDED], &[TINY_HTTP, TOMCAT, TOMCAT_VIRTUAL]);
    lab.rounds(options.all_builds(&names), async |build| {
        // Unbounded means that nothing is refused, connections included.
        let settings = Settings { max_connections: (build.name == UNBOUNDED).then_some(15_000), ..Settings::default() };
        ramp(&rig.serve(build, settings, Latency::fixed(call)).await?, step, patience).await
    })
    .await?;
    for &size in sizes {
        let (settings, case) =
            (Settings { db_pool: Some(size), ..Settings::default() }, format!("turns, database pool of {size}"));
        lab.rounds(options.own_builds(&[POLLER, ASYNC]), async |build| {
            Ok(vec![throughput::turns(rig, build, settings, &case, window).await?])
        })
        .await?;
    }
    Ok(())
}

async fn ramp(server: &Server<'_>, span: Duration, patience: Duration) -> anyhow::Result<Vec<Sample>> {
    let plan =
        move || (0..).zip(LOADS).flat_map(move |(n, load)| steady(load * CAPACITY, span).map(move |at| span * n + at));
    // A member can have one answer pending, so a server that refuses nothing may hold one for nearly every arrival.
    let free = RefCell::new(server.callers(plan().count() - (CAPACITY * span.as_secs_f64()) as usize).await?);
    let (steps, starved) = (RefCell::new(LOADS.map(|_| Step::default())), std::cell::Cell::new(false));
    let load = async {
        let start = Instant::now();
        let step_at = |time: Instant| ((time - start).as_millis() / span.as_millis()) as usize;
        open_loop(
            &server.client,
            start,
            plan(),
            || false,
            async |connection, planned| {
                let Some(mut caller) = free.borrow_mut().pop() else { return starved.set(true) };
                let outcome = within(planned, patience, caller.turn(connection)).await;
                let mut steps = steps.borrow_mut();
                steps[step_at(planned)].tally.record(planned, &outcome);
                if let (Ok(()), Some(step)) = (&outcome, steps.get_mut(step_at(Instant::now()))) {
                    step.arrived += 1;
                }
                if matches!(outcome, Ok(()) | Err(Miss::Refused)) {
                    free.borrow_mut().push(caller);
                }
            },
        )
        .await;
    };
    let ((), usage) = server.measure(load).await?;
    let steps = steps.into_inner();
    let peak = steps.iter().map(|step| step.arrived).max().unwrap_or_default();
    ensure!(peak > 0, "no answer was graded");
    let mut whole = Sample::new("the whole ramp", &[]);
    usage.add_to(&mut whole);
    if starved.get() {
        whole.void = Some("the generator ran out of members".into());
    }
    let samples = LOADS.into_iter().zip(steps).map(|(load, Step { tally, arrived })| {
        let headline: &[_] = match load {
            5.0 => &[Metric::ShareOfPeak, Metric::InTime, Metric::RefusalP99, Metric::ResultP50],
            _ => &[Metric::InTime, Metric::ResultP50],
        };
        let mut sample =
            Sample { void: whole.void.clone(), ..Sample::new(format!("{}× capacity", number(load)), headline) };
        let graded = tally.successes.count() as f64;
        sample.set(Metric::Offered, load * CAPACITY);
        sample.set(Metric::Rate, f64::from(arrived) / span.as_secs_f64());
        sample.set(Metric::ShareOfPeak, 100.0 * f64::from(arrived) / f64::from(peak));
        sample.set(Metric::InTime, 100.0 * graded / (graded + (tally.timed_out + tally.errors) as f64));
        sample.set(Metric::RefusalP99, tally.refusals.quantile(0.99));
        sample.results(&tally);
        sample
    });
    let mut samples: Vec<_> = samples.collect();
    samples.push(whole);
    Ok(samples)
}
