//! How long after the model answers does the client know, and at the cost of how many requests?

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use super::lab::Lab;
use crate::builds::*;
use crate::load::interview::{Member, State, poll};
use crate::load::pace::{open_loop, steady};
use crate::load::{Connection, Miss, Tally, within};
use crate::results::{Metric, Sample};
use crate::rig::{Latency, Server, Settings};

const CLIENTS_EACH: usize = 30;
const POLL_EVERY: Duration = Duration::from_secs(1);
const WAYS: [(Way, &str); 3] =
    [(Way::Polling, "polling each second"), (Way::LongPoll, "long poll"), (Way::Events, "SSE")];

#[derive(Clone, Copy)]
enum Way {
    Polling,
    LongPoll,
    Events,
}

#[derive(Default)]
struct Outcomes {
    tally: Tally,
    requests: u32,
    unsupported: Option<String>,
}

pub async fn run(lab: &mut Lab<'_>) -> anyhow::Result<()> {
    let rig = lab.rig;
    let call = rig.options.millis(2000, 2000, 8000);
    let method = format!(
        "The model takes exactly {call:?}. For each way of learning the result, {CLIENTS_EACH} members answer in the course \
         of one second. Added delay is the time from when the submit was due until the client has the result, less the \
         model's time. The pollers' timers are spread evenly over the second. Requests do not count the submit."
    );
    lab.describe("Delivery", method);
    let names = rig.options.choose(&[TINY_HTTP, POLLER, ASYNC], &[TOMCAT, TOMCAT_VIRTUAL]);
    lab.rounds(rig.options.all_builds(&names), async |build| {
        deliver(&rig.serve(build, Settings::default(), Latency::fixed(call)).await?, call).await
    })
    .await
}

async fn deliver(server: &Server<'_>, call: Duration) -> anyhow::Result<Vec<Sample>> {
    let clients = CLIENTS_EACH * WAYS.len();
    let (members, sent) = (RefCell::new(server.members(clients).await?), Cell::new(0));
    let outcomes = RefCell::new(WAYS.map(|_| Outcomes::default()));
    let load = async {
        let plan = steady(clients as f64, Duration::from_secs(1));
        open_loop(
            &server.client,
            Instant::now(),
            plan,
            || false,
            async |connection, planned| {
                let n = sent.replace(sent.get() + 1);
                let mut member = members.borrow_mut().pop().expect("the plan has one request for each member");
                let first_poll = planned + POLL_EVERY.mul_f64((n as f64 + 1.5) / clients as f64);
                let delivery = async {
                    let state = member.submit(connection).await?;
                    match WAYS[n % WAYS.len()].0 {
                        Way::Polling => by_polling(connection, &mut member, state, first_poll).await,
                        Way::LongPoll => member.result(connection, state).await,
                        Way::Events => by_events(connection, &mut member).await,
                    }
                };
                let outcome = within(planned, call + Duration::from_secs(30), delivery).await;
                let way = &mut outcomes.borrow_mut()[n % WAYS.len()];
                way.tally.record(planned + call, &outcome);
                match outcome {
                    Ok(requests) => way.requests += requests,
                    Err(Miss::Unsupported(reason)) => way.unsupported = Some(reason),
                    Err(_) => {}
                }
            },
        )
        .await;
    };
    let ((), usage) = server.measure(load).await?;
    let samples =
        WAYS.iter().zip(outcomes.into_inner()).map(|(&(_, case), Outcomes { tally, requests, unsupported })| {
            let mut sample =
                Sample { unsupported, ..Sample::new(case, &[Metric::AddedP50, Metric::RequestsPerResult]) };
            sample.times(&[Metric::AddedP50, Metric::AddedP99], &tally.successes);
            sample.set(Metric::AddedShare, tally.successes.quantile(0.99).map(|ms| ms / 10.0 / call.as_secs_f64()));
            sample.set(Metric::RequestsPerResult, f64::from(requests) / tally.successes.count() as f64);
            sample.outcomes(&tally);
            usage.judge(&mut sample);
            sample
        });
    Ok(samples.collect())
}

async fn by_polling(
    connection: &mut Connection<'_>,
    member: &mut Member<'_>,
    mut state: State,
    first: Instant,
) -> Result<u32, Miss> {
    let (request, mut requests) = (member.status_request(""), 0);
    while state == State::Pending {
        tokio::time::sleep_until((first + POLL_EVERY * requests).into()).await;
        requests += 1;
        state = poll(connection, &request).await?;
    }
    member.settle(state).map(|()| requests)
}

async fn by_events(connection: &mut Connection<'_>, member: &mut Member<'_>) -> Result<u32, Miss> {
    member.listen(connection).await?;
    while connection.read_more().await? {
        while let Some(end) = memchr::memchr(b'\n', &connection.body) {
            let line: Vec<u8> = connection.body.drain(..=end).collect();
            match line.strip_prefix(b"data:").map(State::of).transpose()? {
                None | Some(State::Pending) => {}
                Some(state) => return member.settle(state).map(|()| 1),
            }
        }
    }
    Err(std::io::Error::other("the event stream ended before the result").into())
}
