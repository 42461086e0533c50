//! One run of `viva chat`: `live` or `replay` feeds each `channel`, and what they found is published.

mod channel;
mod context;
mod live;
mod repeats;
mod replay;
mod tracks;

use std::sync::Arc;

use context::Run;

use super::Settings;

pub fn run(settings: Settings) -> anyhow::Result<()> {
    let run = Arc::new(Run::start(settings)?);
    let outcome = match &run.settings.replay {
        Some(path) => replay::run(&run, path),
        None => live::run(&run),
    };
    outcome.and(run.printer.finish())
}
