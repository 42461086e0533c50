//! The free moves: hint, skip, end, retake and regrade.

use serde::Serialize;

use super::case::OtherTurn;
use super::{AnswerState, GradedBy, Interview, Next, Turn, templates};
use crate::bank::{Asked, Bank, NewQuestion, Source};
use crate::choices::Rank;
use crate::error::{Error, Result};

/// Retakes included. A longer set than 20 has as much more.
const MOST_TURNS: usize = 60;

/// A change to an interview.
#[derive(Debug, Default, Serialize)]
pub struct Step {
    pub skip: Vec<i32>,
    /// Whether the member chose to skip those, rather than leaving them open.
    pub passed: bool,
    /// Shown on the skipped turn.
    pub strong_answer: Option<String>,
    pub new_turn: Option<NewTurn>,
    pub current: Option<i32>,
    pub summary: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct NewTurn {
    pub n: i32,
    pub number: i32,
    pub question: NewQuestion,
    pub retake_of: Option<i32>,
    pub writable: bool,
}

/// A turn's new grade, and what that makes of its interview.
#[derive(Debug, Serialize)]
pub struct Regrade {
    pub turn: Turn,
    pub summary: Option<String>,
    pub score: i32,
    /// How many grades stay out of the average, and their points.
    pub unjudged: usize,
    pub unjudged_score: i32,
}

/// Each move gives `None` when it has been made already, so that sending it again is safe.
impl Interview {
    /// The hint for a question that came without one.
    pub fn hint(&self, turn: &Turn, bank: &Bank) -> String {
        let language = self.setup.language;
        let written = self.source(turn, bank).and_then(|source| source.question(language).hint.as_deref());
        written.unwrap_or(templates::hint(language)).to_owned()
    }

    /// What the interviewer would say if asked about the problem.
    pub fn requirements(&self, turn: &Turn, bank: &Bank) -> Vec<String> {
        let source = self.source(turn, bank);
        source.map(|source| source.question(self.setup.language).requirements.clone()).unwrap_or_default()
    }

    pub fn skip(&self, n: i32, bank: &Bank) -> Result<Option<Step>> {
        self.require_no_pending_job()?;
        let turn = self.turn(n).ok_or(Error::NotCurrentQuestion)?;
        if turn.skipped {
            return Ok(None);
        }
        if self.current.ok_or(Error::InterviewFinished)? != n {
            return Err(Error::NotCurrentQuestion);
        }
        let strong_answer = self.source(turn, bank).and_then(|source| source.strong_answer(self.setup.language));
        let mut step = Step { skip: vec![n], passed: true, strong_answer, ..Step::default() };
        let others: Vec<_> = self.turns.iter().filter(|turn| turn.n != n).map(OtherTurn::from).collect();
        match Next::after(n, turn.retake_of.is_some(), self.setup.questions, &others) {
            Next::Ask(n) => {
                // Skipping a problem's opening skips the problem, unless the interview would then run out.
                let last =
                    self.source(turn, bank).filter(|source| !source.is_opening() || !self.can_spare(turn, source));
                let question = self.setup.question_after(turn.number, last, bank, self.id, &self.asked());
                let writable = self.setup.is_writable(&question);
                step.new_turn = Some(NewTurn { n, number: turn.number + 1, question, retake_of: None, writable });
                step.current = Some(n);
            }
            Next::Resume(n, _) => step.current = Some(n),
            Next::Finish => step.summary = Some(self.closing_summary()),
        }
        Ok(Some(step))
    }

    pub fn end(&self) -> Result<Option<Step>> {
        self.require_no_pending_job()?;
        let open = self.turns.iter().filter(|turn| !turn.is_closed()).map(|turn| turn.n);
        Ok(self.current.map(|_| Step {
            skip: open.collect(),
            summary: Some(self.closing_summary()),
            ..Step::default()
        }))
    }

