//! A grade, whichever grader gave it.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bank::NewQuestion;
use crate::choices::Rank;

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub rank: Rank,
    /// A finer mark, from 0 to 1.
    pub score: f32,
    pub graded_by: GradedBy,
    pub feedback: String,
    pub notes: Notes,
    /// Present when the case calls for a new question.
    pub next_question: Option<NewQuestion>,
    /// Present when the case ends the interview.
    pub summary: Option<String>,
}

/// Who or what gave a grade.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GradedBy {
    /// A hosted model.
    Model,
    /// The entailment model that viva runs itself.
    Local,
    /// Word matching, which cannot tell right from wrong.
    Terms,
    /// The member, by ticking the points that they made.
    Member,
}

/// What a grade teaches, beyond its rank.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Notes {
    /// What was right.
    pub strengths: Option<Vec<String>>,
    /// What was missing or wrong.
    pub gaps: Option<Vec<String>>,
    pub strong_answer: Option<String>,
    /// Each key point that the turn asked for. A hosted model gives none.
    #[serde(default)]
    pub points: Vec<PointMade>,
    /// What the answer got wrong. Each correction is also one of `gaps`.
    #[serde(default)]
    pub mistakes: Vec<Mistake>,
    /// What may be wrong. Here a correction is what to check the quote against.
    #[serde(default)]
    pub doubts: Vec<Mistake>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PointMade {
    pub text: String,
    /// From word matching, this means only that it was mentioned.
    pub made: bool,
    /// The sentence of the answer that made it.
    pub quote: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mistake {
    /// The words of the answer. Null if a model's quote was not in it.
    pub quote: Option<String>,
    /// What is true instead.
    pub correction: String,
}

impl Notes {
    /// What was wrong, then what was missing, each once.
    pub fn gaps_of(mistakes: &[Mistake], missing: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
        let mut listed = HashSet::new();
        let corrections = mistakes.iter().map(|mistake| mistake.correction.clone());
        corrections.chain(missing).filter(move |gap| listed.insert(gap.clone()))
    }

    /// The gaps that are not the correction of a mistake.
    pub fn missing(&self) -> impl Iterator<Item = &String> {
        self.gaps.iter().flatten().filter(|&gap| self.mistakes.iter().all(|mistake| mistake.correction != *gap))
    }

    /// All but the member's own words.
    pub(super) fn texts(&self) -> impl Iterator<Item = &String> {
        let lists = [&self.strengths, &self.gaps].into_iter().flatten().flatten();
        let corrections = self.mistakes.iter().chain(&self.doubts).map(|mistake| &mistake.correction);
        lists.chain(self.points.iter().map(|point| &point.text)).chain(corrections).chain(&self.strong_answer)
    }
}
