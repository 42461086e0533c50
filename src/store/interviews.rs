//! Queries on interviews.

use jiff::Timestamp;
use serde::Deserialize;
use uuid::Uuid;

use super::{Page, Query};
use crate::error::Error;
use crate::interview::{Interview, Plan, Progress, Step};

pub const KEY_REUSED: Error = Error::Conflict("This `Idempotency-Key` was used with another body.");

#[derive(Debug, Deserialize)]
pub struct Listed {
    pub position: i64,
    #[serde(flatten)]
    pub interview: Interview,
}

/// An `Idempotency-Key`, and the hash of the request that it came with.
#[derive(Clone, Debug)]
pub struct Idempotency {
    pub key: String,
    pub request_hash: Vec<u8>,
}

macro_rules! with_turns {
    ($choice:literal) => {
        Query::new(concat!(
            "with chosen as (select * from interviews where not deleted and ",
            $choice,
            ")\n",
            include_str!("sql/interviews.sql")
        ))
    };
}

/// Gives the time at which it started, or no row if the key is taken.
pub fn start(member: Uuid, plan: &Plan, once: Option<Idempotency>) -> Query<Timestamp> {
    let (key, request_hash) = once.map(|once| (once.key, once.request_hash)).unzip();
    Query::new(include_str!("sql/start_interview.sql")).bind_json(plan).bind(member).bind(key).bind(request_hash)
}

/// The interview that an equal request started.
pub fn started_by(member: Uuid, once: Idempotency) -> Query<Interview> {
    let sql = concat!(
        "with keyed as materialized (select * from interviews where member = $1 and idempotency_key = $2),
         chosen as (select * from keyed where request_hash = $3)\n",
        include_str!("sql/interviews.sql")
    );
    Query::new(sql).bind(member).bind(once.key).bind(once.request_hash)
}

pub fn find(member: Uuid, id: Uuid) -> Query<Interview> {
    with_turns!("id = $2 and member is not distinct from $1").bind(member).bind(id)
}

pub fn list(member: Uuid, page: Page) -> Query<Listed> {
    with_turns!("member = $1 and position < $2 order by position desc limit $3")
        .bind(member)
        .bind(page.cursor)
        .bind(page.limit + 1)
}

/// The hint that came with a turn's question, if one did.
pub fn hint(interview: Uuid, n: i32) -> Query<String> {
    Query::new("select to_json(hint) from turns where interview = $1 and n = $2 and hint is not null")
        .bind(interview)
        .bind(n)
}

pub fn progress(member: Uuid) -> Query<Progress> {
    Query::new(include_str!("sql/progress.sql")).bind(member)
}

/// Locks the member's row for the rest of the transaction, and gives its new version.
/// This fences out any submit whose checks saw the interviews as they were.
pub fn lock_for_change(member: Uuid) -> Query<i64> {
    Query::new("update members set version = version + 1 where id = $1 returning to_json(version)").bind(member)
}

pub fn apply(member: Uuid, id: Uuid, step: &Step) -> Query<()> {
    Query::new(include_str!("sql/step.sql")).bind(member).bind(id).bind_json(step)
}

/// Gives the numbers of the erased turns: none if there is no such interview.
pub fn delete(member: Uuid, id: Uuid, version: i64) -> Query<i32> {
    Query::new(include_str!("sql/delete_interview.sql")).bind(member).bind(id).bind(version)
}
