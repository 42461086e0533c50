//! Queries on interviews.

use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Page, Query};
use crate::bank::Bank;
use crate::error::Error;
use crate::interview::{Briefing, Interview, Plan, Progress, Recall, Regrade, Restored, Script, Setup, Step, Try};

/// A page ends with the interview that takes its JSON past this. A hundred usual ones fit.
const PAGE_BYTES: i64 = 1 << 20;

#[derive(Debug, Deserialize)]
pub struct Listed {
    position: i64,
    has_older: bool,
    pub interview: Interview,
}

impl Listed {
    /// The page after the one that gave `rows`.
    pub fn next_page(rows: &[Self], page: Page) -> Option<Page> {
        rows.last().filter(|last| last.has_older).map(|last| Page { cursor: last.position, ..page })
    }
}

/// An `Idempotency-Key`, and the hash of the request that it came with.
#[derive(Clone, Debug)]
pub struct Idempotency {
    pub key: String,
    pub request_hash: Vec<u8>,
}

/// A request to store an interview.
#[derive(Clone, Debug)]
pub struct Start {
    pub member: Uuid,
    pub plan: Arc<Plan>,
    pub once: Option<Idempotency>,
}

/// What became of the request at `index`.
#[derive(Debug, Deserialize)]
pub struct Started {
    pub index: usize,
    /// `None` if there was no room, the key is taken, or the member's row was passed over.
    pub started_at: Option<Timestamp>,
    has_room: Option<bool>,
}

impl Started {
    /// Why it did not start, given that no equal request had started one.
    pub fn refusal(&self, quota: i64) -> Error {
        match self.has_room {
            Some(true) => Error::IdempotencyKeyReused,
            Some(false) => Error::StorageFull { mib: quota >> 20 },
            None => Error::WrongKey,
        }
    }
}

pub fn start(request: &Start, quota: i64) -> Query<Started> {
    static SQL: LazyLock<String> = LazyLock::new(|| format!(include_str!("sql/start_interview.sql"), locked = ""));
    Query::new(&SQL).bind_batch([request.row()]).bind(quota)
}

/// Waits for no member's row. What it does not start must go through [`start`].
pub fn start_each<'a>(requests: impl Iterator<Item = &'a Start>, quota: i64) -> Query<Started> {
    static SQL: LazyLock<String> =
        LazyLock::new(|| format!(include_str!("sql/start_interview.sql"), locked = "skip locked"));
    Query::new(&SQL).bind_batch(requests.map(Start::row)).bind(quota)
}

/// A row for each request, in order. Only a model needs a briefing.
pub fn recall<'a>(requests: impl Iterator<Item = &'a Start>, has_model: bool) -> Query<Recall> {
    #[derive(Serialize)]
    struct Row<'a> {
        member: Uuid,
        topic: &'a str,
        title: Option<&'a str>,
        is_briefed: bool,
    }
    let rows = requests.map(|Start { member, plan, .. }| Row {
        member: *member,
        topic: &plan.setup.topic,
        title: plan.setup.title.as_deref(),
        is_briefed: has_model && !plan.setup.is_exact(),
    });
    Query::new(include_str!("sql/recall.sql")).bind_batch(rows)
}

impl Start {
    pub fn recalling(&self, recall: Recall, bank: &Bank) -> Self {
        Self { plan: Plan::clone(&self.plan).recalling(recall, bank).into(), ..self.clone() }
    }

    fn row(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Row<'a> {
            member: Uuid,
            key: Option<&'a str>,
            request_hash: Option<String>,
            bytes: usize,
            id: Uuid,
            #[serde(flatten)]
            setup: &'a Setup,
            script: &'a Script,
            briefing: Option<&'a Briefing>,
            question: &'a str,
            question_id: Option<&'a str>,
            question_topic: Option<&'a str>,
            mark: Option<i32>,
            writable: bool,
        }
        let (Plan { id, setup, first_question }, once) = (&*self.plan, self.once.as_ref());
        let Setup { script, briefing, .. } = setup;
        let texts = ([&setup.topic_name, &first_question.text].into_iter())
            .chain([&setup.resume, &setup.job_description, &setup.title].into_iter().flatten())
            .chain(script.exact.iter().map(|question| &question.text))
            .chain(briefing.recent_questions.iter().chain(&briefing.weak_points));
        let hex = |bytes: &[u8]| format!("\\x{}", crate::text::hex(bytes));
        Row {
            member: self.member,
            key: once.map(|once| &*once.key),
            request_hash: once.map(|once| hex(&once.request_hash)),
            bytes: 1024 + texts.map(String::len).sum::<usize>(),
            id: *id,
            setup,
            script,
            briefing: (!briefing.recent_questions.is_empty()).then_some(briefing),
            question: &first_question.text,
            question_id: first_question.id.as_deref(),
            question_topic: first_question.topic.as_deref(),
            mark: first_question.mark,
            writable: self.plan.is_writable(),
        }
    }
}

