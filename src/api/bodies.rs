//! The bodies that only the API has. Their comments are the text of `/openapi.json`.

use std::ops::Not;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::accounts::MOST_TOKENS;
use crate::bank::{Bank, Round};
use crate::choices::{Language, RoundKind};
use crate::field::{ANSWER_CHARS, LINE_CHARS, REMARK_CHARS};
use crate::interview::{GradedBy, Interview};
use crate::store::Page;
use crate::store::accounts::OpenInvitation;
use crate::store::interviews::Listed;
use crate::store::members::{LedgerEntry, Member};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMember {
    #[schemars(length(min = 1, max = LINE_CHARS))]
    pub name: String,
    #[schemars(range(min = 0, max = MOST_TOKENS))]
    pub tokens: i64,
}

#[derive(Serialize, JsonSchema)]
pub struct Enrolled {
    pub id: Uuid,
    /// Shown only here: the server keeps its hash.
    pub access_token: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Members {
    /// Oldest first.
    pub members: Vec<Member>,
    pub next: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    #[schemars(range(min = 1, max = MOST_TOKENS))]
    pub tokens: i64,
    /// Such as a payment's id. The same one grants once.
    #[schemars(length(min = 1, max = LINE_CHARS))]
    pub reference: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Balance {
    pub tokens: i64,
}

#[derive(Serialize, JsonSchema)]
pub struct Link {
    pub url: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Ledger {
    /// Newest first.
    pub entries: Vec<LedgerEntry>,
    pub next: Option<String>,
}

impl Ledger {
    pub fn new(mut entries: Vec<LedgerEntry>, page: Page) -> Self {
        Self { next: page.cut(&mut entries, |entry| entry.position).map(|next| next.cursor.to_string()), entries }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Topics {
    pub topics: Vec<Topic>,
    /// Whether a hosted model grades here. Without one, only these topics can be practised.
    pub model: bool,
    pub grader: GradedBy,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Topic {
    pub id: String,
    pub name: String,
    pub languages: Vec<Language>,
    pub kind: RoundKind,
    /// The length that suits its kind.
    pub questions: i32,
}

impl Topics {
    pub fn new(bank: &Bank, kind: Option<RoundKind>, language: Language, grader: GradedBy) -> Self {
        let mut wanted: Vec<_> =
            bank.topics().filter(|(_, topic)| kind.is_none_or(|kind| kind == topic.kind())).collect();
        wanted.sort_by_key(|(_, topic)| topic.kind());
        let topics = wanted.into_iter().map(|(id, topic)| Topic {
            kind: topic.kind(),
            questions: Round::of(topic.kind()).questions,
            id: id.clone(),
            name: topic.edition(language).name.clone(),
            languages: topic.editions.iter().map(|edition| edition.language).collect(),
        });
        Self { topics: topics.collect(), model: grader == GradedBy::Model, grader }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Interviews {
    /// Newest first.
    pub interviews: Vec<Interview>,
    pub next: Option<String>,
}

impl Interviews {
    pub fn new(rows: Vec<Listed>, page: Page) -> Self {
        let next = Listed::next_page(&rows, page).map(|next| next.cursor.to_string());
        Self { interviews: rows.into_iter().map(|row| row.interview).collect(), next }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAnswer {
    #[schemars(length(min = 1, max = ANSWER_CHARS))]
    pub text: String,
    /// Sends the feedback to `/events` as it is written.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub stream: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRemark {
    /// The turn that it is about: the open one for a clarifying question, or a closed one to ask why or object.
    #[schemars(range(min = 1))]
    pub turn: i32,
    #[schemars(length(min = 1, max = REMARK_CHARS))]
    pub text: String,
    /// Sends the reply to `/events` as it is written.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub stream: bool,
}

/// The data of a `feedback` or a `reply` event.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct MoreText {
    pub n: i32,
    pub text: String,
    /// Whether `text` replaces all that came before.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub restart: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Hint {
    pub hint: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Requirements {
    /// Empty for a question that has none.
    pub requirements: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ticks {
    /// The turn's `points` that the answer made, counted from 1.
    pub made: Vec<usize>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Document {
    pub text: String,
}

/// Give `name` and `password`, or `link`.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    pub name: Option<String>,
    pub password: Option<String>,
    /// What follows `#sign-in=` in a sign-in link.
    pub link: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Join {
    /// What follows `#invite=` in an invitation.
    pub link: String,
    pub name: String,
    pub password: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPassword {
    pub password: String,
    /// Needed if the member has one.
    pub current_password: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Health {
    pub status: &'static str,
}

/// A JSON export, or a part of one.
#[derive(Deserialize, JsonSchema)]
pub struct Upload {
    pub interviews: Option<Vec<Interview>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Imported {
    pub imported: usize,
    /// How many the member had already.
    pub present: usize,
    /// How many were unfinished exams, which are left out: their export has no grades.
    pub held: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Invitations {
    pub invitations: Vec<OpenInvitation>,
}
