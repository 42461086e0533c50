//! A run's raw results, as saved in JSON. Every table, plot and conclusion is computed from these.

pub mod metric;
pub mod stats;
pub mod void;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Context;
pub use metric::Metric;
use serde::{Deserialize, Serialize};
use stats::{ByRound, Spread};

use crate::builds::{POLLER, POLLER_AGAIN};
use crate::distinct::distinct;
use crate::load::{Tally, Times};

#[derive(Default, Deserialize, Serialize)]
pub struct Run {
    /// The command, the machine, versions, limits and the seed.
    pub facts: Vec<(String, String)>,
    pub sections: Vec<Section>,
}

/// One experiment.
#[derive(Default, Deserialize, Serialize)]
pub struct Section {
    pub name: String,
    pub title: String,
    pub method: String,
    /// In the order to show them. The first of them that is `poller`, or else the first, is the base of ratios.
    pub builds: Vec<String>,
    pub samples: Vec<Sample>,
    /// Set when the cases are different kinds of work, whose bars should not share a scale.
    pub separate_scales: bool,
    /// Set when it lacked something that is no fault of a build, so that the run goes on and succeeds.
    #[serde(skip)]
    pub is_skipped: bool,
    pub advice: Vec<String>,
    pub caveats: Vec<String>,
    pub unsupported: Vec<String>,
    /// What makes the run fail.
    pub failures: Vec<String>,
}

/// One build's figures for one case in one round.
#[derive(Default, Deserialize, Serialize)]
pub struct Sample {
    pub case: String,
    pub build: String,
    pub round: u32,
    pub void: Option<String>,
    pub wrong: Option<String>,
    /// `None` is a figure that could not be had.
    pub figures: BTreeMap<Metric, Option<f64>>,
    /// The figures to plot and to draw conclusions from.
    pub headline: Vec<Metric>,
    /// For a case that is one step of a rising load: how many calls or streams it has at once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at_once: Option<usize>,
    /// Seconds from the burst, and the light request's milliseconds or `None` for a miss.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub timeline: Vec<(f64, Option<f64>)>,
    #[serde(skip)]
    pub unsupported: Option<String>,
}

/// A figure over the rounds: the valid ones, or the void ones if there is no other.
#[derive(Clone, Copy)]
pub struct Summary {
    pub spread: Spread,
    pub void: bool,
}

impl Run {
    /// The sections that have anything to show.
    pub fn measured(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| !section.samples.is_empty())
    }

    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let file = if path.is_dir() { path.join("results.json") } else { path.to_owned() };
        serde_json::from_str(&viva::text::read_file(&file)?)
            .with_context(|| format!("{} is not a saved run", file.display()))
    }
}

impl Sample {
    pub fn new(case: impl Into<String>, headline: &[Metric]) -> Self {
        Self { case: case.into(), headline: headline.to_vec(), ..Self::default() }
    }

    pub fn set(&mut self, metric: Metric, value: impl Into<Option<f64>>) {
        self.figures.insert(metric, value.into().filter(|value| value.is_finite()));
    }

    pub fn get(&self, metric: Metric) -> Option<f64> {
        *self.figures.get(&metric)?
    }

    /// Sets the p50, the p99 and, if a third metric is given, the maximum.
    pub fn times(&mut self, metrics: &[Metric], times: &Times) {
        for (&metric, quantile) in metrics.iter().zip([0.5, 0.99, 1.0]) {
            self.set(metric, times.quantile(quantile));
        }
    }

    /// The outcomes of the case's main work.
    pub fn outcomes(&mut self, tally: &Tally) {
        self.set(Metric::Succeeded, tally.successes.count() as f64);
        self.set(Metric::Refused, tally.refusals.count() as f64);
        self.set(Metric::TimedOut, tally.timed_out as f64);
        self.set(Metric::Errors, tally.errors as f64);
        self.wrong = self.wrong.take().or_else(|| tally.first_wrong.clone());
    }

    /// The outcomes and times of the case's main work.
    pub fn results(&mut self, tally: &Tally) {
        self.times(&[Metric::ResultP50, Metric::ResultP99, Metric::ResultMax], &tally.successes);
        self.outcomes(tally);
    }

