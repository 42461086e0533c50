//! From the key points that an answer made to its rank, and to what comes next.

use super::rubric::Rubric;
use crate::bank::{Bank, NewQuestion};
use crate::choices::{Language, Rank};
use crate::interview::{Case, GradedBy, Mistake, Next, Notes, PointMade, Verdict};
use crate::words;

/// The rank of an answer that makes this many of the points `asked`, and says nothing false.
pub fn rank_of_points(made: usize, asked: usize) -> Rank {
    match made {
        0 => Rank::D,
        _ if made >= asked => Rank::A,
        _ if made * 3 >= asked * 2 => Rank::B,
        _ if made * 4 >= asked => Rank::C,
        _ => Rank::D,
    }
}

/// What the local or the terms grader found.
pub struct Marks {
    pub graded_by: GradedBy,
    pub rank: Rank,
    pub score: f32,
    pub feedback: String,
    pub points: Vec<PointMade>,
    pub mistakes: Vec<Mistake>,
    pub doubts: Vec<Mistake>,
}

impl Marks {
    pub fn nothing_made(rubric: &Rubric, graded_by: GradedBy, rank: Rank) -> Self {
        let points =
            rubric.points().map(|(_, text)| PointMade { text: text.to_owned(), made: false, quote: None }).collect();
        Self { graded_by, rank, score: 0.0, feedback: String::new(), points, mistakes: Vec::new(), doubts: Vec::new() }
    }

    pub fn verdict(self, case: &Case, bank: &Bank, rubric: &Rubric) -> Verdict {
        let Self { graded_by, rank, score, feedback, points, mistakes, doubts } = self;
        let next = case.next();
        let letter = (graded_by != GradedBy::Terms).then_some(rank);
        Verdict {
            rank,
            score,
            graded_by,
            feedback: format!("{} {}", feedback.trim_end(), notice(graded_by, rubric.language)),
            next_question: matches!(next, Next::Ask(_)).then(|| next_question(case, bank, rubric, &points)),
            summary: (next == Next::Finish).then(|| case.tally(letter)),
            notes: with_lists(
                Notes {
                    strong_answer: Some(rubric.question.strong_answer.clone()),
                    points,
                    mistakes,
                    doubts,
                    ..Notes::default()
                },
                graded_by,
            ),
        }
    }
}

/// Fills in the strengths and the gaps, from the points and the mistakes.
pub fn with_lists(notes: Notes, graded_by: GradedBy) -> Notes {
    let texts = |made| notes.points.iter().filter(move |point| point.made == made).map(|point| point.text.clone());
    // A term that was mentioned is not known to be right.
    let strengths = texts(true).filter(|_| graded_by != GradedBy::Terms).collect();
    let gaps = Notes::gaps_of(&notes.mistakes, texts(false)).collect();
    Notes { strengths: Some(strengths), gaps: Some(gaps), ..notes }
}

/// What judged the answer, and how far to trust it.
fn notice(graded_by: GradedBy, language: Language) -> &'static str {
    let words = &words::of(language).grade;
    if graded_by == GradedBy::Terms { words.by_terms } else { words.by_local }
}

/// One follow-up on a missed point, then a new subject. In an exam it would give the miss away.
fn next_question(case: &Case, bank: &Bank, rubric: &Rubric, points: &[PointMade]) -> NewQuestion {
    let (asked, language) = (case.asked(), case.setup.language);
    let follow_up = (rubric.source.follow_ups())
        .filter(|follow_up| rubric.source.point.is_none() && follow_up.point.is_some_and(|point| !points[point].made))
        .map(|follow_up| follow_up.ask(language))
        .find(|follow_up| !case.setup.is_exact() && !case.is_held && !follow_up.repeats(&asked));
    match follow_up {
        Some(follow_up) => NewQuestion { follow_up_of: Some(case.n), ..follow_up },
        None => case.banks_question(bank),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_point_made_can_only_raise_the_rank() {
        let ranks = |asked| (0..=asked).map(|made| rank_of_points(made, asked).as_str()).collect::<String>();
        assert_eq!([1, 2, 3, 4, 6].map(ranks), ["DA", "DCA", "DCBA", "DCCBA", "DDCCBBA"]);
    }
}
