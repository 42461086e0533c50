//! The benchmark harness: runs each experiment on each build in interleaved rounds, and reports.
//! Imports point one way, down this list:
//!
//! - [`report`]: tables, plots and conclusions, from results alone
//! - [`experiments`], [`facts`]: what is asked of a server, in rounds, and what it all ran on
//! - [`rig`]: the stores, the mock, the servers and what they cost
//! - [`results`], [`options`]: the figures, and the command line
//! - [`load`], [`builds`]: the generator, and the servers that can be measured

mod builds;
mod distinct;
mod experiments;
mod facts;
mod load;
mod options;
mod report;
mod results;
mod rig;

use std::process::ExitCode;

use anyhow::{Context, anyhow, ensure};
use clap::Parser;
use tokio::signal::unix::{SignalKind, signal};

use crate::load::request_file::RequestFile;
use crate::options::{Action, Options};
use crate::results::{Run, Section};
use crate::rig::{Authority, Rig, Stores};

fn main() -> ExitCode {
    let options = Options::parse();
    let outcome = match &options.action {
        Some(Action::Compare { before, after }) => {
            Run::read(before).and_then(|before| report::compare(&before, &Run::read(after)?))
        }
        Some(Action::Report { dir }) => Run::read(dir).and_then(|run| report::publish(&run, dir)),
        Some(Action::Ca { dir }) => Authority::in_dir(dir).map(|ca| println!("{}", ca.certificate.display())),
        None => benchmark(&options),
    };
    outcome.inspect_err(|error| eprintln!("error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn benchmark(options: &Options) -> anyhow::Result<()> {
    let requests = options.requests.as_deref().map(RequestFile::read).transpose()?;
    options.check(requests.as_ref())?;
    rlimit::increase_nofile_limit(u64::MAX)?;
    let logs = options.out.join("logs");
    std::fs::create_dir_all(&logs).with_context(|| format!("cannot create {}", logs.display()))?;

    // Outside the runtime: the stores' own clients block.
    let stores = Stores::start(&options.out.canonicalize()?)?;
    let mut run = Run::default();
    let outcome = tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let (mut terminate, mut hang_up) = (signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
        // All the clients are parts of this one future, so tokio's budget for a task would ration them.
        let measuring = tokio::task::unconstrained(measure(options, requests, &stores, &mut run));
        tokio::select! {
            outcome = measuring => outcome,
            _ = tokio::signal::ctrl_c() => Err(anyhow!("interrupted")),
            _ = terminate.recv() => Err(anyhow!("terminated")),
            _ = hang_up.recv() => Err(anyhow!("the terminal closed")),
        }
    });
    let measured = run.measured().next().is_some();
    if measured {
        std::fs::write(options.out.join("results.json"), serde_json::to_vec(&run)?)?;
        report::publish(&run, &options.out)?;
    }
    outcome?;
    let failures: Vec<&str> = run.sections.iter().flat_map(|section| &section.failures).map(String::as_str).collect();
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    let skipped = run.sections.iter().any(|section| section.is_skipped);
    ensure!(measured || skipped, "none of the chosen builds could take part in the chosen experiments");
    Ok(())
}

async fn measure(
    options: &Options,
    requests: Option<RequestFile>,
    stores: &Stores,
    run: &mut Run,
) -> anyhow::Result<()> {
    let rig = Rig::new(options, requests, stores).await?;
    let seed = options.seed.unwrap_or_else(|| fastrand::u32(..).into());
    let mut order = fastrand::Rng::with_seed(seed);
    run.facts = facts::gather(&rig, seed).await?;
    for experiment in options.experiments() {
        experiments::run(experiment, &rig, run.sections.push_mut(Section::default()), &mut order).await?;
    }
    Ok(())
}
