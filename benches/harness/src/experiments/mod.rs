//! The experiments. Each asks something of the servers, in the rounds of a `lab`.

mod arrivals;
mod burst;
mod delivery;
mod endurance;
mod lab;
mod mixed;
mod overload;
mod relay;
mod resilience;
mod sizing;
mod starvation;
mod streaming;
mod suspension;
mod throughput;
mod waiting;
mod workload;

use lab::Lab;

use crate::options::Experiment;
use crate::results::Section;
use crate::rig::Rig;

/// Fills `section` as it goes, so that an interrupted run keeps what it has. An error ends the whole run.
pub async fn run(
    experiment: Experiment,
    rig: &Rig<'_>,
    section: &mut Section,
    order: &mut fastrand::Rng,
) -> anyhow::Result<()> {
    section.name = experiment.name();
    let lab = &mut Lab { rig, section, order, round_count: rig.options.rounds_of(experiment) };
    match experiment {
        Experiment::Starvation => starvation::run(lab).await?,
        Experiment::Waiting => waiting::run(lab).await?,
        Experiment::Streaming => streaming::run(lab).await?,
        Experiment::Mixed => mixed::run(lab).await?,
        Experiment::Endurance => endurance::run(lab).await?,
        Experiment::Throughput => throughput::run(lab).await?,
        Experiment::Overload => overload::run(lab).await?,
        Experiment::Delivery => delivery::run(lab).await?,
        Experiment::Suspension => suspension::run(lab).await?,
        Experiment::Resilience => resilience::run(lab).await?,
        Experiment::Workload => workload::run(lab).await?,
    }
    rig.end_experiment();
    Ok(())
}
