//! An interview from an export, which its member may have edited, made fit to store.

use serde::Serialize;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{AnswerState, Interview, MOST_IN_ORDER, Turn};
use crate::error::{Error, Result};
use crate::field;

/// The most that an interview can have had, of either.
const MOST_TURNS: usize = 140;

/// It is finished, whatever it was.
#[derive(Debug, Serialize)]
pub struct Restored {
    #[serde(flatten)]
    interview: Interview,
    /// Its id where it was made.
    pub origin: Uuid,
    graded: usize,
    unjudged: usize,
    unjudged_score: i32,
    pub bytes: usize,
}

impl Restored {
    /// The same interview gets the same id each time, so importing it again adds nothing.
    pub fn of(mut interview: Interview, member: Uuid) -> Result<Self> {
        let origin = interview.id;
        let json = serde_json::to_value(&interview).expect("keys are strings");
        if !is_in_order(&interview) || !is_storable(&json) {
            return Err(Error::NotAnExport { id: origin.to_string() });
        }
        let hash = Sha256::digest([member.into_bytes(), origin.into_bytes()].concat());
        interview.id = Uuid::from_slice(&hash[..16]).expect("that is an id's length");
        let mut numbers: Vec<i32> = Vec::new();
        for turn in &mut interview.turns {
            let next = numbers.iter().max().unwrap_or(&0) + 1;
            turn.number = turn.retake_of.map_or(next, |n| numbers[n as usize - 1]);
            numbers.push(turn.number);
            turn.state = turn.rank.map(|_| AnswerState::Completed);
            (turn.skipped, turn.error, turn.error_reason) = (turn.rank.is_none(), None, None);
        }
        interview.remarks.retain(|remark| remark.reply.is_some() && remark.text.is_some());
        interview.summary = interview.summary.clone().or_else(|| Some(interview.tally()));
        let points = |turn: &Turn| turn.rank.map_or(0, |rank| rank.points());
        interview.score = interview.turns.iter().map(points).sum();
        let unjudged = || interview.turns.iter().filter(|turn| turn.is_unjudged());
        Ok(Self {
            origin,
            graded: interview.turns.iter().filter(|turn| turn.rank.is_some()).count(),
            unjudged: unjudged().count(),
            unjudged_score: unjudged().map(points).sum(),
            bytes: 1024 + json.to_string().len(),
            interview,
        })
    }
}

fn is_in_order(Interview { setup, turns, remarks, started_at, .. }: &Interview) -> bool {
    let is_sound = |(n, turn): (i32, &Turn)| {
        let is_graded_whole = turn.rank.is_none() || turn.answer.is_some() && turn.feedback.is_some();
        let is_dated = turn.closed_at.is_none_or(|at| at.as_second() > 0);
        let mut earlier = [turn.retake_of, turn.follow_up_of].into_iter().flatten();
        turn.n == n && is_graded_whole && is_dated && earlier.all(|earlier| (1..n).contains(&earlier))
    };
    (1..=MOST_TURNS).contains(&turns.len())
        && (1..=MOST_IN_ORDER as i32).contains(&setup.questions)
        && started_at.as_second() > 0
        && (1..).zip(turns).all(is_sound)
        && remarks.len() <= MOST_TURNS
        && remarks.is_sorted_by(|one, next| one.n < next.n)
}

fn is_storable(value: &serde_json::Value) -> bool {
    match value {
        serde_json::Value::String(text) => !text.contains('\0') && text.chars().count() <= field::DOCUMENT_CHARS,
        serde_json::Value::Array(items) => items.iter().all(is_storable),
        serde_json::Value::Object(fields) => fields.values().all(is_storable),
        _ => true,
    }
}
