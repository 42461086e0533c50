//! Whether an answer may be taken.

use serde::Deserialize;

use super::AnswerState;
use crate::error::{Error, Result};

pub(super) const FINISHED: Error = Error::Conflict("This interview is finished. Start another, or retake a question.");
pub(super) const NOT_CURRENT: Error = Error::Conflict("This is not the interview's current question.");

/// The facts about a member and the turn that they are answering, from one snapshot.
#[derive(Clone, Debug, Deserialize)]
pub struct Standing {
    pub interview_exists: bool,
    pub current: Option<i32>,
    pub state: Option<AnswerState>,
    pub same_text: bool,
    /// Whether any answer of the member's is pending.
    pub busy: bool,
    pub tokens: i64,
    pub owner: bool,
    /// Seconds until the member's failed answers no longer hold them back.
    pub throttled_for: Option<u32>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Decision {
    Take,
    /// The answer was sent before: reply with its status.
    Repeat,
}

impl Standing {
    pub fn decide(&self, n: i32) -> Result<Decision> {
        if !self.interview_exists {
            return Err(Error::NotFound("interview"));
        }
        let taken = matches!(self.state, Some(AnswerState::Pending | AnswerState::Completed));
        match (self.current, self.throttled_for) {
            _ if taken && self.same_text => Ok(Decision::Repeat),
            _ if taken => Err(Error::Conflict("This question already has a different answer.")),
            (None, _) => Err(FINISHED),
            (Some(current), _) if current != n => Err(NOT_CURRENT),
            _ if self.busy => Err(Error::AnswerInProgress),
            _ if self.tokens < 1 => Err(Error::NoTokens { owner: self.owner }),
            (_, Some(seconds)) => Err(Error::RateLimited { what: "failed answers in a minute", seconds }),
            _ => Ok(Decision::Take),
        }
    }
}
