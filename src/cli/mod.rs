//! The commands of the `viva` binary.

mod admin;
mod audit;
mod backup;
pub mod budget;
mod chat;
mod check;
mod eval;
mod leading;
mod mock_llm;
mod models;
mod practice;
mod questions;
mod rehearsal;
pub mod serve;
mod stores;
mod table;
mod topics;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use crate::{document, logging, text};

/// A blocking server for work that waits on an LLM: mock interviews and live-chat analysis.
#[derive(Parser)]
#[command(name = "viva", version)]
enum Command {
    /// Serve the page and the API
    ///
    /// Without DATABASE_URL and REDIS_URL, it runs a private Postgres and Redis in the data directory.
    Serve(serve::Args),
    /// Practise in the terminal
    Practice(practice::Args),
    /// Manage members, questions, assignments and the budget
    Admin(admin::Args),
    /// Try what `serve` will do with the same flags: the stores, the question files and the model
    Check(serve::Args),
    /// Check every balance against its ledger, and every charge against its answer
    Audit(stores::Settings),
    /// Measure a grader against labelled answers
    Eval(eval::Args),
    /// Fetch the weights of the models that viva runs itself
    Models(models::Args),
    /// Follow, analyse and answer live chat, or find the highlights in a chat log
    Chat(chat::Args),
    /// Run a stand-in LLM provider for tests and benchmarks
    MockLlm(mock_llm::Args),
    #[command(name = document::READER_COMMAND, hide = true)]
    DocumentText,
}

pub fn main() -> ExitCode {
    let command = Command::parse();
    logging::init();
    exit_code(match command {
        Command::Serve(args) => serve::run(args),
        Command::Practice(args) => practice::run(args),
        Command::Admin(args) => admin::run(args),
        Command::Check(args) => check::run(args),
        Command::Audit(stores) => audit::run(&stores),
        Command::Eval(args) => eval::run(args),
        Command::Models(args) => models::run(args),
        Command::Chat(args) => chat::run(args),
        Command::MockLlm(args) => mock_llm::run(args),
        Command::DocumentText => document::print_text(),
    })
}

/// Flushes the log, and reports a failure.
pub fn exit_code(outcome: anyhow::Result<()>) -> ExitCode {
    log::logger().flush();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("viva: {}", text::printable_lines(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

/// Unlike `print!`, this does not panic when the reader, such as `head`, has gone.
fn print(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}