/// The interview that an equal request started.
pub fn started_by(member: Uuid, once: Idempotency) -> Query<Interview> {
    let sql = concat!(
        "with keyed as materialized (select * from interviews where member = $1 and idempotency_key = $2),
         chosen as (select *, false as is_whole from keyed where request_hash = $3)\n",
        include_str!("sql/interviews.sql")
    );
    Query::new(sql).bind(member).bind(once.key).bind(once.request_hash)
}

pub fn find(member: Uuid, id: Uuid) -> Query<Interview> {
    one(member, id, false)
}

/// With its script, and the grades that an exam holds back.
pub fn find_whole(member: Uuid, id: Uuid) -> Query<Interview> {
    one(member, id, true)
}

fn one(member: Uuid, id: Uuid, is_whole: bool) -> Query<Interview> {
    let sql = concat!(
        "with chosen as (
            select *, $3::boolean as is_whole from interviews where not deleted and id = $2 and member is not distinct from $1
        )\n",
        include_str!("sql/interviews.sql")
    );
    Query::new(sql).bind(member).bind(id).bind(is_whole)
}

/// Reads one interview after another, so that it stops at [`PAGE_BYTES`] without having read any beyond.
pub fn list(member: Uuid, page: Page, only_active: bool) -> Query<Listed> {
    let sql = concat!(
        "with recursive page (position, interview, count, bytes) as (
            select $2::bigint, null::json, 0::bigint, 0::bigint
            union all
            select older.position, whole.interview, page.count + 1, page.bytes + octet_length(whole.interview::text)
            from page, lateral (
                select * from interviews where member = $1 and not deleted and position < page.position
                    and (current is not null or not $5)
                order by position desc limit 1
            ) older, lateral (with chosen as (select older.*, false as is_whole)\n",
        include_str!("sql/interviews.sql"),
        "       offset 0 -- Or the JSON is built once for each use.
            ) whole (interview)
            where page.count < $3 and page.bytes < $4
        )
        select json_build_object('position', position, 'interview', interview, 'has_older', (
            select true from interviews where member = $1 and not deleted and position < page.position
                    and (current is not null or not $5)
            order by position desc limit 1
        ) is not null)
        from page where count > 0 order by position desc"
    );
    Query::new(sql).bind(member).bind(page.cursor).bind(page.limit).bind(PAGE_BYTES).bind(only_active)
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

/// Oldest first.
pub fn import(member: Uuid, interviews: &[Restored]) -> Query<i64> {
    Query::new(include_str!("sql/import_interviews.sql")).bind(member).bind_json(&interviews)
}

/// Some of the member's.
pub fn ids(member: Uuid) -> Query<Uuid> {
    Query::new("select to_json(id) from interviews where member = $1 and not deleted order by position desc limit 100")
        .bind(member)
}

pub fn tries(member: Uuid) -> Query<Try> {
    Query::new(include_str!("sql/tries.sql")).bind(member)
}

#[derive(Debug, Deserialize)]
pub struct Locked {
    pub version: i64,
    /// The bytes that count towards the member's quota.
    pub stored: i64,
}

/// Locks the member's row for the rest of the transaction, and raises its version.
/// This fences out any admission whose checks saw the interviews as they were.
pub fn lock_for_change(member: Uuid) -> Query<Locked> {
    let sql = "update members set version = version + 1 where id = $1
               returning json_build_object('version', version, 'stored', stored)";
    Query::new(sql).bind(member)
}

pub fn apply(member: Uuid, id: Uuid, step: &Step) -> Query<()> {
    Query::new(include_str!("sql/step.sql")).bind(member).bind(id).bind_json(step)
}

pub fn regrade(id: Uuid, regrade: &Regrade, version: i64) -> Query<()> {
    Query::new(include_str!("sql/regrade.sql")).bind(id).bind_json(regrade).bind(version)
}

/// Each kind of job has erased its part.
pub fn delete(member: Uuid, id: Uuid) -> Query<()> {
    Query::new(include_str!("sql/delete_interview.sql")).bind(member).bind(id)
}
