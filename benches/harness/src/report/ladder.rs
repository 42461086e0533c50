//! The experiments whose load rises in steps, and how threads fare against another build at each.

use super::conclusion;
use super::tables::shown;
use crate::builds::{ASYNC, POLLER};
use crate::distinct::distinct;
use crate::results::metric::number;
use crate::results::stats::Verdict;
use crate::results::{Metric, Run, Section};

/// Each one's name, what it has at once, and the figures that count as its time. The first of those is plotted.
const LADDERS: [(&str, &str, &[Metric]); 2] = [
    ("waiting", "waiting calls", &[Metric::ResultP50, Metric::ResultP99]),
    ("streaming", "streams", &[Metric::TokenP99, Metric::FirstTokenP50]),
];
/// The mock's timers are no finer.
const SMALLEST_GAP_MS: f64 = 1.0;
const MISSES: [Metric; 3] = [Metric::Refused, Metric::TimedOut, Metric::Errors];

pub struct Ladder<'a> {
    pub section: &'a Section,
    pub noun: &'static str,
    pub times: &'static [Metric],
    /// Rising, and never empty.
    pub steps: Vec<Step<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Step<'a> {
    pub at_once: usize,
    pub case: &'a str,
}

/// Those that the run has for both threads and async.
pub fn all(run: &Run) -> Vec<Ladder<'_>> {
    let ladder = |(name, noun, times)| {
        let section = run.measured().find(|section| section.name == name)?;
        let steps =
            section.samples.iter().filter_map(|sample| Some(Step { at_once: sample.at_once?, case: &sample.case }));
        let mut steps = distinct(steps);
        steps.retain(|step| [POLLER, ASYNC].iter().all(|build| section.builds_in(step.case).contains(build)));
        steps.sort_by_key(|step| step.at_once);
        (!steps.is_empty()).then_some(Ladder { section, noun, times, steps })
    };
    LADDERS.into_iter().filter_map(ladder).collect()
}

impl Ladder<'_> {
    /// For threads against `rival`, with the figure that decides it. A loss in any of `metrics` is a loss.
    pub fn verdict(&self, step: Step, metrics: &[Metric], rival: &str) -> Option<(Verdict, Metric)> {
        let of = |&metric: &Metric| {
            let verdict = conclusion::verdict(self.section, step.case, metric, POLLER, rival)?;
            let median = |build| Some(self.section.summary(step.case, metric, build)?.spread.median);
            let is_slight = self.times.contains(&metric) && (median(POLLER)? - median(rival)?).abs() < SMALLEST_GAP_MS;
            Some((if is_slight && verdict != Verdict::TooFewRounds { Verdict::Level } else { verdict }, metric))
        };
        let order = [Verdict::Loses, Verdict::TooFewRounds, Verdict::Wins, Verdict::Level];
        metrics.iter().filter_map(of).min_by_key(|(verdict, _)| order.iter().position(|other| other == verdict))
    }

    /// Only successes are timed, so a build that misses more has lost whatever its times are.
    pub fn time_verdict(&self, step: Step, rival: &str) -> Option<(Verdict, Metric)> {
        self.verdict(step, &MISSES, rival)
            .filter(|(verdict, _)| matches!(verdict, Verdict::Loses | Verdict::Wins))
            .or_else(|| self.verdict(step, self.times, rival))
    }

    /// Threads' figure against async's.
    pub fn both(&self, step: Step, metric: Metric) -> String {
        let [ours, its] = [POLLER, ASYNC].map(|build| shown(metric, self.section.summary(step.case, metric, build)));
        format!("{ours} against async's {its}")
    }

    /// Such as "100 and 1,000 streams", or `None` if no step is chosen.
    pub fn loads(&self, chosen: impl Fn(Step) -> bool) -> Option<String> {
        let counts: Vec<_> = self.steps.iter().filter(|&&step| chosen(step)).map(Step::count).collect();
        (!counts.is_empty()).then(|| format!("{} {}", listed(&counts), self.noun))
    }
}

impl Step<'_> {
    pub fn count(&self) -> String {
        number(self.at_once as f64)
    }
}

pub fn listed(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}
