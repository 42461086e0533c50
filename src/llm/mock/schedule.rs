//! The replies that are waiting for their time, the thread that sends them, and the counts of both.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use serde_json::json;

use crate::http::{Responder, Response, Stream};

/// The body of `GET /stats`.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Stats {
    pub calls: u64,
    pub failures: u64,
    pub in_flight: usize,
    pub peak: usize,
    /// How late replies left their timers. If this is large, a benchmark is measuring the mock.
    pub timer_lag_p99_ms: f64,
    pub timer_lag_max_ms: f64,
}

pub enum Due {
    Whole(Responder, Response),
    /// With the time between them.
    Pieces(Stream, std::vec::IntoIter<Vec<u8>>, Duration),
}

impl Due {
    /// Gives what is left, and how much later that is due.
    fn send(self) -> Option<(Duration, Self)> {
        match self {
            Self::Whole(responder, response) => responder.send(response),
            Self::Pieces(stream, pieces, Duration::ZERO) => drop(stream.write(&pieces.as_slice().concat())),
            Self::Pieces(stream, mut pieces, gap) => {
                let goes_on = stream.write(&pieces.next()?) && pieces.len() > 0;
                return goes_on.then_some((gap, Self::Pieces(stream, pieces, gap)));
            }
        }
        None
    }
}

pub struct Schedule {
    capacity: usize,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// By due time, then by arrival.
    waiting: BTreeMap<(Instant, u64), Due>,
    arrivals: u64,
    stats: Stats,
    /// How many timers were late by each number of tenths of a millisecond, rounded up.
    lags: BTreeMap<u64, u64>,
    stopped: bool,
}

impl Schedule {
    pub fn start(capacity: usize) -> std::io::Result<Arc<Self>> {
        let schedule = Arc::new(Self { capacity, state: Mutex::default(), changed: Condvar::new() });
        let timer = schedule.clone();
        std::thread::Builder::new().name("mock-timer".into()).spawn(move || timer.send_when_due())?;
        Ok(schedule)
    }

    pub fn send_after(&self, latency: Duration, mut reply: Due) {
        let due = Instant::now() + latency;
        let mut state = self.state.lock();
        let in_flight = state.waiting.len() + 1;
        if let Due::Whole(_, response) = &mut reply
            && in_flight > self.capacity
        {
            let error = json!({"error": {"message": "The mock holds as many calls as it can."}});
            *response = Response::json(503, &error).with_header("Retry-After", "1");
        }
        state.stats.calls += 1;
        state.stats.failures += u64::from(matches!(&reply, Due::Whole(_, response) if response.status != 200));
        state.stats.peak = state.stats.peak.max(in_flight);
        if latency.is_zero() && matches!(reply, Due::Whole(..)) || in_flight > self.capacity {
            drop(state);
            return drop(reply.send());
        }
        if state.waiting.first_key_value().is_none_or(|(&(next, _), _)| due < next) {
            self.changed.notify_one();
        }
        state.arrivals += 1;
        let key = (due, state.arrivals);
        state.waiting.insert(key, reply);
    }

    pub fn stats(&self) -> Stats {
        let state = self.state.lock();
        let slowest_hundredth = state.lags.values().sum::<u64>() / 100;
        let lag_after = |skipped: u64| {
            let mut seen = 0;
            let lag = state.lags.iter().rev().find(|&(_, count)| {
                seen += count;
                seen > skipped
            });
            lag.map_or(0.0, |(&tenths, _)| tenths as f64 / 10.0)
        };
        Stats {
            in_flight: state.waiting.len(),
            timer_lag_p99_ms: lag_after(slowest_hundredth),
            timer_lag_max_ms: lag_after(0),
            ..state.stats
        }
    }

    pub fn reset(&self) {
        let mut state = self.state.lock();
        state.stats = Stats { peak: state.waiting.len(), ..Stats::default() };
        state.lags.clear();
    }

    pub fn stop(&self) {
        self.state.lock().stopped = true;
        self.changed.notify_one();
    }

    fn send_when_due(&self) {
        let mut state = self.state.lock();
        while !state.stopped {
            let Some(next) = state.waiting.first_entry() else {
                self.changed.wait(&mut state);
                continue;
            };
            let due = next.key().0;
            let Some(lag) = Instant::now().checked_duration_since(due) else {
                self.changed.wait_until(&mut state, due);
                continue;
            };
            let ((_, arrival), reply) = next.remove_entry();
            *state.lags.entry(lag.as_micros().div_ceil(100) as u64).or_default() += 1;
            if let Some((gap, rest)) = MutexGuard::unlocked(&mut state, || reply.send()) {
                state.waiting.insert((due + gap, arrival), rest);
            }
        }
    }
}
