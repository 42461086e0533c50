//! Error responses: their cause, and whether and when another attempt could work.

use std::time::{Duration, SystemTime};

use http::HeaderMap;
use serde_json::Value;

use super::encode::Dialect;
use super::{Protocol, Retry, Setback};
use crate::llm::{Cause, Failure};

/// What marks a 429 that waiting will not cure.
const OUT_OF_MONEY: [&str; 6] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "spend_limit_exceeded",
    "usage_limit_exceeded",
    "enforced_spend_limit_reached",
    "tokens per day",
];
const SCHEMA_FIELDS: [&str; 7] = [
    "response_format",
    "json_schema",
    "output_config",
    "outputconfig",
    "textformat",
    "structured output",
    "output format",
];

pub struct ErrorResponse<'a> {
    status: u16,
    headers: &'a HeaderMap,
    /// The whole body in lower case, since servers put the telling word in any field.
    words: String,
    message: String,
}

impl<'a> ErrorResponse<'a> {
    /// `None` for a success.
    pub fn find(status: u16, headers: &'a HeaderMap, body: &[u8], json: &Value) -> Option<Self> {
        // Gemini wraps its error in an array, and gateways put one in a 200, or in its first choice.
        let json = json.get(0).unwrap_or(json);
        let error = [&json["error"], &json["choices"][0]["error"]].into_iter().find(|e| e.is_object() || e.is_string());
        let status = match status {
            200..300 => {
                let code = &error?["code"];
                let code = code.as_u64().or_else(|| code.as_str()?.parse().ok());
                code.filter(|code| (400..600).contains(code)).map_or(status, |code| code as u16)
            }
            _ => status,
        };
        let error = error.unwrap_or(json);
        let text = String::from_utf8_lossy(body);
        let message = [&error["message"], &error["Message"], error].into_iter().find_map(Value::as_str);
        Some(Self { status, headers, words: text.to_lowercase(), message: message.unwrap_or(&text).to_owned() })
    }

    /// The request to try next, if the server objects to a part that we can do without.
    pub fn other_dialect(&self, protocol: Protocol, sent: Dialect) -> Option<Dialect> {
        if !matches!(self.status, 400 | 422) {
            return None;
        }
        let names_limit = protocol == Protocol::OpenAi
            && self.mentions(&["max_tokens"])
            && self.mentions(&["unsupported", "not supported"]);
        if names_limit && !sent.newer_limit_name {
            return Some(Dialect { newer_limit_name: true, ..sent });
        }
        (sent.native_schema && self.mentions(&SCHEMA_FIELDS)).then_some(Dialect { native_schema: false, ..sent })
    }

    /// The detail is built from the status and our own words alone, so it is safe to log.
    pub fn setback(self, url: &str) -> Setback {
        let asked = self.asked_wait();
        let (cause, transient, what) = match self.status {
            429 if self.mentions(&OUT_OF_MONEY) => (Cause::Quota, false, "out of credit or quota"),
            429 => (Cause::RateLimited, true, "rate limited; a lower --llm-workers may help"),
            402 => (Cause::Quota, asked.is_some(), "out of credit"),
            401 | 403 => (Cause::Unauthorized, false, "the key is missing, wrong, or not allowed this model"),
            404 | 405 => (Cause::Rejected, false, "no such path or model; check --llm-url and --llm-model"),
            300..=399 => (Cause::Rejected, false, "a redirect, which is not followed; check --llm-url"),
            408 | 409 | 500.. => (Cause::Unavailable, true, "the provider is overloaded or has a fault"),
            200..300 | 424 => (Cause::Unavailable, false, "the provider reports an error"),
            _ if self.mentions(&["credit balance", "usage limit"]) => (Cause::Quota, false, "out of credit or quota"),
            _ if self.mentions(&["content_filter"]) => (Cause::Refused, false, "a content filter declined"),
            _ if self.status == 413 || self.mentions(&["context", "too long"]) => {
                (Cause::Rejected, false, "the request is too long for the model; set --llm-context")
            }
            _ if self.mentions(&["max_tokens", "max_completion_tokens", "maxtokens", "maximum tokens"]) => {
                (Cause::Rejected, false, "the output limit was rejected; lower --llm-max-tokens")
            }
            _ => (Cause::Rejected, false, "the request was rejected; `viva check` shows the provider's message"),
        };
        let retry = match self.header("x-should-retry").map_or(transient, |advice| advice == "true") {
            true => asked.map_or(Retry::Backoff, Retry::After),
            false => Retry::Never,
        };
        let detail = format!("HTTP {} from {url}: {what}", self.status);
        Setback { failure: Failure { cause, detail, provider_message: Some(self.message) }, retry }
    }

    fn asked_wait(&self) -> Option<Duration> {
        let number = |name, unit: f64| Duration::try_from_secs_f64(self.header(name)?.parse::<f64>().ok()? / unit).ok();
        let date = |name| httpdate::parse_http_date(self.header(name)?).ok();
        let in_milliseconds = number("retry-after-ms", 1e3).or_else(|| number("x-amz-retry-after", 1e3));
        in_milliseconds.or_else(|| number("retry-after", 1.0)).or_else(|| {
            // By the server's own clock, where it tells it.
            date("retry-after")?.duration_since(date("date").unwrap_or_else(SystemTime::now)).ok()
        })
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    fn mentions(&self, any: &[&str]) -> bool {
        any.iter().any(|word| self.words.contains(word))
    }
}