    /// The light requests that ran beside the main work.
    pub fn light(&mut self, tally: &Tally) {
        self.times(&[Metric::LightP50, Metric::LightP99, Metric::LightMax], &tally.successes);
        self.set(Metric::LightCount, tally.successes.count() as f64);
        self.set(Metric::LightMisses, tally.misses() as f64);
        self.wrong = self.wrong.take().or_else(|| tally.first_wrong.clone());
    }
}

impl Section {
    pub fn cases(&self) -> Vec<&str> {
        distinct(self.samples.iter().map(|sample| sample.case.as_str()))
    }

    pub fn headlines(&self) -> Vec<(&str, Metric)> {
        distinct(self.samples.iter().flat_map(|sample| sample.headline.iter().map(|&metric| (&*sample.case, metric))))
    }

    pub fn metrics(&self, case: &str) -> Vec<Metric> {
        let mut metrics = distinct(self.in_case(case).flat_map(|sample| sample.figures.keys().copied()));
        metrics.sort();
        metrics
    }

    pub fn builds_in(&self, case: &str) -> Vec<&str> {
        let ran = |build: &&str| self.in_case(case).any(|sample| sample.build == *build);
        self.builds.iter().map(String::as_str).filter(ran).collect()
    }

    pub fn base(&self, case: &str) -> &str {
        let builds = self.builds_in(case);
        builds.iter().find(|&&build| build == POLLER).or(builds.first()).copied().unwrap_or_default()
    }

    pub fn summary(&self, case: &str, metric: Metric, build: &str) -> Option<Summary> {
        [false, true].into_iter().find_map(|void| {
            Some(Summary { spread: Spread::of(self.by_round(case, metric, build, void).into_values())?, void })
        })
    }

    /// The builds whose median is `notable`, each with that median, if there are any.
    pub fn medians(&self, case: &str, metric: Metric, notable: impl Fn(f64) -> bool) -> Option<String> {
        let named = |build| {
            let median = self.summary(case, metric, build)?.spread.median;
            notable(median).then(|| format!("{build} {}", metric.show(median)))
        };
        Some(self.builds_in(case).into_iter().filter_map(named).collect::<Vec<_>>().join(", "))
            .filter(|list| !list.is_empty())
    }

    /// Over the rounds that are valid for both builds.
    pub fn ratio(&self, case: &str, metric: Metric, top: &str, bottom: &str) -> Option<Spread> {
        Spread::ratio(&self.by_round(case, metric, top, false), &self.by_round(case, metric, bottom, false))
    }

    /// viva against itself.
    pub fn noise(&self, case: &str, metric: Metric) -> Option<Spread> {
        self.ratio(case, metric, POLLER_AGAIN, POLLER)
    }

    fn by_round(&self, case: &str, metric: Metric, build: &str, void: bool) -> ByRound {
        let samples = self.in_case(case).filter(|sample| sample.build == build && sample.void.is_some() == void);
        samples.filter_map(|sample| Some((sample.round, sample.get(metric)?))).collect()
    }

    fn in_case(&self, case: &str) -> impl Iterator<Item = &Sample> {
        self.samples.iter().filter(move |sample| sample.case == case)
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// One case, with each build's value of `metric` in each round.
    pub fn section(metric: Metric, builds: &[(&str, &[f64])]) -> Section {
        let mut section = Section::default();
        for &(build, values) in builds {
            section.builds.push(build.into());
            for (round, &value) in (1..).zip(values) {
                let mut sample = Sample { build: build.into(), round, ..Sample::new("case", &[metric]) };
                sample.set(metric, value);
                section.samples.push(sample);
            }
        }
        section
    }

    #[test]
    fn a_void_round_is_left_out_of_medians_and_ratios() {
        let mut section = section(Metric::Rate, &[("a", &[1.0, 30.0]), ("b", &[10.0, 10.0])]);
        section.samples[0].void = Some("late".into());
        assert_eq!(section.summary("case", Metric::Rate, "a").unwrap().spread.median, 30.0);
        assert_eq!(section.ratio("case", Metric::Rate, "a", "b").unwrap().to_string(), "3.00×");
        section.samples[1].void = Some("late".into());
        assert!(section.summary("case", Metric::Rate, "a").unwrap().void);
        assert_eq!(section.ratio("case", Metric::Rate, "a", "b"), None);
    }
}
