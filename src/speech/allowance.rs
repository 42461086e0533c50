//! The speech that a member may send to a transcription server in a day.

use std::collections::HashMap;

use parking_lot::Mutex;
use uuid::Uuid;

use crate::cache::Cache;
use crate::error::{Error, Result};

const DAY: i64 = 24 * 3600;

/// Redis counts for all nodes. Each also counts for itself, so a limit holds while Redis is away or after it forgets.
pub struct Allowance {
    minutes: i64,
    /// A day's number, and the seconds that members have spent on it.
    spent: Mutex<(i64, HashMap<Uuid, i64>)>,
}

impl Allowance {
    pub fn new(minutes: i64) -> Self {
        Self { minutes, spent: Mutex::default() }
    }

    /// Takes the `seconds` before `work` starts, so that calls at once cannot pass the limit. A failure is free.
    pub fn spend<T>(&self, cache: &Cache, member: Uuid, seconds: i64, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let now = jiff::Timestamp::now().as_second();
        let (day, left) = (now / DAY, (DAY - now % DAY) as u32);
        let add = |seconds| self.add(day, member, seconds).max(cache.add_speech(member, day, seconds, left));
        let is_allowed = add(seconds) <= self.minutes * 60;
        let result = if is_allowed { work() } else { Err(Error::TooMuchSpeech { limit: self.minutes, seconds: left }) };
        result.inspect_err(|_| _ = add(-seconds))
    }

    fn add(&self, day: i64, member: Uuid, seconds: i64) -> i64 {
        let mut spent = self.spent.lock();
        if spent.0 < day {
            *spent = (day, HashMap::new());
        }
        let total = spent.1.entry(member).or_default();
        *total = (*total + seconds).max(0);
        *total
    }
}
