//! When requests are sent: on a plan (open loop), or each after the last reply (closed loop).

use std::cell::RefCell;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;

use super::{Client, Connection, Miss, Tally, within};

/// How long past its window a closed loop waits for its last replies.
const GRACE: Duration = Duration::from_secs(15);

/// Offsets from the start, for `rate` requests a second during `span`. They fall on whole milliseconds, so that a
/// high rate wakes the generator no more than a thousand times a second.
pub fn steady(rate: f64, span: Duration) -> impl Iterator<Item = Duration> + Send + 'static {
    (0u64..).map(move |n| Duration::from_millis((n as f64 * 1e3 / rate) as u64)).take_while(move |&at| at < span)
}

/// Begins `request` at each planned time, however many are unanswered, until the plan ends or `stop` is true.
/// Each gets a connection to itself, and its planned start to be timed from.
pub async fn open_loop<'a>(
    client: &'a Client,
    start: Instant,
    plan: impl Iterator<Item = Duration> + Send + 'static,
    stop: impl Fn() -> bool,
    request: impl AsyncFn(&mut Connection<'a>, Instant),
) {
    // A thread keeps the time, because tokio's timer is up to 2 ms late and that would count against the server.
    let (tick, mut ticks) = tokio::sync::mpsc::unbounded_channel();
    std::thread::spawn(move || {
        plan.map(|offset| start + offset).try_for_each(|planned| {
            std::thread::sleep(planned.saturating_duration_since(Instant::now()));
            tick.send(planned)
        })
    });
    let (mut idle, mut running, request) = (Vec::new(), FuturesUnordered::new(), &request);
    loop {
        tokio::select! {
            biased;
            Some(connection) = running.next() => idle.push(connection),
            planned = ticks.recv() => {
                let Some(planned) = planned.filter(|_| !stop()) else { break };
                let mut connection = idle.pop().unwrap_or_else(|| client.connection());
                running.push(async move {
                    client.send_lag.borrow_mut().record(planned.elapsed());
                    request(&mut connection, planned).await;
                    connection
                });
            }
        }
    }
    drop(ticks);
    running.count().await;
}

/// Each of `users` repeats `request` for `window`. Returns the tally, and the successes a second.
pub async fn closed_loop<'a, User>(
    client: &'a Client,
    users: &mut [User],
    window: Duration,
    request: impl AsyncFn(&mut Connection<'a>, &mut User) -> Result<(), Miss>,
) -> (Tally, f64) {
    let (start, tally) = (Instant::now(), RefCell::new(Tally::default()));
    join_all(users.iter_mut().map(async |user| {
        let mut connection = client.connection();
        let repeating = within(start, window + GRACE, async {
            while let Some(sent) = Some(Instant::now()).filter(|&now| now < start + window) {
                let outcome = request(&mut connection, user).await;
                tally.borrow_mut().record(sent, &outcome);
                if outcome.is_err() {
                    tokio::time::sleep(Duration::from_millis(10)).await;
                }
            }
            Ok(())
        });
        if repeating.await.is_err() {
            tally.borrow_mut().timed_out += 1;
        }
    }))
    .await;
    let tally = tally.into_inner();
    let rate = tally.successes.count() as f64 / start.elapsed().as_secs_f64();
    (tally, rate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_has_rate_times_span_requests() {
        for (rate, count) in [(0.5, 1), (100.0, 200), (2500.0, 5000)] {
            assert_eq!(steady(rate, Duration::from_secs(2)).count(), count);
        }
    }

    #[tokio::test]
    async fn an_open_loop_keeps_sending_while_nothing_is_answered() {
        let (client, start) = (Client::new(([127, 0, 0, 1], 0).into()), Instant::now());
        let (all_sent, planned) = (tokio::sync::Barrier::new(5), RefCell::new(Vec::new()));
        open_loop(
            &client,
            start,
            steady(1000.0, Duration::from_millis(5)),
            || false,
            async |_, at| {
                planned.borrow_mut().push((at - start).as_millis());
                all_sent.wait().await;
            },
        )
        .await;
        assert_eq!(planned.into_inner(), [0, 1, 2, 3, 4]);
    }
}
