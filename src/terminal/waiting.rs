//! Waiting for a priced job.

use std::io::Read;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Deserialize;
use sse_core::{SseDecoder, SseEvent};

use super::Client;
use super::refusal::why_it_failed;
use super::screen::Activity;
use crate::api::bodies::MoreText;
use crate::interview::AnswerState;

/// Short enough to keep the clock and the place in the queue fresh. A result ends the wait at once.
const WAIT: Duration = Duration::from_secs(1);

/// What the status of every kind of job has.
#[derive(Deserialize)]
pub struct Standing {
    n: i32,
    state: AnswerState,
    queue_position: Option<u32>,
    error: Option<String>,
    error_reason: Option<String>,
}

/// Text that has been shown can be taken back only on a terminal.
pub fn streams() -> bool {
    console::Term::stdout().is_term()
}

/// Follows the job at `path` to its end, under `label`. Gives why it failed, if it did.
pub fn wait(client: &Client, path: &str, mut status: Standing, label: &str) -> anyhow::Result<Option<String>> {
    let (screen, activity) = (client.screen, Arc::new(Mutex::new(client.screen.activity())));
    if let Some(interview) = path.rsplitn(3, '/').last().filter(|_| streams()) {
        let (open, activity, n) = (client.events(&format!("{interview}/events"))?, Arc::downgrade(&activity), status.n);
        std::thread::spawn(move || {
            while activity.strong_count() > 0 {
                open().and_then(|events| show_text(events, n, &activity));
                std::thread::sleep(WAIT);
            }
        });
    }
    while status.state == AnswerState::Pending {
        activity.lock().show(&status.queue_position.map_or(label.into(), screen.words().queued));
        let asked = Instant::now();
        status = client.call(&format!("GET {path}?wait={}", WAIT.as_secs()))?;
        // A server that is full or stopping answers without waiting.
        if status.state == AnswerState::Pending && asked.elapsed() < WAIT / 2 {
            std::thread::sleep(WAIT);
        }
    }
    activity.lock().end();
    Ok(status.error.map(|english| why_it_failed(status.error_reason.as_deref(), english, screen.language)))
}

/// Ends with the stream, or at its first bytes after the wait is over.
fn show_text(mut events: impl Read, n: i32, activity: &Weak<Mutex<Activity>>) -> Option<()> {
    let (mut decoder, mut bytes, mut text) = (SseDecoder::new(), [0; 4096], String::new());
    loop {
        let count = events.read(&mut bytes).ok().filter(|&count| count > 0)?;
        let (mut unread, activity) = (&bytes[..count], activity.upgrade()?);
        while let Some(event) = decoder.next(&mut unread) {
            if let Ok(SseEvent::Message(event)) = event
                && matches!(&*event.event, "feedback" | "reply")
                && let Some(more) = serde_json::from_str::<MoreText>(&event.data).ok().filter(|more| more.n == n)
            {
                text = if more.restart { more.text } else { text + &more.text };
                let mut activity = activity.lock();
                activity.text.clone_from(&text);
                activity.draw();
            }
        }
    }
}
