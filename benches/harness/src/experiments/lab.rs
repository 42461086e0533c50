//! The interleaved rounds that every experiment runs in.

use std::time::{Duration, Instant};

use crate::builds::{self, Build};
use crate::distinct::distinct;
use crate::load::Miss;
use crate::results::{Metric, Sample, Section};
use crate::rig::{Latency, NeverReachedMock, Rig};

/// How long a client waits for a light request.
pub const LIGHT_PATIENCE: Duration = Duration::from_secs(30);
/// viva's default.
pub const LLM_WORKERS: usize = 100;

/// Log-normal, as hosted models' times are.
pub fn long_tailed(p50: Duration) -> Latency {
    Latency { p50, p99: p50 * 7 / 2 }
}

pub fn in_words(latency: Latency) -> String {
    format!("{:?} at p50 and {:?} at p99", latency.p50, latency.p99)
}

/// An experiment under way.
pub struct Lab<'a> {
    pub rig: &'a Rig<'a>,
    pub section: &'a mut Section,
    pub order: &'a mut fastrand::Rng,
    pub round_count: u32,
}

impl Lab<'_> {
    pub fn describe(&mut self, title: &str, method: String) {
        eprintln!("{title}");
        (self.section.title, self.section.method) = (title.into(), method);
    }

    /// Runs `trial` for every build in every round, one at a time, in a new random order each round.
    pub async fn rounds(
        &mut self,
        mut builds: Vec<Build>,
        trial: impl AsyncFn(&Build) -> anyhow::Result<Vec<Sample>>,
    ) -> anyhow::Result<()> {
        let names = self.section.builds.iter().chain(builds.iter().map(|build| &build.name));
        self.section.builds = distinct(names.cloned());
        self.section.builds.sort_by_key(|name| builds::position(name).unwrap_or(usize::MAX));
        for round in 1..=self.round_count {
            self.rig.round.set(round);
            self.rig.mock.seed.set(self.order.u64(..));
            self.order.shuffle(&mut builds);
            for build in std::mem::take(&mut builds) {
                let started = Instant::now();
                let (outcome, ending) = (trial(&build).await, self.rig.end_trial().await);
                match outcome.and_then(|samples| ending.map(|()| samples)) {
                    Ok(samples) => {
                        self.record(&build, round, samples, started.elapsed());
                        builds.push(build);
                    }
                    Err(error) if error.is::<NeverReachedMock>() => return Err(error.context(build.name)),
                    Err(error) => self.drop_out(&build, &error),
                }
            }
        }
        Ok(())
    }

    fn record(&mut self, build: &Build, round: u32, samples: Vec<Sample>, took: Duration) {
        let name = &build.name;
        if let Some(sample) = samples.iter().rfind(|sample| !sample.headline.is_empty() && sample.unsupported.is_none())
        {
            let metric: Metric = sample.headline[0];
            let value = sample.get(metric).map_or("n/a".into(), |value| metric.show(value));
            let void = sample.void.as_ref().map_or(String::new(), |reason| format!(" (void: {reason})"));
            let (rounds, took) = (self.round_count, took.as_secs_f64());
            eprintln!("  {round}/{rounds} {name:<17} {took:>4.1} s  {}: {} {value}{void}", sample.case, metric.label());
        }
        for sample in samples {
            if let Some(reason) = &sample.unsupported {
                self.note(build, true, format!("{name}, {}: {reason}", sample.case));
                continue;
            }
            if let Some(wrong) = sample.wrong.as_ref().filter(|_| build.is_own()) {
                self.note(build, false, format!("{name} gave a wrong reply in {}: {wrong}", sample.case));
            }
            self.section.samples.push(Sample { build: name.clone(), round, ..sample });
        }
    }

    /// The build takes no part in the case's later rounds.
    fn drop_out(&mut self, build: &Build, error: &anyhow::Error) {
        let unsupported = matches!(error.downcast_ref(), Some(Miss::Unsupported(_)));
        self.note(build, unsupported, format!("{} could not run: {error:#}", build.name));
    }

    /// Only someone else's server may lack a part of the API.
    fn note(&mut self, build: &Build, unsupported: bool, text: String) {
        let list =
            if unsupported && !build.is_own() { &mut self.section.unsupported } else { &mut self.section.failures };
        if !list.contains(&text) {
            eprintln!("  {text}");
            list.push(text);
        }
    }
}
