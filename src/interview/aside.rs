//! The priced jobs that are not answers: a reply to a member's remark, and a question that the model writes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AnswerState, Case};
use crate::choices::Rank;

/// Where a remark, or a request for a written question, stands. Neither is graded.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Aside {
    /// A remark's own number, or a written question's turn.
    pub n: i32,
    pub turn: i32,
    pub state: AnswerState,
    /// The remark.
    pub text: Option<String>,
    /// The interviewer's reply, or the written question.
    pub reply: Option<String>,
    /// Why it failed, in English.
    pub error: Option<String>,
    /// The same, as a `FailureReason`.
    pub error_reason: Option<String>,
    /// While it waits for the model, its place in the queue, from 1.
    pub queue_position: Option<u32>,
}

/// An aside to work on, with the turn that it is about.
#[derive(Debug, Deserialize)]
pub struct AsideCase {
    pub aside: Aside,
    pub case: Case,
    /// `None` while the turn is open.
    pub grade: Option<GivenGrade>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct GivenGrade {
    /// `None` if the turn was skipped.
    pub rank: Option<Rank>,
    pub feedback: Option<String>,
    pub gaps: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exchange {
    pub remark: String,
    pub reply: String,
}
