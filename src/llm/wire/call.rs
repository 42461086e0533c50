//! The attempts of one call.

use std::borrow::Cow;
use std::time::{Duration, SystemTime};

use http::HeaderMap;

use super::decode::Completion;
use super::dialect::{Dialect, Objection};
use super::errors::ErrorResponse;
use super::frames::{self, Fault};
use super::{LiveReply, Wire, encode};
use crate::llm::reading::{Candidates, Doubt, Message};
use crate::llm::{Cause, Failure, Usage};
use crate::prompt::{Prompt, estimate_tokens};

const RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const NOT_JSON: Doubt = "the reply was not one whole JSON object";

type Reader<'a, T> = Box<dyn Fn(Candidates) -> Result<T, Doubt> + Send + Sync + 'a>;

pub struct Call<'a, T> {
    wire: &'a Wire,
    prompt: Cow<'a, Prompt>,
    read: Reader<'a, T>,
    dialect: Dialect,
    /// The output limit of the last request.
    limit: usize,
    /// Those that this call has given way to, and that later calls will once that has worked.
    objections: Vec<Objection>,
    /// Why the model is being asked once more.
    doubt: Option<Doubt>,
    usage: Usage,
    billed: Usage,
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
    /// At once: the next request goes without what the server objected to, or without the schema after a doubt.
    Reworded,
    /// At once the first time, since a server may close a kept connection just as it is reused.
    Reconnect,
    Backoff,
    /// No sooner than the server asked.
    After(Duration),
}

impl<'a, T> Call<'a, T> {
    pub(super) fn new(wire: &'a Wire, prompt: Cow<'a, Prompt>, read: Reader<'a, T>) -> Self {
        let (dialect, limit) = (Dialect { streams: false, ..*wire.dialect.lock() }, wire.limits.most_output());
        let (objections, doubt, usage, billed, reconnected, attempts, retries) = Default::default();
        Self { wire, prompt, read, dialect, limit, objections, doubt, usage, billed, reconnected, attempts, retries }
    }

    /// Asks for a stream, unless the server is known to refuse one.
    pub fn stream(&mut self) {
        self.dialect.streams = self.wire.dialect.lock().streams;
    }

    /// The next attempt's URL, headers and body. `now` dates its signature.
    pub fn request(&mut self, now: SystemTime) -> http::Request<Vec<u8>> {
        let body;
        (body, self.limit) = encode::body(self.wire, &self.prompt, self.dialect, self.doubt);
        self.wire.address(if self.dialect.streams { &self.wire.stream_uri } else { &self.wire.uri }, body, now)
    }

    /// Of every attempt so far, since a reply that could not be used is billed too.
    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// The same, with a high estimate for what the provider did not count.
    pub fn billed(&self) -> Usage {
        self.billed
    }

    pub fn decode(&mut self, status: u16, headers: &HeaderMap, body: &[u8]) -> Result<T, Setback> {
        let body = frames::unzip(body);
        let frames = frames::read(&body);
        if let Some(error) = ErrorResponse::find(status, headers, &body, frames.as_deref().unwrap_or_default()) {
            return Err(self.after_error(error));
        }
        self.keep_changes();
        match frames {
            Ok(frames) => self.complete(Completion::of(&frames)),
            Err(Fault::Broken) => Err(self.doubt("the response's JSON is broken or cut off")),
            Err(Fault::NotJson) => {
                let detail = format!("{} did not reply with JSON", self.wire.shown_url());
                Err(Setback { failure: Failure::new(Cause::Unreadable, detail), retry: Retry::Never })
            }
        }
    }

    /// Like [`decode`](Self::decode), for a 200 whose body was read as it came, up to its end or to an `interruption`.
    pub fn conclude(
        &mut self,
        headers: &HeaderMap,
        mut reply: LiveReply,
        interruption: Option<Setback>,
    ) -> Result<T, Setback> {
        reply.end();
        let is_sound = reply.completion.has_stopped() && !reply.has_failed();
        let LiveReply { completion, whole, error, .. } = reply;
        if let Some(body) = whole {
            return interruption.map_or_else(|| self.decode(200, headers, &body), Err);
        }
        if is_sound {
            self.keep_changes();
            return self.complete(completion);
        }
        self.count(&completion, false);
        let cut =
            || Setback { failure: Failure::new(Cause::Truncated, "the stream broke off"), retry: Retry::Reconnect };
        let error = ErrorResponse::find(200, headers, &[], error.as_slice());
        let setback = error.map(|error| self.after_error(error)).or(interruption).unwrap_or_else(cut);
        // The member may have read the start, and the provider has billed it.
        Err(if completion.message.text.is_empty() { setback } else { Setback { retry: Retry::Never, ..setback } })
    }

    /// Only a change that worked is kept: an error can name a field merely by quoting someone's answer.
    fn keep_changes(&self) {
        if !self.objections.is_empty() {
            self.wire.learn(&self.objections);
        }
    }

    fn complete(&mut self, completion: Completion) -> Result<T, Setback> {
        self.count(&completion, true);
        if let Some(mut failure) = completion.stopped_early() {
            if failure.cause == Cause::Truncated && self.limit == self.dialect.most_output {
                failure.detail = format!("the reply outgrew the {} tokens that the provider allows", self.limit);
            }
            let retry = if failure.cause == Cause::Unreadable { self.ask_again(NOT_JSON) } else { Retry::Never };
            return Err(Setback { failure, retry });
        }
        let candidates = Candidates::find(&completion.message, self.prompt.schema);
        candidates.and_then(&self.read).map_err(|doubt| self.doubt(doubt))
    }

    /// A stream has its output counted at its end, and some servers count nothing.
    fn count(&mut self, completion: &Completion, is_whole: bool) {
        let (Message { text, arguments, reasoning }, mut usage) = (&completion.message, completion.usage);
        self.usage.add(usage);
        let estimate = |texts: &[&String]| texts.iter().map(|text| estimate_tokens(text) as u64).sum();
        if usage.output_tokens == 0 || !is_whole {
            usage.output_tokens = usage.output_tokens.max(estimate(&[text, arguments, reasoning]));
        }
        if usage.input_tokens == 0 && usage.output_tokens > 0 {
            usage.input_tokens = estimate(&[&self.prompt.system, &self.prompt.user]);
        }
        self.billed.add(usage);
    }

    fn after_error(&mut self, error: ErrorResponse) -> Setback {
        let objection = Objection::find(&error, self.wire.protocol, self.dialect, self.limit);
        let mut setback = error.setback(self.wire.shown_url());
        match (setback.failure.cause, objection) {
            // These two quote the model or the member, so their words are no objection.
            (Cause::Unreadable, _) => setback.retry = self.ask_again(NOT_JSON),
            (Cause::Refused, _) | (_, None) => {}
            (_, Some(objection)) => {
                self.dialect.heed(objection);
                self.objections.push(objection);
                setback.retry = Retry::Reworded;
            }
        }
        setback
    }

    fn doubt(&mut self, doubt: Doubt) -> Setback {
        Setback { failure: Failure::new(Cause::Unreadable, doubt), retry: self.ask_again(doubt) }
    }

    /// Once, and without the schema, since holding a model to it is what breaks some. Later calls still send it.
    fn ask_again(&mut self, doubt: Doubt) -> Retry {
        if self.doubt.replace(doubt).is_some() {
            return Retry::Never;
        }
        log::info!("asking the model once more: {doubt}");
        self.dialect.native_schema = false;
        Retry::Reworded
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
