//! The experiments, and the interleaved rounds that they all run in.

mod burst;
mod delivery;
mod overload;
mod resilience;
mod sizing;
mod starvation;
mod suspension;
mod throughput;
mod waiting;
mod workload;

use std::time::{Duration, Instant};

use clap::ValueEnum;

use crate::builds::{self, Build};
use crate::load::Miss;
use crate::results::{Metric, Sample, Section, distinct};
use crate::rig::{NeverReachedMock, Rig};

/// How long a client waits for a light request.
const LIGHT_PATIENCE: Duration = Duration::from_secs(30);
/// viva's default.
const LLM_WORKERS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Experiment {
    Starvation,
    Waiting,
    Throughput,
    Overload,
    Delivery,
    Suspension,
    Resilience,
    Workload,
    #[value(skip)]
    Service,
}

/// An experiment under way.
pub struct Lab<'a> {
    rig: &'a Rig<'a>,
    section: &'a mut Section,
    order: &'a mut fastrand::Rng,
}

impl Experiment {
    pub const STANDARD: [Self; 7] = [
        Self::Starvation,
        Self::Waiting,
        Self::Throughput,
        Self::Overload,
        Self::Delivery,
        Self::Suspension,
        Self::Resilience,
    ];

    /// Fills `section` as it goes, so that an interrupted run keeps what it has. An error ends the whole run.
    pub async fn run(self, rig: &Rig<'_>, section: &mut Section, order: &mut fastrand::Rng) -> anyhow::Result<()> {
        section.name = format!("{self:?}").to_lowercase();
        let lab = &mut Lab { rig, section, order };
        match self {
            Self::Starvation => starvation::run(lab).await?,
            Self::Service => starvation::run_request_file(lab).await?,
            Self::Waiting => waiting::run(lab).await?,
            Self::Throughput => throughput::run(lab).await?,
            Self::Overload => overload::run(lab).await?,
            Self::Delivery => delivery::run(lab).await?,
            Self::Suspension => suspension::run(lab).await?,
            Self::Resilience => resilience::run(lab).await?,
            Self::Workload => workload::run(lab).await?,
        }
        rig.end_experiment();
        Ok(())
    }
}

impl Lab<'_> {
    fn describe(&mut self, title: &str, method: String) {
        eprintln!("{title}");
        (self.section.title, self.section.method) = (title.into(), method);
    }

    /// Runs `trial` for every build in every round, one at a time, in a new random order each round.
    async fn rounds(
        &mut self,
        mut builds: Vec<Build>,
        trial: impl AsyncFn(&Build) -> anyhow::Result<Vec<Sample>>,
    ) -> anyhow::Result<()> {
        let names = self.section.builds.iter().chain(builds.iter().map(|build| &build.name));
        self.section.builds = distinct(names.cloned());
        self.section.builds.sort_by_key(|name| builds::position(name).unwrap_or(usize::MAX));
        for round in 1..=self.rig.options.rounds() {
            self.order.shuffle(&mut builds);
            for build in std::mem::take(&mut builds) {
                let started = Instant::now();
                match trial(&build).await {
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
            let (rounds, took) = (self.rig.options.rounds(), took.as_secs_f64());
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
