//! Loads that several experiments share: many submits at once, and light requests beside them.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use futures_util::future::join_all;

use super::lab::LIGHT_PATIENCE;
use crate::load::interview::State;
use crate::load::pace::{open_loop, steady};
use crate::load::{Caller, Client, Connection, Tally, Times, within};
use crate::results::{Metric, Sample};
use crate::rig::Server;

/// A connection for each of 10,000 calls would not fit beside the server's 10,000 connections to the model.
pub const LANES: usize = 100;
const LIGHT_RATE: f64 = 100.0;

#[derive(Default)]
pub struct Answers {
    accepted: Times,
    pub results: Tally,
}

impl Answers {
    /// A request file's reply is the result itself, so there is no time to a 202.
    pub fn accept(&mut self, due: Instant, state: State) {
        if state == State::Pending {
            self.accepted.record(due.elapsed());
        }
    }

    pub fn add_to(&self, sample: &mut Sample) {
        if self.accepted.count() > 0 {
            sample.times(&[Metric::AcceptP50, Metric::AcceptP99], &self.accepted);
        }
        sample.results(&self.results);
    }
}

/// A member's are opened beforehand, as those of clients who have just read their question would be.
pub async fn lanes<'a>(client: &'a Client, count: usize, caller: &Caller<'_>) -> Vec<Connection<'a>> {
    join_all((0..count).map(async |_| {
        let mut connection = client.connection();
        if matches!(caller, Caller::Member(_)) {
            // One that fails is opened again by its first timed request.
            let _ = within(Instant::now(), LIGHT_PATIENCE, caller.light(&mut connection)).await;
        }
        connection
    }))
    .await
}

/// Every caller asks at `start`. Each lane sends its share of the requests, then waits for their results in turn.
pub async fn burst(
    server: &Server<'_>,
    lanes: &mut [Connection<'_>],
    callers: &mut [Caller<'_>],
    start: Instant,
    patience: Duration,
) -> anyhow::Result<Answers> {
    let (answers, share) = (RefCell::new(Answers::default()), callers.len().div_ceil(lanes.len()));
    join_all(lanes.iter_mut().zip(callers.chunks_mut(share)).map(async |(connection, callers)| {
        let mut accepted = Vec::new();
        for caller in callers {
            match within(start, patience, caller.submit(connection)).await {
                Ok(state) => {
                    answers.borrow_mut().accept(start, state);
                    accepted.push((caller, state));
                }
                miss => answers.borrow_mut().results.record(start, &miss),
            }
        }
        for (caller, state) in accepted {
            let outcome = within(start, patience, caller.result(connection, state)).await;
            answers.borrow_mut().results.record(start, &outcome);
        }
    }))
    .await;
    // A service that replies before it calls the model is still watched while those calls wait.
    if server.rig.requests.is_some() {
        server.rig.mock.quiet(patience.saturating_sub(start.elapsed())).await?;
    }
    Ok(answers.into_inner())
}

/// Light requests, 100 a second.
#[derive(Default)]
pub struct Light {
    /// Only those planned while the main work ran.
    pub tally: Tally,
    pub timeline: Vec<(f64, Option<f64>)>,
}

/// Runs `work` with light requests beside it, from `margin` before it starts until `margin` after it ends.
pub async fn beside_light<T>(
    client: &Client,
    margin: Duration,
    reader: &Caller<'_>,
    work: impl AsyncFnOnce(Instant) -> T,
) -> (T, Light) {
    let (first, started, ended) = (Instant::now(), Cell::new(None), Cell::new(None::<Instant>));
    let light = RefCell::new(Light::default());
    let over = || ended.get().is_some_and(|ended| ended.elapsed() >= margin);
    let lights = open_loop(client, first, steady(LIGHT_RATE, Duration::MAX), over, async |connection, planned| {
        let during = started.get().is_some() && ended.get().is_none();
        let outcome = within(planned, LIGHT_PATIENCE, reader.light(connection)).await;
        let mut light = light.borrow_mut();
        if during {
            light.tally.record(planned, &outcome);
        }
        let at = (planned - first).as_secs_f64() - margin.as_secs_f64();
        light.timeline.push((at, outcome.ok().map(|()| planned.elapsed().as_micros() as f64 / 1e3)));
    });
    let working = async {
        tokio::time::sleep(margin).await;
        let start = Instant::now();
        started.set(Some(start));
        let outcome = work(start).await;
        ended.set(Some(Instant::now()));
        outcome
    };
    let (outcome, ()) = tokio::join!(working, lights);
    (outcome, light.into_inner())
}
