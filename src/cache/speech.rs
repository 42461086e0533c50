//! The seconds of speech that members have sent to a transcription server.

use uuid::Uuid;

use super::Cache;

impl Cache {
    /// The member's new total for the `day`, or 0 without Redis. It is forgotten after `lifetime` seconds.
    pub fn add_speech(&self, member: Uuid, day: i64, seconds: i64, lifetime: u32) -> i64 {
        let key = format!("{{viva}}:speech:{member}:{day}");
        let mut commands = redis::pipe();
        commands.incr(&key, seconds).expire(&key, lifetime.into()).ignore();
        self.ask(&[member], |redis| commands.query(redis)).map_or(0, |(total,)| total)
    }
}
