//! Error responses: their cause, and whether and when another attempt could work.

use std::time::{Duration, SystemTime};

use http::HeaderMap;
use serde_json::Value;

use super::{Retry, Setback};
use crate::flags;
use crate::llm::{Cause, Failure};

/// What marks a 429 that waiting will not cure.
const OUT_OF_MONEY: [&str; 8] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "spend_limit_exceeded",
    "usage_limit_exceeded",
    "enforced_spend_limit_reached",
    "per day",
    "per-day",
    "perday",
];
const FILTERED: [&str; 4] = ["content_filter", "content_policy", "moderation", "was flagged"];
/// Groq checks what the model wrote, and answers 400 if it is not the JSON that was asked for.
const BAD_GENERATION: [&str; 3] = ["json_validate_failed", "output_parse_failed", "tool_use_failed"];
/// What comes before a wait that is given in the body.
const WAIT_LEADS: [&str; 4] = ["retrydelay", "retry in", "retry after", "try again in"];

pub struct ErrorResponse<'a> {
    pub status: u16,
    headers: &'a HeaderMap,
    /// The whole error in lower case, since servers put the telling word in any field.
    words: String,
    message: String,
}

/// Gateways put an error in a 200, in its first choice, or in the middle of a stream.
pub fn error_in(frame: &Value) -> Option<&Value> {
    [&frame["error"], &frame["choices"][0]["error"]].into_iter().find(|error| match error {
        Value::Object(fields) => !fields.is_empty(),
        other => other.as_str().is_some_and(|text| !text.is_empty()),
    })
}

impl<'a> ErrorResponse<'a> {
    /// `None` for a success.
    pub fn find(status: u16, headers: &'a HeaderMap, body: &[u8], frames: &[Value]) -> Option<Self> {
        let error = frames.iter().find_map(error_in);
        let (status, text) = match status {
            200..300 => {
                let code = &error?["code"];
                let code = code.as_u64().or_else(|| code.as_str()?.parse().ok());
                let code = code.or((error?["type"] == "overloaded_error").then_some(529));
                (code.filter(|code| (400..600).contains(code)).map_or(status, |code| code as u16), error?.to_string())
            }
            _ => (status, String::from_utf8_lossy(body).into_owned()),
        };
        let error = error.or(frames.first()).unwrap_or(&Value::Null);
        let message = [&error["message"], &error["Message"], error].into_iter().find_map(Value::as_str);
        Some(Self { status, headers, words: text.to_lowercase(), message: message.unwrap_or(&text).to_owned() })
    }

    /// The detail is built from the status and our own words alone, so it is safe to log.
    pub fn setback(self, url: &str) -> Setback {
        let asked = self.asked_wait();
        let (cause, transient, what) = match self.status {
            400 if self.mentions(&BAD_GENERATION) => (Cause::Unreadable, false, "the model did not write valid JSON"),
            400 | 403 if self.mentions(&FILTERED) => (Cause::Refused, false, "a content filter declined"),
            429 if self.mentions(&OUT_OF_MONEY) => (Cause::Quota, false, "out of credit or quota"),
            413 | 429 if self.mentions(&["request too large for"]) => (
                Cause::Rejected,
                false,
                "one request is more than the plan's tokens a minute; set --llm-context to that number",
            ),
            429 => (Cause::RateLimited, true, "rate limited; a lower --llm-workers may help"),
            402 => (Cause::Quota, asked.is_some(), "out of credit"),
            403 if self.mentions(&["limit exceeded"]) => (Cause::Quota, false, "the key is past its spending limit"),
            401 | 403 => (Cause::Unauthorized, false, "the key is missing, wrong, or not allowed this model"),
            404 | 405 => (Cause::Rejected, false, "no such path or model; check --llm-url and --llm-model"),
            300..=399 => (Cause::Rejected, false, "a redirect, which is not followed; check --llm-url"),
            408 | 409 | 500.. => (Cause::Unavailable, true, "the provider is overloaded or has a fault"),
            200..300 | 424 => (Cause::Unavailable, false, "the provider reports an error"),
            _ => self.invalid_request(),
        };
        let retry = match self.header("x-should-retry").map_or(transient, |advice| advice == "true") {
            true => asked.map_or(Retry::Backoff, Retry::After),
            false => Retry::Never,
        };
        let detail = format!("HTTP {} from {url}: {what}", self.status);
        Setback { failure: Failure { cause, detail, provider_message: Some(self.message) }, retry }
    }

    fn invalid_request(&self) -> (Cause, bool, &'static str) {
        let (cause, what) = if self.mentions(&["anthropic-workspace-id"]) {
            (Cause::Unauthorized, "this key needs its workspace's id in ANTHROPIC_WORKSPACE_ID")
        } else if self.mentions(&["api_key_invalid", "valid api key"]) {
            (Cause::Unauthorized, "the key is wrong or has expired")
        } else if self.mentions(&["credit balance", "usage limit"]) {
            (Cause::Quota, "out of credit or quota")
        } else if self.mentions(&["inference profile"]) {
            (Cause::Rejected, "--llm-model must be an inference profile's id, such as one that starts with `us.`")
        } else if self.status == 413 || self.mentions(&["context", "too long"]) {
            (Cause::Rejected, "the request is too long for the model; set --llm-context")
        } else if self.mentions(&["max_tokens", "max_completion_tokens", "maxtokens", "maximum tokens"]) {
            (Cause::Rejected, "the output limit was rejected; lower --llm-max-tokens")
        } else {
            (Cause::Rejected, "the request was rejected; `viva check` shows the provider's message")
        };
        (cause, false, what)
    }

    fn asked_wait(&self) -> Option<Duration> {
        let number = |name, unit: f64| Duration::try_from_secs_f64(self.header(name)?.parse::<f64>().ok()? / unit).ok();
        let date = |name| httpdate::parse_http_date(self.header(name)?).ok();
        let in_milliseconds = number("retry-after-ms", 1e3).or_else(|| number("x-amz-retry-after", 1e3));
        let in_headers = in_milliseconds.or_else(|| number("retry-after", 1.0)).or_else(|| {
            // By the server's own clock, where it tells it.
            date("retry-after")?.duration_since(date("date").unwrap_or_else(SystemTime::now)).ok()
        });
        // Gemini gives two, and rounds its `retryDelay` down.
        in_headers.or_else(|| WAIT_LEADS.into_iter().filter_map(|lead| self.wait_behind(lead)).max())
    }

    /// Reads `17s`, `1m2.5s` or `6 seconds`.
    fn wait_behind(&self, lead: &str) -> Option<Duration> {
        let words = self.words.split_once(lead)?.1.split(|c: char| !c.is_ascii_alphanumeric() && c != '.');
        let mut words = words.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty());
        let first = words.next()?;
        flags::duration(first).ok().or_else(|| flags::duration(&format!("{first} {}", words.next()?)).ok())
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn mentions(&self, any: &[&str]) -> bool {
        any.iter().any(|word| self.words.contains(word))
    }
}
