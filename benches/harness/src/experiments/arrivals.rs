//! A steady load of calls, with light requests beside them.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use viva_bench_provider::stamp::{self, Stamp};

use super::burst::{Answers, beside_light};
use super::sizing::Workload;
use crate::load::pace::{open_loop, steady};
use crate::load::{Connection, Miss, Times, within};
use crate::results::{Metric, Sample};
use crate::rig::{Latency, Plan, Server};

/// For `span`, answers arrive at the rate that keeps `concurrency` calls waiting. `beside` starts with them.
pub async fn arrivals<T>(
    server: &Server<'_>,
    mut sample: Sample,
    latency: Latency,
    concurrency: usize,
    span: Duration,
    beside: impl Future<Output = T>,
) -> anyhow::Result<(Sample, T)> {
    server.rig.mock.follow(Plan { tells_latency: true, ..latency.into() }).await?;
    let (client, reader) = (&server.client, server.caller().await?);
    let (rate, patience) =
        (Workload { concurrency, mean_call: latency.mean() }.rate(), latency.p99 * 4 + Duration::from_secs(30));
    // Enough for every worker and every place in the queue, past which answers are refused.
    let free = RefCell::new(server.callers(steady(rate, span).count().min(2 * concurrency + 1500)).await?);
    let (answers, added, starved) =
        (RefCell::new(Answers::default()), RefCell::new(Times::default()), Cell::new(false));
    let answer = async |connection: &mut Connection<'_>, planned: Instant| {
        let Some(mut caller) = free.borrow_mut().pop() else { return starved.set(true) };
        let turn = async {
            let state = caller.submit(connection).await?;
            answers.borrow_mut().accept(planned, state);
            caller.result(connection, state).await
        };
        let outcome = within(planned, patience, turn).await;
        answers.borrow_mut().results.record(planned, &outcome);
        if let (Ok(()), Some((told, _))) = (&outcome, Stamp::find(&connection.body)) {
            added.borrow_mut().record(stamp::between(told.time, stamp::ticks(planned.elapsed())));
        }
        if matches!(outcome, Ok(()) | Err(Miss::Refused)) {
            free.borrow_mut().push(caller);
        }
    };
    let work = async |start| open_loop(client, start, steady(rate, span), || false, answer).await;
    let load = async { tokio::join!(beside_light(client, Duration::ZERO, &reader, work), beside) };
    let ((((), light), outcome), usage) = server.measure(load).await?;
    sample.set(Metric::Offered, rate);
    answers.borrow().add_to(&mut sample);
    sample.times(&[Metric::AddedP50, Metric::AddedP99], &added.borrow());
    sample.light(&light.tally);
    usage.add_to(&mut sample);
    if starved.get() {
        sample.void = Some("the generator ran out of members".into());
    }
    Ok((sample, outcome))
}
