//! Queries on jobs, of whatever kind. Each takes a whole batch, in one statement and one commit.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use uuid::Uuid;

use super::{Ending, JobKey, Kind, Query};
use crate::error::JobFailure;
use crate::pool::RequestId;

/// The node that holds jobs, and on what terms.
#[derive(Clone, Copy, Debug)]
pub struct Holder {
    pub node: Uuid,
    pub lease: Duration,
    /// What it is able to run. A job that it takes needs the first, so that nothing lesser ever stands in.
    pub abilities: &'static [&'static str],
    /// The bytes that a member may have stored.
    pub quota: i64,
}

#[derive(Debug)]
pub struct NewJob {
    pub key: JobKey,
    pub input: String,
    /// Whether to send its text as it is written.
    pub streams: bool,
    pub request: Option<RequestId>,
}

/// What became of the request at `index`.
#[derive(Debug, Deserialize)]
pub struct Ruling {
    pub index: usize,
    pub objection: Option<String>,
    /// Until the member's failures no longer hold them back.
    pub seconds: Option<i64>,
    pub job: Option<JobRow>,
}

#[derive(Debug, Deserialize)]
pub struct JobRow {
    member: Uuid,
    subject: Uuid,
    n: i32,
    version: i64,
    attempt: i32,
    crashes: u32,
    streams: bool,
    request: Option<RequestId>,
    task: Box<RawValue>,
    status: Box<RawValue>,
}

#[derive(Debug)]
pub struct Job {
    pub lease: Lease,
    pub crashes: u32,
    pub streams: bool,
    pub request: Option<RequestId>,
    pub task: Box<RawValue>,
    /// While it is pending.
    pub status: Box<RawValue>,
}

/// One node's turn at a job. No other has the same version and attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lease {
    pub key: JobKey,
    pub version: i64,
    pub attempt: i32,
}

#[derive(Debug)]
pub struct Outcome {
    pub job: Job,
    pub ending: Ending,
}

#[derive(Debug, Deserialize)]
pub struct Committed {
    pub index: usize,
    /// `None` if its rows were locked, so that it must be sent again.
    pub version: Option<i64>,
}

/// Each request comes with whether the node has a place for it.
pub fn admit<'a>(
    kind: &'static Kind,
    requests: impl Iterator<Item = (&'a NewJob, bool)>,
    holder: Holder,
) -> Query<Ruling> {
    #[derive(Serialize)]
    struct Row<'a> {
        member: Uuid,
        subject: Uuid,
        n: i32,
        input: &'a str,
        streams: bool,
        request: Option<RequestId>,
        has_place: bool,
    }
    let rows =
        requests.map(|(&NewJob { key: JobKey { member, subject, n, .. }, ref input, streams, request }, has_place)| {
            Row { member, subject, n, input, streams, request, has_place }
        });
    holder.bind(Query::new(&kind.admit).bind_batch(rows)).bind(holder.abilities[0]).bind(holder.quota)
}

/// An outcome that is not in the result is no longer this node's to store.
pub fn commit(kind: &'static Kind, outcomes: &[Outcome]) -> Query<Committed> {
    // Spliced, not nested, so that Postgres parses each effect once.
    let rows = outcomes.iter().enumerate().map(|(index, Outcome { job, ending })| {
        let (Lease { key: JobKey { member, .. }, version, attempt }, Ending { completed, bytes, effect, .. }) = (job.lease, ending);
        format!(
            r#"{{"index":{index},"member":"{member}","taken_at":{version},"attempt":{attempt},"completed":{completed},"bytes":{bytes},{}"#,
            &effect[1..]
        )
    });
    Query::new(&kind.commit).bind(format!("[{}]", rows.collect::<Vec<_>>().join(",")))
}

/// The time on Postgres's clock, which is the only one that leases use.
pub fn clock() -> Query<Timestamp> {
    Query::new("select to_json(now())")
}

/// Each lease comes with its job's place in the queue. Gives the indices of those that are lost.
/// Without a holder, any node may take them at once, and no crash is counted against them.
pub fn renew(leases: &[(Lease, Option<u32>)], holder: Option<Holder>) -> Query<usize> {
    #[derive(Serialize)]
    struct Row {
        member: Uuid,
        version: i64,
        attempt: i32,
        queue_position: Option<u32>,
    }
    let rows = leases.iter().map(|&(Lease { key, version, attempt }, queue_position)| Row {
        member: key.member,
        version,
        attempt,
        queue_position,
    });
    let query = Query::new(include_str!("sql/jobs/renew.sql")).bind_batch(rows);
    query.bind(holder.map(|holder| holder.node)).bind(holder.map_or(0.0, |holder| holder.lease.as_secs_f64()))
}

/// `held` lists the members whose jobs the node has already.
pub fn take_over(
    kind: &'static Kind,
    room: usize,
    holder: Holder,
    expired_before: Option<Timestamp>,
    held: Vec<Uuid>,
) -> Query<JobRow> {
    let query = holder.bind(Query::new(&kind.take_over).bind(room as i64));
    query.bind(holder.abilities).bind(expired_before).bind(held)
}

/// Gives a row if text of the job may be sent, which makes it one that deleting does not refund. A job that fails is
/// free, so after three in a day that showed text, only text that `is_whole` may be.
pub fn show(Lease { key, version, attempt }: Lease, is_whole: bool) -> Query<bool> {
    let sql = "update jobs set shown = true
               where member = $1 and (version, attempt) = ($2, $3)
                 and ($4 or (select spoilt[3] > now() - interval '1 day' from members where id = $1) is not true)
               returning to_json(shown)";
    Query::new(sql).bind(key.member).bind(version).bind(attempt).bind(is_whole)
}

/// Ends the job that a member has for `subject`, if any. The caller has locked the member.
/// It is a failure, unless it has shown text: then it is charged, and this gives its kind and number.
pub fn cancel(member: Uuid, subject: Uuid) -> Query<(String, i32)> {
    Query::new(include_str!("sql/jobs/cancel.sql")).bind(member).bind(subject)
}

/// Erases what `kind` keeps of `subject`, and gives the number of each job. `charged` is what [`cancel`] gave.
pub fn erase(kind: &'static Kind, subject: Uuid, charged: Option<&(String, i32)>) -> Query<i32> {
    Query::new(kind.erase).bind(subject).bind(charged.filter(|(name, _)| name == kind.name).map(|&(_, n)| n))
}

impl Holder {
    fn bind<T: serde::de::DeserializeOwned>(self, query: Query<T>) -> Query<T> {
        query.bind(self.node).bind(self.lease.as_secs_f64())
    }
}

impl JobRow {
    pub fn of(self, kind: &'static Kind) -> Job {
        let Self { member, subject, n, version, attempt, crashes, streams, request, task, status } = self;
        let lease = Lease { key: JobKey { kind, member, subject, n }, version, attempt };
        Job { lease, crashes, streams, request, task, status }
    }
}

impl Job {
    pub fn fail(self, cause: JobFailure) -> Outcome {
        Outcome { ending: (self.lease.key.kind.fail)(&self.task, cause), job: self }
    }
}
