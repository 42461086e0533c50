//! The commands of the `viva` binary.

mod chat;
mod mock_llm;

use std::process::ExitCode;

use clap::Parser;

use crate::{logging, text};

/// A blocking server for work that waits on an LLM: mock interviews and live-chat analysis.
#[derive(Parser)]
#[command(name = "viva", version)]
enum Command {
    /// Follow, analyse and answer live chat
    Chat(chat::Args),
    /// Run a stand-in LLM provider for tests and benchmarks
    MockLlm(mock_llm::Args),
}

pub fn main() -> ExitCode {
    let command = Command::parse();
    logging::init();
    let outcome = match command {
        Command::Chat(args) => chat::run(args),
        Command::MockLlm(args) => mock_llm::run(args),
    };
    log::logger().flush();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("viva: {}", text::printable_lines(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}
