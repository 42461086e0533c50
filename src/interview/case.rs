//! One answer to grade, with the interview around it.

use serde::Deserialize;
use uuid::Uuid;

use super::{AnswerState, Exchange, Plan, Setup, Status, Verdict, templates};
use crate::bank::{Asked, Bank, NewQuestion, Source};
use crate::choices::Rank;
use crate::error::JobFailure;

#[derive(Clone, Debug, Deserialize)]
pub struct Case {
    pub member: Uuid,
    pub interview: Uuid,
    pub setup: Setup,
    pub n: i32,
    pub number: i32,
    pub question: String,
    pub question_id: Option<String>,
    pub topic: Option<String>,
    pub answer: String,
    pub is_retake: bool,
    /// Whether it is part of an exam that has not finished.
    pub is_held: bool,
    /// The interview's other turns, in the order in which they closed.
    pub others: Vec<OtherTurn>,
    /// The remarks on this turn so far.
    pub conversation: Vec<Exchange>,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct OtherTurn {
    pub n: i32,
    pub question: String,
    pub question_id: Option<String>,
    pub topic: Option<String>,
    /// The start of the answer, if it was graded.
    pub answer: Option<String>,
    pub rank: Option<Rank>,
    pub is_unjudged: bool,
    pub is_retake: bool,
    pub skipped: bool,
}

/// What comes after a turn.
#[derive(Debug, PartialEq, Eq)]
pub enum Next<'a> {
    /// A new question, under this number.
    Ask(i32),
    /// The question that a retake interrupted.
    Resume(i32, &'a str),
    Finish,
}

impl<'a> Next<'a> {
    pub(super) fn after(n: i32, is_retake: bool, questions: i32, others: &'a [OtherTurn]) -> Self {
        if is_retake {
            let open = others.iter().find(|turn| turn.rank.is_none() && !turn.skipped);
            return open.map_or(Self::Finish, |turn| Self::Resume(turn.n, &turn.question));
        }
        let asked = 1 + others.iter().filter(|turn| !turn.is_retake).count() as i32;
        if asked >= questions {
            Self::Finish
        } else {
            Self::Ask(others.iter().map(|turn| turn.n).fold(n, i32::max) + 1)
        }
    }
}

impl Case {
    /// The answer to an interview's opening question.
    pub fn first(plan: Plan, answer: &str) -> Self {
        let Plan { id, setup, first_question: NewQuestion { text: question, id: question_id, topic, .. } } = plan;
        Self {
            member: Uuid::nil(),
            interview: id,
            is_held: setup.exam,
            setup,
            n: 1,
            number: 1,
            question,
            question_id,
            topic,
            answer: answer.into(),
            is_retake: false,
            others: Vec::new(),
            conversation: Vec::new(),
        }
    }

    pub fn next(&self) -> Next<'_> {
        Next::after(self.n, self.is_retake, self.setup.questions, &self.others)
    }

    /// Every question so far, this one last.
    pub fn asked(&self) -> Vec<Asked<'_>> {
        let others = self.others.iter().map(|turn| (&turn.question, &turn.question_id, &turn.topic));
        let all = others.chain([(&self.question, &self.question_id, &self.topic)]);
        all.map(|(text, id, topic)| Asked { text, id: id.as_deref(), topic: topic.as_deref() }).collect()
    }

    pub fn source<'a>(&self, bank: &'a Bank) -> Option<Source<'a>> {
        let asked = self.asked();
        self.setup.source(bank, *asked.last()?, &asked)
    }

    /// What the bank would ask next, apart from a follow-up.
    pub fn banks_question(&self, bank: &Bank) -> NewQuestion {
        self.setup.question_after(self.number, self.source(bank), bank, self.interview, &self.asked())
    }

    /// Whether the next question must be the bank's: the script's, or a new problem with its requirements.
    pub fn is_next_from_bank(&self, bank: &Bank) -> bool {
        let is_staged = !self.setup.round().stages.is_empty();
        self.setup.is_exact() || is_staged && self.source(bank).and_then(Source::next_stage).is_none()
    }

    /// Where the answer stands with this verdict, or with this cause for having none.
    pub fn status(&self, grade: Result<&Verdict, JobFailure>) -> Status {
        let pending = Status::pending(self.n, self.number);
        let verdict = match grade {
            Ok(verdict) => verdict,
            Err(failure) => {
                let (error, error_reason) = (Some(failure.to_string()), Some(failure.reason().into()));
                return Status { state: AnswerState::Failed, error, error_reason, ..pending };
            }
        };
        let (next_n, next_question) = match self.next() {
            Next::Ask(n) => (Some(n), verdict.next_question.as_ref().map(|question| question.text.clone())),
            Next::Resume(n, question) => (Some(n), Some(question.to_owned())),
            Next::Finish => (None, None),
        };
        Status {
            state: AnswerState::Completed,
            held: self.is_held && next_n.is_some(),
            rank: Some(verdict.rank),
            graded_by: Some(verdict.graded_by),
            feedback: Some(verdict.feedback.clone()),
            notes: verdict.notes.clone(),
            next_n,
            next_question,
            ..pending
        }
    }

    /// The summary, if this answer gets `letter` and no model writes one.
    pub fn tally(&self, letter: Option<Rank>) -> String {
        let graded = self.others.iter().filter(|turn| turn.rank.is_some());
        let letters: Vec<_> = graded.map(|turn| turn.rank.filter(|_| !turn.is_unjudged)).chain([letter]).collect();
        templates::tally(self.setup.language, &letters)
    }
}
