//! How often a streamed reply is read and shown. The tokens of one gap share a wake-up, a read and an event.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

const GAP_MS: u128 = 40;
/// Streams resume on common beats, since a timer for each costs more than relaying a token does.
const BEAT_MS: u128 = 5;

static FIRST_BEAT: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn next_showing() -> Instant {
    let due_ms = (FIRST_BEAT.elapsed().as_millis() + GAP_MS) / BEAT_MS * BEAT_MS;
    *FIRST_BEAT + Duration::from_millis(due_ms as u64)
}
