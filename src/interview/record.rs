//! An interview as its member sees it.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Aside, GradedBy, Notes, Setup, templates};
use crate::bank::Asked;
use crate::choices::Rank;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Interview {
    pub id: Uuid,
    #[serde(flatten)]
    pub setup: Setup,
    pub state: InterviewState,
    /// The number of the turn to answer next.
    pub current: Option<i32>,
    /// Whether it is an exam that has not finished, and so shows no grade, score or strong answer yet.
    #[serde(default)]
    pub held: bool,
    /// Whether it came from an export. It can be read and deleted, and no more.
    #[serde(default)]
    pub imported: bool,
    /// The sum of the points of every graded turn.
    pub score: i32,
    /// Points for each turn that was judged, from -20 to 20. Word matching judges none.
    pub average: Option<f64>,
    pub summary: Option<String>,
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub started_at: Timestamp,
    pub turns: Vec<Turn>,
    /// What the member asked or objected, with the replies.
    #[serde(default)]
    pub remarks: Vec<Aside>,
    /// Each request for a question that the model writes.
    #[serde(default)]
    pub writings: Vec<Aside>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum InterviewState {
    Active,
    Finished,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Turn {
    pub n: i32,
    /// The question's number as people count it. A retake has that of the question that it asks again.
    #[serde(default)]
    pub number: i32,
    pub question: String,
    /// Names a question of the bank within its topic, whatever its wording.
    pub question_id: Option<String>,
    /// The question's topic, in a review or an interview with several.
    pub topic: Option<String>,
    /// Whether it is a stock question that the model can replace with one that fits.
    #[serde(default)]
    pub writable: bool,
    pub answer: Option<String>,
    pub state: Option<AnswerState>,
    pub rank: Option<Rank>,
    pub graded_by: Option<GradedBy>,
    pub feedback: Option<String>,
    #[serde(flatten)]
    pub notes: Notes,
    /// Why the last try failed, in English.
    pub error: Option<String>,
    /// The same, as a `FailureReason`. Null if it failed under version 0.1.0.
    pub error_reason: Option<String>,
    /// Whether it was skipped, or left open when the interview was ended.
    pub skipped: bool,
    /// The earlier turn whose question this one asks again.
    pub retake_of: Option<i32>,
    /// The earlier turn that missed the key point which this one asks for.
    pub follow_up_of: Option<i32>,
    /// When it was graded or skipped. Null too if that was before this was stored.
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    pub closed_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AnswerState {
    Pending,
    Completed,
    Failed,
}

/// Where one answer stands.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Status {
    pub n: i32,
    /// The question's number as people count it. A retake has that of the question that it asks again.
    pub number: i32,
    pub state: AnswerState,
    /// Whether its grade is held until the exam is finished.
    #[serde(default)]
    pub held: bool,
    pub rank: Option<Rank>,
    pub graded_by: Option<GradedBy>,
    pub feedback: Option<String>,
    #[serde(flatten)]
    pub notes: Notes,
    pub next_question: Option<String>,
    /// The number to answer `next_question` under: `n + 1`, unless a question was retaken.
    pub next_n: Option<i32>,
    /// Why it failed, in English.
    pub error: Option<String>,
    /// The same, as a `FailureReason`. Null if it failed under version 0.1.0.
    pub error_reason: Option<String>,
    /// While it waits for the model, its place in the queue, from 1.
    pub queue_position: Option<u32>,
}

impl Status {
    pub fn pending(n: i32, number: i32) -> Self {
        Self {
            n,
            number,
            state: AnswerState::Pending,
            held: false,
            rank: None,
            graded_by: None,
            feedback: None,
            notes: Notes::default(),
            next_question: None,
            next_n: None,
            error: None,
            error_reason: None,
            queue_position: None,
        }
    }

    /// As its member may see it.
    pub fn shown(self) -> Self {
        if self.held {
            Self { rank: None, graded_by: None, feedback: None, notes: Notes::default(), ..self }
        } else {
            self
        }
    }
}

impl Turn {
    pub fn asked(&self) -> Asked<'_> {
        Asked { text: &self.question, id: self.question_id.as_deref(), topic: self.topic.as_deref() }
    }

    pub fn is_closed(&self) -> bool {
        self.state == Some(AnswerState::Completed) || self.skipped
    }

    /// A retake that is skipped leaves the earlier try standing. One from before `closed_at` stays a skip.
    pub fn is_cancelled(&self) -> bool {
        self.skipped && self.retake_of.is_some() && self.closed_at.is_some()
    }

    /// Whether it has only been matched against terms. Such a grade of version 0.1.0 has no points to tick, and stands.
    pub fn is_unjudged(&self) -> bool {
        self.graded_by == Some(GradedBy::Terms) && !self.notes.points.is_empty()
    }

    /// The rank to show.
    pub fn letter(&self) -> Option<Rank> {
        self.rank.filter(|_| !self.is_unjudged())
    }
}

impl Interview {
    /// All that the bank or a grader wrote, newest first.
    pub fn interviewers_texts(&self) -> impl Iterator<Item = &String> {
        let of_turns = (self.turns.iter().rev())
            .flat_map(|turn| [&turn.question].into_iter().chain(&turn.feedback).chain(turn.notes.texts()));
        self.summary.iter().chain(of_turns).chain(self.remarks.iter().rev().flat_map(|remark| &remark.reply))
    }

    pub fn turn(&self, n: i32) -> Option<&Turn> {
        self.turns.iter().find(|turn| turn.n == n)
    }

    /// In the order in which they closed, with the open ones last.
    pub fn turns_as_taken(&self) -> Vec<&Turn> {
        let mut turns: Vec<_> = self.turns.iter().filter(|turn| !turn.is_cancelled()).collect();
        turns.sort_by_key(|turn| (!turn.is_closed(), turn.closed_at));
        turns
    }

    /// While it does, what `turn` missed would give the follow-up's answer away.
    pub fn awaits_follow_up(&self, turn: &Turn) -> bool {
        self.turns.iter().any(|other| other.follow_up_of == Some(turn.n) && !other.is_closed())
    }

    /// The summary, where no model wrote one.
    pub fn tally(&self) -> String {
        let letters: Vec<_> =
            self.turns_as_taken().into_iter().filter(|turn| turn.rank.is_some()).map(Turn::letter).collect();
        templates::tally(self.setup.language, &letters)
    }
}
