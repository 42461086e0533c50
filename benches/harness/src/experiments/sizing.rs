//! Pool sizes by Little's law, and which model suits a workload.

use std::num::NonZeroUsize;
use std::time::Duration;

use crate::builds::{ASYNC, POLLER};
use crate::options::Options;
use crate::results::metric::number;
use crate::results::stats::Verdict;
use crate::results::{Metric, Section};

/// viva's defaults. Smaller pools would save next to nothing, and leave no room for a burst.
const HTTP_WORKERS: usize = 30;
const DB_POOL: usize = 10;

pub struct Workload {
    pub concurrency: usize,
    pub mean_call: Duration,
}

impl Workload {
    /// Answers a second.
    pub fn rate(&self) -> f64 {
        self.concurrency as f64 / self.mean_call.as_secs_f64()
    }

    pub fn llm_workers(&self) -> usize {
        with_headroom(self.concurrency as f64)
    }

    /// How many are busy with short steps. An answer takes two of an HTTP worker (the submit and a long poll) and
    /// two of a database connection (the submit and the finish), each taken to last as long as a whole submit.
    fn short_steps(&self, submit_ms: f64) -> usize {
        with_headroom(2.0 * self.rate() * submit_ms / 1e3)
    }
}

/// With random arrivals the number busy is Poisson. Three standard deviations above its mean leave about one
/// arrival in a thousand without a free place.
fn with_headroom(busy: f64) -> usize {
    (busy + 3.0 * busy.sqrt()).ceil() as usize
}

pub fn advice(workload: &Workload, options: &Options, section: &Section, case: &str) -> Vec<String> {
    let median = |metric, build| section.summary(case, metric, build).map(|summary| summary.spread.median);
    let mut advice = vec![suitable_model(section, case)];
    let mut size = |flag: &str, given: Option<NonZeroUsize>, size: usize, reason: String| {
        let short = given
            .filter(|given| given.get() < size)
            .map_or(String::new(), |given| format!(" Your {given} is too few."));
        advice.push(format!("Use --{flag} {size}: {reason}.{short}"));
    };
    let reason = format!("{} calls wait on average, and the rest is room for random arrivals", workload.concurrency);
    size("llm-workers", options.llm_workers, workload.llm_workers(), reason);
    if let Some(submit) = median(Metric::AcceptP50, POLLER) {
        let busy = workload.short_steps(submit);
        let load =
            format!("{} answers a second, at {} a submit,", number(workload.rate()), Metric::AcceptP50.show(submit));
        for (flag, given, default) in
            [("http-workers", options.http_workers, HTTP_WORKERS), ("db-pool", options.db_pool, DB_POOL)]
        {
            // Only what the load needs makes the operator's own size too few, not the default's margin.
            let chosen = given.map_or(default, NonZeroUsize::get).max(busy);
            let spare = if chosen > busy { ", and the rest is room for a burst" } else { "" };
            size(flag, given, chosen, format!("{load} need {busy}{spare}"));
        }
    }
    advice
}

fn suitable_model(section: &Section, case: &str) -> String {
    let median = |metric, build| section.summary(case, metric, build).map(|summary| summary.spread.median);
    let misses =
        |build| [Metric::Refused, Metric::TimedOut, Metric::Errors].map(|m| median(m, build).unwrap_or_default());
    let (blocking_misses, async_misses): (f64, f64) = (misses(POLLER).iter().sum(), misses(ASYNC).iter().sum());
    let Some(ratio) = section.ratio(case, Metric::ResultP50, POLLER, ASYNC) else {
        return "No model is advised: that takes a valid round of both poller and async.".into();
    };
    let memory = median(Metric::PeakMemory, POLLER).zip(median(Metric::PeakMemory, ASYNC)).map_or(
        String::new(),
        |(ours, its)| {
            format!(", and peak memory is {} against {}", Metric::PeakMemory.show(ours), Metric::PeakMemory.show(its))
        },
    );
    let evidence = format!("on blocking threads the median time to result is {ratio} async's{memory}.");
    match ratio.verdict(Metric::ResultP50.better(), section.noise(case, Metric::ResultP50)) {
        _ if blocking_misses > 0.0 && async_misses > 0.0 => {
            "Neither model graded every answer: raise the pools as below, or add a node.".into()
        }
        _ if blocking_misses > 0.0 => {
            format!("Async suits this workload: blocking threads missed {blocking_misses} answers.")
        }
        Verdict::TooFewRounds => format!("One round is too few to advise a model; in it, {evidence}"),
        Verdict::Loses => format!("Async suits this workload: {evidence}"),
        Verdict::Wins | Verdict::Level => format!("Blocking threads suit this workload: {evidence}"),
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::results::tests::section;

    fn workload(concurrency: usize, seconds: u64) -> Workload {
        Workload { concurrency, mean_call: Duration::from_secs(seconds) }
    }

    #[test]
    fn workers_cover_the_mean_and_three_deviations() {
        assert_eq!([1, 100, 2500].map(|calls| workload(calls, 8).llm_workers()), [4, 130, 2650]);
        // 1,000 answers a second, two steps of 8 ms each: 16 busy.
        assert_eq!(workload(2000, 2).short_steps(8.0), 28);
    }

    #[test]
    fn a_pool_is_called_too_few_only_when_the_load_needs_more() {
        let options = Options::parse_from(["bench", "--llm-workers", "100", "--db-pool", "5"]);
        let advise =
            |workload| advice(&workload, &options, &section(Metric::AcceptP50, &[(POLLER, &[8.0])]), "case").join("\n");
        let heavy = advise(workload(2000, 2));
        for expected in
            ["--llm-workers 2135", "Your 100 is too few", "--http-workers 30", "--db-pool 28", "Your 5 is too few"]
        {
            assert!(heavy.contains(expected), "{heavy}");
        }
        let light = advise(workload(50, 8));
        assert!(light.contains("--db-pool 5") && !light.contains("too few"), "{light}");
    }

    #[test]
    fn async_is_advised_only_when_it_measured_better() {
        let advise = |blocking: &[f64], refused| {
            let mut section = section(Metric::ResultP50, &[(POLLER, blocking), (ASYNC, &[8000.0, 8000.0])]);
            section
                .samples
                .iter_mut()
                .filter(|sample| sample.build == POLLER)
                .for_each(|sample| sample.set(Metric::Refused, refused));
            suitable_model(&section, "case")
        };
        assert!(advise(&[8010.0, 8020.0], 0.0).starts_with("Blocking threads suit"));
        assert!(advise(&[9000.0, 9100.0], 0.0).starts_with("Async suits"));
        assert!(advise(&[8000.0, 8000.0], 3.0).contains("missed 3 answers"));
        assert!(advise(&[9000.0], 0.0).starts_with("One round"));
        assert!(advise(&[], 0.0).starts_with("No model"));
    }
}
