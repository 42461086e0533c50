//! The member's last word: a grade from the key points that they tick.

use super::marks::{Marks, rank_of_points, with_lists};
use super::rubric::Rubric;
use crate::bank::Bank;
use crate::choices::{Language, Rank};
use crate::error::{Error, JobFailure, Result};
use crate::interview::{Case, GradedBy, Interview, Regrade, Verdict};
use crate::words;

/// Only a hosted model can judge a story, a design or code. Without one, the member gets the rubric to tick.
pub fn invite_ticks(case: &Case, bank: &Bank) -> Result<Verdict, JobFailure> {
    let rubric = Rubric::of(case, bank)?;
    let verdict = Marks::nothing_made(&rubric, GradedBy::Terms, Rank::C).verdict(case, bank, &rubric);
    Ok(Verdict { feedback: words::of(rubric.language).grade.needs_ticks.into(), ..verdict })
}

/// `made` counts the points of turn `n` from 1.
pub fn regrade(interview: Interview, n: i32, made: &[usize]) -> Result<Regrade> {
    interview.require_no_pending_job()?;
    interview.require_open_grades()?;
    let mut turn = interview.turn(n).ok_or(Error::NoSuchTurn)?.clone();
    let (mut notes, language) = (turn.notes, turn.answer.as_deref().and_then(Language::of));
    let asked = notes.points.len();
    if asked == 0 {
        return Err(Error::NothingToTick);
    }
    if !made.iter().all(|number| (1..=asked).contains(number)) {
        return Err(Error::NoSuchPoint { most: asked });
    }
    for (number, point) in (1..).zip(&mut notes.points) {
        point.made = made.contains(&number);
        point.quote.take_if(|_| !point.made);
    }
    // The grader is overruled, but what it found is still worth checking.
    notes.doubts.splice(..0, notes.mistakes.drain(..));

    let ticked = notes.points.iter().filter(|point| point.made).count();
    let words = &words::of(language.unwrap_or(interview.setup.language)).interview;
    (turn.rank, turn.graded_by) = (Some(rank_of_points(ticked, asked)), Some(GradedBy::Member));
    (turn.feedback, turn.notes) = (Some((words.ticked)(ticked, asked)), with_lists(notes, GradedBy::Member));
    Ok(interview.regrade(turn))
}
