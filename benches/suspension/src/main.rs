//! Runs many waiting tasks on one way of suspending them, and prints what that cost as one JSON object.
//! A process runs one model only, so that its memory and context switches are that model's alone.

mod models;
mod task;

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use clap::Parser;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::models::Model;
use crate::task::{Scenario, Work};

#[derive(Parser)]
struct Options {
    model: Model,
    scenario: Scenario,
    #[arg(long, default_value_t = 10_000)]
    tasks: usize,
    /// How long each task waits
    #[arg(long, default_value = "200ms", value_parser = viva::flags::duration)]
    wait: Duration,
}

fn main() -> std::io::Result<()> {
    let options = Options::parse();
    let work = Work::leaked(options.scenario, options.wait);
    let started = Instant::now();
    options.model.run(work, options.tasks)?;
    let elapsed = started.elapsed();
    // Unlike /proc, this counts the threads that have already ended.
    let usage = getrusage(UsageWho::RUSAGE_SELF)?;
    let figures = serde_json::json!({
        "succeeded": work.finished.load(Relaxed),
        "elapsed": elapsed.as_secs_f64() * 1e3,
        "peak_calls": work.peak_waiting.load(Relaxed),
        "peak_memory": peak_mebibytes(),
        "server_cpu": (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e3,
        "voluntary_switches": usage.voluntary_context_switches(),
        "involuntary_switches": usage.involuntary_context_switches(),
        "cache_builds": work.cache_builds.load(Relaxed),
        "leaked_ids": work.leaked_ids.load(Relaxed),
        "lost_ids": work.lost_ids.load(Relaxed),
    });
    println!("{figures}");
    Ok(())
}

/// From /proc, because getrusage's peak starts at that of the process which started this one.
fn peak_mebibytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes / 1024.0)
}
