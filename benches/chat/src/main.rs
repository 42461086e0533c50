//! Measures `viva chat` beside two other clients, against a fake chat server and a fake model on loopback.

mod chatter;
mod client;
#[path = "../../../tests/common/mod.rs"]
mod common;
#[path = "../../../tests/chat/fake.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod fake;
mod figures;
mod files;
mod inline;
mod live;
mod replay;
#[path = "../../../tests/chat/writers.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod writers;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use chatter::Wire;
use clap::Parser;
use client::{Programs, Subject};
use figures::Figures;

/// Measures `viva chat` beside tmi.js, and beside a handler that calls the model on its IO thread. Needs Linux and npm.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct Options {
    /// The viva binary
    #[arg(long, required = true)]
    viva: Option<PathBuf>,
    /// Tiny sizes, to check that everything works. The figures mean nothing
    #[arg(long)]
    quick: bool,
    /// Time the reading of each tool's logs instead. With --quick, both are run
    #[arg(long)]
    files: bool,
    /// How many times to measure each client [default: 5, or 1 with --quick]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: Option<u16>,
    #[command(subcommand)]
    role: Option<Role>,
}

#[derive(clap::Subcommand)]
enum Role {
    #[command(hide = true)]
    Inline(inline::Args),
}

struct Size {
    /// Distinct lines. At full size they are more than viva remembers, so a second pass holds no repeat.
    lines: u64,
    passes: u64,
    /// How long the pings go on, and each flood.
    length: Duration,
    call: Duration,
    /// Shorter than a window, so that the model keeps up.
    healthy_call: Duration,
    window: Duration,
    recorded_seconds: u64,
    log_lines: &'static [u64],
    image_bytes: u64,
}

const FULL: Size = Size {
    lines: 200_000,
    passes: 5,
    length: Duration::from_secs(20),
    call: Duration::from_secs(3),
    healthy_call: Duration::from_millis(500),
    window: Duration::from_secs(1),
    recorded_seconds: 6 * 3600,
    log_lines: &[2000, 400_000],
    image_bytes: 2_000_000_000,
};

const QUICK: Size = Size {
    lines: 3000,
    passes: 1,
    length: Duration::from_millis(1500),
    call: Duration::from_millis(300),
    healthy_call: Duration::from_millis(50),
    window: Duration::from_millis(100),
    recorded_seconds: 600,
    log_lines: &[1000],
    image_bytes: 2_000_000,
};

fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    if let Some(Role::Inline(args)) = options.role {
        return inline::run(&args);
    }
    let (size, rounds) = if options.quick { (QUICK, 1) } else { (FULL, 5) };
    let programs = Programs::new(options.viva.context("--viva is required")?)?;
    let (rounds, mut figures) = (options.rounds.unwrap_or(rounds), Figures::default());
    if !options.files {
        compare(&programs, &size, rounds, &mut figures)?;
    }
    if options.files || options.quick {
        files::measure(&programs, &size, rounds, &mut figures)?;
    }
    print!("{figures}");
    if options.quick {
        println!("\nEverything ran. With --quick, the figures mean nothing.");
    }
    Ok(())
}

fn compare(programs: &Programs, size: &Size, rounds: u16, figures: &mut Figures) -> anyhow::Result<()> {
    programs.install_tmi()?;
    let (twitch, chzzk) = (Wire::twitch(size.lines), Wire::chzzk(size.lines));
    let recordings = [replay::generate(programs, size, 5)?, replay::generate(programs, size, 50)?];
    let mut subjects = [Subject::Viva, Subject::Inline, Subject::Tmi];
    for round in 1..=rounds {
        eprintln!("round {round}");
        for &subject in &subjects {
            live::speed(programs, subject, &twitch, size, figures).context(subject)?;
        }
        live::speed(programs, Subject::VivaOnChzzk, &chzzk, size, figures).context(Subject::VivaOnChzzk)?;
        for &subject in &subjects {
            live::pongs(programs, subject, size, figures).context(subject)?;
        }
        for &subject in &subjects {
            live::floods(programs, subject, &twitch, size, figures).context(subject)?;
        }
        for recording in &recordings {
            replay::measure(programs, recording, figures)?;
        }
        // No client always goes first.
        subjects.rotate_left(1);
    }
    Ok(())
}
