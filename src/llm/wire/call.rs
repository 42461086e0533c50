//! The attempts of one call.

use std::time::{Duration, SystemTime};

use http::HeaderMap;
use serde_json::Value;

use super::encode::{self, Dialect};
use super::errors::ErrorResponse;
use super::{Wire, decode};
use crate::llm::{Cause, Failure, Reply};
use crate::prompt::Prompt;

const RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);

pub struct Call<'a> {
    wire: &'a Wire,
    prompt: &'a Prompt,
    dialect: Dialect,
    reworded: bool,
    reconnected: bool,
    attempts: u32,
    retries: u32,
}

/// An attempt that failed.
#[derive(Debug)]
pub struct Setback {
    pub failure: Failure,
    pub retry: Retry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    Never,
    /// At once: the next request leaves out or renames what the server objected to.
    Reworded,
    /// At once the first time, since a server may close a kept connection just as it is reused.
    Reconnect,
    Backoff,
    /// No sooner than the server asked.
    After(Duration),
}

impl<'a> Call<'a> {
    pub(super) fn new(wire: &'a Wire, prompt: &'a Prompt) -> Self {
        let dialect = *wire.dialect.lock();
        Self { wire, prompt, dialect, reworded: false, reconnected: false, attempts: 0, retries: 0 }
    }

    /// The next attempt's URL, headers and body. `now` dates its signature.
    pub fn request(&self, now: SystemTime) -> http::Request<Vec<u8>> {
        self.wire.request(encode::body(self.wire, self.prompt, self.dialect), now)
    }

    pub fn decode(&mut self, status: u16, headers: &HeaderMap, body: &[u8]) -> Result<Reply, Setback> {
        let wire = self.wire;
        let json = serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body));
        let json = json.unwrap_or(Value::Null);
        if let Some(error) = ErrorResponse::find(status, headers, body, &json) {
            let other = error.other_dialect(wire.protocol, self.dialect);
            let mut setback = error.setback(wire.shown_url());
            if let Some(other) = other {
                (self.dialect, self.reworded, setback.retry) = (other, true, Retry::Reworded);
            }
            return Err(setback);
        }
        // Only a change that worked is kept: an error can name a field merely by quoting someone's answer.
        if self.reworded {
            let before = std::mem::replace(&mut *wire.dialect.lock(), self.dialect);
            if before.native_schema && !self.dialect.native_schema {
                log::warn!("{wire} takes no JSON schema, so only the prompt will describe the reply");
            }
        }
        let reply = match json {
            Value::Object(_) => decode::reply(wire.protocol, &json),
            _ => Err(Failure::new(Cause::Unreadable, format!("{} did not reply with JSON", wire.shown_url()))),
        };
        reply.map_err(|failure| Setback { failure, retry: Retry::Never })
    }

    /// How long to wait before the next attempt, or the call's failure if there is to be none.
    pub fn wait_after(&mut self, setback: Setback, time_left: Duration) -> Result<Duration, Failure> {
        let Setback { mut failure, retry } = setback;
        self.attempts += 1;
        let wait = match retry {
            Retry::Never => None,
            Retry::Reworded => Some(Duration::ZERO),
            Retry::Reconnect if !self.reconnected => {
                self.reconnected = true;
                Some(Duration::ZERO)
            }
            _ if self.retries == RETRIES => None,
            _ => {
                let backoff = FIRST_BACKOFF * 2u32.pow(self.retries);
                self.retries += 1;
                // Calls that failed together should not all come back together.
                let jitter = backoff.mul_f64(fastrand::f64() / 4.0);
                Some(if let Retry::After(asked) = retry { asked.saturating_add(jitter) } else { backoff - jitter })
            }
        };
        match wait {
            Some(wait) if wait < time_left => {
                log::debug!("trying the model again in {wait:.1?}: {failure}");
                return Ok(wait);
            }
            Some(wait) => failure.detail += &format!("; a wait of {wait:.1?} to try again would pass --llm-timeout"),
            None => {}
        }
        if self.attempts > 1 {
            failure.detail += &format!(" ({} attempts)", self.attempts);
        }
        let message = failure.provider_message.map(|message| self.wire.scrub(&message));
        failure.provider_message = message.filter(|message| !message.is_empty());
        Err(failure)
    }
}
