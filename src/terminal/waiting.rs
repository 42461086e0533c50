//! Waiting for a priced job.

use std::time::{Duration, Instant};

use serde::Deserialize;

use super::Client;
use super::refusal::why_it_failed;
use crate::interview::AnswerState;

/// Short enough to keep the clock and the place in the queue fresh. A result ends the wait at once.
const WAIT: Duration = Duration::from_secs(1);

/// What the status of every kind of job has.
#[derive(Deserialize)]
pub struct Standing {
    state: AnswerState,
    queue_position: Option<u32>,
    error: Option<String>,
    error_reason: Option<String>,
}

/// Follows the job at `path` to its end, under `label`. Gives why it failed, if it did.
pub fn wait(client: &Client, path: &str, mut status: Standing, label: &str) -> anyhow::Result<Option<String>> {
    let (screen, mut activity) = (client.screen, client.screen.activity());
    while status.state == AnswerState::Pending {
        activity.show(&status.queue_position.map_or(label.into(), screen.words().queued));
        let asked = Instant::now();
        status = client.call(&format!("GET {path}?wait={}", WAIT.as_secs()))?;
        // A server that is full or stopping answers without waiting.
        if status.state == AnswerState::Pending && asked.elapsed() < WAIT / 2 {
            std::thread::sleep(WAIT);
        }
    }
    Ok(status.error.map(|english| why_it_failed(status.error_reason.as_deref(), english, screen.language)))
}
