//! When each call is answered, and the counts of them.

use std::cell::RefCell;
use std::time::Duration;

use hdrhistogram::Histogram;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout_at};
use viva::llm::mock::Stats;
use viva::llm::mock::replies::Replies;
use viva_bench_provider::{Plan, Report, stamp};

pub struct Model {
    pub replies: Replies,
    run: RefCell<Run>,
    report: RefCell<Report>,
    /// How late timers fired, in microseconds.
    lags: RefCell<Histogram<u64>>,
}

/// A plan under way.
struct Run {
    plan: Plan,
    random: fastrand::Rng,
    arrivals: usize,
    first_arrival: Option<Instant>,
    /// Dropping it lets the held calls go.
    gate: Option<watch::Sender<()>>,
}

/// A call in flight. One that is dropped before [`Call::end`] was closed by its client.
pub struct Call {
    model: &'static Model,
    pub plan: Plan,
    pub latency: Duration,
    held: Option<(watch::Receiver<()>, Instant)>,
    has_ended: bool,
}

impl From<Plan> for Run {
    fn from(plan: Plan) -> Self {
        let (random, gate) = (fastrand::Rng::with_seed(plan.seed), Some(watch::Sender::new(())));
        Self { plan, random, arrivals: 0, first_arrival: None, gate }
    }
}

impl Default for Model {
    fn default() -> Self {
        let (run, lags) = (Run::from(Plan::default()), Histogram::new(3).expect("three digits are allowed"));
        Self { replies: Replies::default(), run: run.into(), report: RefCell::default(), lags: lags.into() }
    }
}

impl Model {
    pub fn follow(&self, plan: Plan) {
        self.run.replace(plan.into());
    }

    pub fn begin(&'static self) -> Call {
        let (run, report) = (&mut *self.run.borrow_mut(), &mut *self.report.borrow_mut());
        report.stats.calls += 1;
        report.stats.in_flight += 1;
        report.stats.peak = report.stats.peak.max(report.stats.in_flight);
        run.arrivals += 1;
        if run.plan.hold.is_some_and(|hold| hold.calls == run.arrivals) {
            (run.gate, report.gathered_at) = (None, Some(stamp::now()));
        }
        let first = *run.first_arrival.get_or_insert_with(Instant::now);
        let held = run.plan.hold.zip(run.gate.as_ref()).map(|(hold, gate)| (gate.subscribe(), first + hold.limit));
        let latency = run.plan.latency().sample(&mut run.random);
        Call { model: self, plan: run.plan, latency, held, has_ended: false }
    }

    pub fn count(&self, change: impl FnOnce(&mut Report)) {
        change(&mut self.report.borrow_mut());
    }

    pub fn report(&self) -> viva::http::Response {
        let (lags, mut report) = (self.lags.borrow(), self.report.borrow_mut());
        report.stats.timer_lag_p99_ms = lags.value_at_quantile(0.99) as f64 / 1e3;
        report.stats.timer_lag_max_ms = lags.max() as f64 / 1e3;
        viva::http::Response::json(200, &*report)
    }

    pub fn reset(&self) {
        self.lags.borrow_mut().reset();
        self.report.replace_with(|&mut Report { stats: Stats { in_flight, .. }, .. }| Report {
            stats: Stats { in_flight, peak: in_flight, ..Stats::default() },
            ..Report::default()
        });
    }
}

impl Call {
    /// Waits until the first token is due, and says when that was.
    pub async fn think(&mut self) -> Instant {
        if let Some((mut gate, limit)) = self.held.take() {
            let since = Instant::now();
            // Either way the hold is over.
            let _ = timeout_at(limit, gate.changed()).await;
            self.model.count(|report| report.held += since.elapsed());
        }
        let due = Instant::now() + self.latency;
        if !self.latency.is_zero() {
            self.wait_until(due).await;
        }
        due
    }

    pub async fn wait_until(&self, due: Instant) {
        sleep_until(due).await;
        self.model.lags.borrow_mut().record(due.elapsed().as_micros() as u64).expect("the histogram resizes itself");
    }

    pub fn end(mut self) {
        self.has_ended = true;
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.model.count(|report| {
            report.stats.in_flight -= 1;
            report.abandoned_at.extend((!self.has_ended).then(stamp::now));
        });
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    fn following(plan: Plan) -> &'static Model {
        let model = Box::leak(Box::<Model>::default());
        model.follow(plan);
        model
    }

    #[test]
    fn a_seed_repeats_its_latencies() {
        let draw = |seed| {
            let model = following(Plan { seed, ..Plan::from("1s,4s".parse::<viva::llm::mock::Latency>().unwrap()) });
            [(); 5].map(|()| model.begin().latency)
        };
        assert_eq!(draw(1), draw(1));
        assert_ne!(draw(1), draw(2));
    }

    #[tokio::test]
    async fn calls_are_held_until_all_have_come_and_one_that_is_dropped_counts_as_abandoned() {
        let model = following(Plan::default().holding(2, Duration::from_secs(3600)));
        let mut first = model.begin();
        let mut thinking = Box::pin(first.think());
        assert!((&mut thinking).now_or_never().is_none());
        drop(model.begin());
        assert!(thinking.now_or_never().is_some());
        first.end();
        let report = model.report.borrow();
        assert_eq!((report.stats.peak, report.stats.in_flight, report.abandoned_at.len()), (2, 0, 1));
    }
}
