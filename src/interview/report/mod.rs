//! How an interview went.

pub mod markdown;
mod progress;

pub use progress::{InterviewAverage, Progress, TopicProgress};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::choices::Rank;
use crate::interview::{Interview, Setup, Turn};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub interview: Interview,
    pub graded: usize,
    pub skipped: usize,
    /// Points for each graded turn, from -20 to 20. Unlike the interview's, it counts word matching.
    pub average: Option<f64>,
    /// The rank nearest to the average.
    pub rank: Option<Rank>,
    /// What the latest try at each question missed and no follow-up made good, worst answer first.
    pub to_study: Vec<String>,
    /// The turns worth retaking, worst first: a question's latest try, if it was skipped or graded below B.
    pub to_retake: Vec<i32>,
    /// Each part of the round's rubric. A technical round has none.
    pub parts: Vec<PartGrade>,
    /// Whether this server has a model, to reply to remarks and write questions.
    #[serde(default)]
    pub model: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PartGrade {
    pub id: String,
    pub name: String,
    /// By the latest try at each of its questions. Null if none was judged.
    pub rank: Option<Rank>,
}

impl Report {
    pub fn of(interview: Interview) -> Self {
        let turns = &interview.turns;
        let graded = turns.iter().filter(|turn| turn.rank.is_some()).count();
        let average = (graded > 0).then(|| f64::from(interview.score) / graded as f64);
        let mut latest: Vec<_> = turns.iter().filter(|turn| !interview.held && is_latest_try(turn, turns)).collect();
        latest.sort_by_key(|turn| std::cmp::Reverse(turn.rank));
        let mut to_study: Vec<String> = Vec::new();
        let follow_ups = latest.iter().filter(|turn| turn.follow_up_of.is_some());
        let made_later: Vec<_> = follow_ups.flat_map(|turn| turn.notes.strengths.iter().flatten()).collect();
        for gap in latest.iter().flat_map(|turn| turn.notes.gaps.iter().flatten()) {
            if !to_study.contains(gap) && !made_later.contains(&gap) {
                to_study.push(gap.clone());
            }
        }
        Self {
            graded,
            skipped: turns.iter().filter(|turn| turn.skipped && !turn.is_cancelled()).count(),
            average,
            rank: average.map(Rank::nearest),
            to_study,
            to_retake: latest
                .iter()
                .filter(|turn| turn.rank.is_none_or(|rank| rank > Rank::B))
                .map(|turn| turn.n)
                .collect(),
            parts: parts(&interview.setup, &latest),
            model: false,
            interview,
        }
    }
}

fn parts(setup: &Setup, turns: &[&Turn]) -> Vec<PartGrade> {
    let round = setup.round();
    let grades = round.parts.iter().map(|part| {
        let is_of_part =
            |turn: &&&Turn| round.stage(turn.question_id.as_deref()).is_some_and(|stage| stage.part == part.id);
        let rank = Rank::mean(turns.iter().filter(is_of_part).filter_map(|turn| turn.letter()));
        PartGrade { id: part.id.clone(), name: setup.language.pick(&part.en, &part.ko).clone(), rank }
    });
    grades.collect()
}

/// A question's last graded try stands for it or, without one, its skip.
fn is_latest_try(turn: &Turn, turns: &[Turn]) -> bool {
    let tries = turns.iter().filter(|other| other.number == turn.number && other.is_closed() && !other.is_cancelled());
    tries.max_by_key(|other| (other.rank.is_some(), other.n)).is_some_and(|latest| latest.n == turn.n)
}