    /// The new turn becomes the current one. Once it is closed, the interview goes on where it was.
    pub fn retake(&self, n: i32) -> Result<Option<Step>> {
        self.require_no_pending_job()?;
        self.require_open_grades()?;
        let turn = self.turn(n).ok_or(Error::NoSuchTurn)?;
        let limit = MOST_TURNS.max(self.setup.questions as usize + 40);
        if !turn.is_closed() {
            return Err(Error::NothingToRetake);
        }
        match self.current.and_then(|current| self.turn(current)?.retake_of) {
            Some(retaken) if retaken == n => return Ok(None),
            Some(_) => return Err(Error::RetakeOpen),
            None if self.turns.len() >= limit => return Err(Error::TooManyTurns { limit }),
            None => {}
        }
        let Turn { number, question: text, question_id: id, topic, .. } = turn.clone();
        let question = NewQuestion { text, id, topic, ..NewQuestion::default() };
        let new_turn =
            NewTurn { n: self.turns.len() as i32 + 1, number, question, retake_of: Some(n), writable: false };
        Ok(Some(Step { current: Some(new_turn.n), new_turn: Some(new_turn), ..Step::default() }))
    }

    /// With `turn` in the place of the one that has its number.
    pub fn regrade(mut self, turn: Turn) -> Regrade {
        self.turns.iter_mut().filter(|old| old.n == turn.n).for_each(|old| old.clone_from(&turn));
        let points = |turn: &Turn| turn.rank.map_or(0, Rank::points);
        let unjudged = || self.turns.iter().filter(|turn| turn.is_unjudged());
        let is_by_model = self.turns.iter().any(|turn| turn.graded_by == Some(GradedBy::Model));
        Regrade {
            summary: self.summary.clone().map(|summary| if is_by_model { summary } else { self.tally() }),
            score: self.turns.iter().map(points).sum(),
            unjudged: unjudged().count(),
            unjudged_score: unjudged().map(points).sum(),
            turn,
        }
    }

    pub fn require_no_pending_job(&self) -> Result<()> {
        let asides = self.remarks.iter().chain(&self.writings).map(|aside| aside.state);
        let mut states = self.turns.iter().filter_map(|turn| turn.state).chain(asides);
        if states.any(|state| state == AnswerState::Pending) { Err(Error::AnswerInProgress) } else { Ok(()) }
    }

    pub fn require_open_grades(&self) -> Result<()> {
        match self {
            Self { held: true, .. } => Err(Error::FeedbackHeld),
            Self { imported: true, .. } => Err(Error::Imported),
            _ => Ok(()),
        }
    }

    fn can_spare(&self, turn: &Turn, problem: &Source) -> bool {
        let stages = self.setup.round().stages.len();
        let is_opening =
            |turn: &&Turn| turn.retake_of.is_none() && turn.question_id.as_ref().is_some_and(|id| !id.contains('/'));
        let taken = self.turns.iter().filter(is_opening).count() * stages;
        problem.topic.questions().count().saturating_sub(taken) >= (self.setup.questions - turn.number) as usize
    }

    /// An abandoned retake must not replace the summary that a model wrote.
    fn closing_summary(&self) -> String {
        self.summary.clone().unwrap_or_else(|| self.tally())
    }

    fn asked(&self) -> Vec<Asked<'_>> {
        self.turns.iter().map(Turn::asked).collect()
    }

    fn source<'a>(&self, turn: &Turn, bank: &'a Bank) -> Option<Source<'a>> {
        self.setup.source(bank, turn.asked(), &self.asked())
    }
}

impl From<&Turn> for OtherTurn {
    fn from(turn: &Turn) -> Self {
        Self {
            n: turn.n,
            question: turn.question.clone(),
            question_id: turn.question_id.clone(),
            topic: turn.topic.clone(),
            answer: turn.rank.and(turn.answer.clone()),
            rank: turn.rank,
            is_unjudged: turn.is_unjudged(),
            is_retake: turn.retake_of.is_some(),
            skipped: turn.skipped,
        }
    }
}
