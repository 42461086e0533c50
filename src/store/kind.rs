//! What a kind of job supplies, and the statements that are made of it.
//!
//! A job belongs to a member and a *subject*, which is what clients watch, and has a number `n` within those.

use std::hash::{Hash, Hasher};

use serde_json::value::RawValue;
use uuid::Uuid;

use crate::error::{Error, JobFailure};

pub struct Definition {
    /// Also the `reason` of its charges, and the name of its events.
    pub name: &'static str,
    /// The name of the events that carry its text as it is written.
    pub text_event: &'static str,
    /// Selects, for the request `r` (member, subject, n, input), null if it may run, `repeat` if it has been taken
    /// before, or else a word for `refusal`. Tokens, the pending place and the quota are not its concern.
    pub objection: &'static str,
    /// `with` queries that record each row of `job` (member, subject, n, input, version) as pending.
    pub accept: &'static str,
    /// Selects the `task` and the pending `status` of the job `j`. After a takeover, `j.input` is null.
    pub task: &'static str,
    /// The names and types of the fields of an [`Ending`]'s effect.
    pub effect_fields: &'static str,
    /// `with` queries that store the effect of each row of `ended` (member, subject, n, version, completed, bytes,
    /// and those fields). They commit with the charge.
    pub effect: &'static str,
    /// More assignments to the member `m` from that row `e`, each after a comma.
    pub member_effect: &'static str,
    /// Selects the member, subject, n, version, state and status of each job that it ever had, in that order.
    pub records: &'static str,
    /// Selects a sentence for each flaw in its own records.
    pub faults: &'static str,
    /// Erases what it keeps of the subject `$1`, but for what `records` needs of charged jobs. Gives each `n`.
    /// `$2` is null, or the number of a pending job that has just been charged, and so is to count as completed.
    pub erase: &'static str,
    pub refusal: fn(&str) -> Error,
    /// For a client that asks for the status of a job that there never was, or whose subject is gone.
    pub missing: Error,
    /// A status as clients get it, with a place in the queue.
    pub encode: fn(&str, Option<u32>) -> serde_json::Result<String>,
    /// Whether a status can change with no news of it, so that a cached one is not to be trusted.
    pub is_provisional: fn(&str) -> bool,
    /// How the job with this task ends when it cannot be done, for this cause.
    pub fail: fn(&RawValue, JobFailure) -> Ending,
}

/// How a job ended. Only a completed one is charged.
#[derive(Debug)]
pub struct Ending {
    pub completed: bool,
    /// A JSON object with at least one field.
    pub effect: String,
    /// What it adds to its member's stored text.
    pub bytes: usize,
    pub status: String,
}

pub struct Kind {
    definition: Definition,
    pub(super) admit: String,
    pub(super) commit: String,
    pub(super) take_over: String,
}

/// Every kind that a server knows.
pub struct Kinds {
    pub all: Vec<&'static Kind>,
    pub(super) statuses: String,
    pub(super) latest_version: String,
    pub(super) audit: String,
}

/// Names a job. The member is part of it, so nobody can reach another's status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct JobKey {
    pub kind: &'static Kind,
    pub member: Uuid,
    pub subject: Uuid,
    pub n: i32,
}

impl Kind {
    pub fn new(definition: Definition) -> Self {
        let Definition { name, objection, accept, task, effect_fields, effect, member_effect, .. } = definition;
        let admit = format!(
            include_str!("sql/jobs/admit.sql"),
            name = name,
            objection = objection,
            accept = accept,
            task = task
        );
        let commit = format!(
            include_str!("sql/jobs/commit.sql"),
            name = name,
            effect_fields = effect_fields,
            effect = effect,
            member_effect = member_effect
        );
        let take_over = format!(include_str!("sql/jobs/take_over.sql"), name = name, task = task);
        Self { definition, admit, commit, take_over }
    }
}

impl Kinds {
    /// `subject_exists` selects true if `k.subject` is there, and is `k.member`'s.
    pub fn new(all: Vec<&'static Kind>, subject_exists: &str) -> Self {
        let each =
            |part: fn(&Kind) -> String, between| all.iter().map(|kind| part(kind)).collect::<Vec<_>>().join(between);
        let names = each(|kind| format!("'{}'", kind.name), ", ");
        let faults = each(|kind| format!("({})", kind.faults), " union all ");
        let records =
            each(|kind| format!("select '{}'::text as kind, * from ({}) own", kind.name, kind.records), " union all ");
        Self {
            statuses: format!(
                include_str!("sql/jobs/statuses.sql"),
                records = records,
                subject_exists = subject_exists
            ),
            latest_version: format!(
                include_str!("sql/jobs/latest_version.sql"),
                records = records,
                subject_exists = subject_exists
            ),
            audit: format!(include_str!("sql/jobs/audit.sql"), records = records, names = names, faults = faults),
            all,
        }
    }

    pub fn named(&self, name: &str) -> Option<&'static Kind> {
        self.all.iter().find(|kind| kind.name == name).copied()
    }
}

impl std::ops::Deref for Kind {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        &self.definition
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Kind {}

impl Hash for Kind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl std::fmt::Debug for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

impl std::fmt::Display for JobKey {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {} of {}", self.kind.name, self.n, self.subject)
    }
}
