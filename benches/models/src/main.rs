//! viva's API on other concurrency models. Each takes the flags and variables of `viva serve`.

mod hybrid;
mod mistakes;
mod model;
mod twin;

use std::process::ExitCode;

use clap::Parser;
use mistakes::Mistake;
use viva::cli::serve::Args;

#[derive(Parser)]
#[command(name = "viva-models")]
enum Build {
    /// Everything on tokio and axum
    Async {
        /// Take every answer, however many are waiting
        #[arg(long)]
        unbounded: bool,
        #[command(flatten)]
        args: Args,
    },
    /// Blocking HTTP workers, a non-blocking LLM client and 20 callback threads
    Hybrid(Args),
    /// Calls the model on the HTTP worker, inside a database transaction
    InTransaction(Args),
    /// Calls the model on the HTTP worker
    OnRequestThread(Args),
}

fn main() -> ExitCode {
    let build = Build::parse();
    viva::logging::init();
    viva::cli::exit_code(match build {
        Build::Async { unbounded, args } => twin::run(args, unbounded),
        Build::Hybrid(args) => hybrid::run(args),
        Build::InTransaction(args) => mistakes::run(args, Mistake::InTransaction),
        Build::OnRequestThread(args) => mistakes::run(args, Mistake::OnRequestThread),
    })
}
