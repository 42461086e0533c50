//! Reading bodies, paths and query strings, with errors that name the cause.

use std::str::FromStr;
use std::time::Duration;

use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::bodies::NewAnswer;
use crate::choices::Language;
use crate::error::{Error, Result};
use crate::interview::NewInterview;
use crate::pool::RequestId;
use crate::store::interviews::Idempotency;
use crate::store::jobs::NewJob;
use crate::store::{JobKey, Page};
use crate::{field, secret, text};

pub const JSON_BYTES: usize = 256 << 10;
pub const LONGEST_WAIT_SECONDS: u64 = 120;
pub const DEFAULT_LIMIT: i64 = 20;
pub const LARGEST_LIMIT: i64 = 100;

pub fn json<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let text = text::decode(body).ok_or(Error::BodyNotUtf8)?;
    // serde would take an array for a struct.
    if !text.trim_start().starts_with('{') {
        return Err(Error::BodyNotObject);
    }
    let mut reader = serde_json::Deserializer::from_str(&text);
    let explain = |key: Option<String>, error: &serde_json::Error| {
        let cause = text::prefix(&error.to_string(), 300).to_owned();
        match key {
            _ if !error.is_data() => Error::BodyNotJson { cause },
            Some(key) => Error::BodyWrongAt { key: text::prefix(&key, 50).to_owned(), cause },
            None => Error::BodyWrong { cause },
        }
    };
    let value = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| explain(error.path().iter().next().map(ToString::to_string), error.inner()))?;
    reader.end().map(|()| value).map_err(|error| explain(None, &error))
}

pub fn answer(key: JobKey, body: &[u8]) -> Result<NewJob> {
    let NewAnswer { text, stream } = json(body)?;
    field::check_text("text", &text, field::ANSWER_CHARS)?;
    Ok(NewJob { key, input: text, streams: stream, request: RequestId::current() })
}

/// Something that is not an id names nothing.
pub fn id(segment: &str, missing: Error) -> Result<Uuid> {
    segment.parse().or(Err(missing))
}

pub fn turn_number(segment: &str) -> Result<i32> {
    segment.parse().ok().filter(|&n| n >= 1).ok_or(Error::BadTurnNumber)
}

/// An empty value counts as none.
pub fn parameter<T: FromStr>(query: &str, name: &str, unreadable: Error) -> Result<Option<T>> {
    let value = form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value);
    value.filter(|value| !value.trim().is_empty()).map(|value| value.trim().parse().or(Err(unreadable))).transpose()
}

pub fn language(query: &str) -> Result<Option<Language>> {
    parameter(query, "language", Error::BadLanguage)
}

pub fn wait(query: &str) -> Result<Duration> {
    let seconds: Option<u64> = parameter(query, "wait", Error::BadWait)?;
    Ok(Duration::from_secs(seconds.unwrap_or(0).min(LONGEST_WAIT_SECONDS)))
}

pub fn limit(query: &str) -> Result<i64> {
    let limit: Option<std::num::NonZeroU64> = parameter(query, "limit", Error::BadLimit)?;
    Ok(limit.map_or(DEFAULT_LIMIT, |limit| limit.get().min(LARGEST_LIMIT as u64) as i64))
}

pub fn cursor<T: FromStr>(query: &str) -> Result<Option<T>> {
    parameter(query, "cursor", Error::BadCursor)
}

pub fn page(query: &str) -> Result<Page> {
    let first = Page::first(limit(query)?);
    Ok(cursor(query)?.map_or(first, |cursor| Page { cursor, ..first }))
}

/// The hash is of the decoded request, so spacing and the order of fields do not make it another.
pub fn idempotency(header: Option<&str>, request: &NewInterview) -> Result<Option<Idempotency>> {
    let Some(key) = header else { return Ok(None) };
    let request_hash = Sha256::digest(serde_json::to_vec(request).expect("a request has string keys")).to_vec();
    Ok(Some(Idempotency { key: field::line("Idempotency-Key", key)?.to_owned(), request_hash }))
}

pub fn bearer(authorization: Option<&str>) -> Result<secret::Digest> {
    let credentials = authorization.and_then(|value| value.trim().split_once(' '));
    let key =
        credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("Bearer")).map(|(_, key)| secret::digest(key));
    key.ok_or(Error::NoKey)
}
