//! When each missed question should come back, by FSRS. It is worked out from the stored grades whenever it is asked
//! for, so a tick or a deletion needs no bookkeeping.

use std::collections::HashMap;
use std::time::SystemTime;

use jiff::Timestamp;
use rs_fsrs::{Card, FSRS, Parameters, Rating};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bank::{self, Asked, Bank, NewQuestion};
use crate::choices::{Language, Rank};

const MOST_LISTED: usize = 100;

/// The first try at a question in one interview.
#[derive(Debug, Deserialize)]
pub struct Try {
    pub topic: String,
    pub topic_name: String,
    pub language: Language,
    pub question_id: Option<String>,
    /// Empty if it has an id.
    pub question: String,
    /// `None` if it was skipped.
    pub rank: Option<Rank>,
    pub at: Timestamp,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Review {
    /// How many questions are due now.
    pub due: usize,
    /// The questions that were missed at some time, soonest first, at most 100.
    pub questions: Vec<Missed>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Missed {
    pub topic: String,
    pub topic_name: String,
    pub question: String,
    pub question_id: Option<String>,
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub due_at: Timestamp,
}

impl Review {
    /// `tries` are oldest first. The bank's questions are given in `language`.
    pub fn of(tries: &[Try], bank: &Bank, has_model: bool, language: Language, now: Timestamp) -> Self {
        let mut histories = HashMap::<_, (_, Vec<&Try>)>::new();
        for one in tries {
            let asked = Asked { text: &one.question, id: one.question_id.as_deref(), topic: None };
            let source = bank.topic(&one.topic).and_then(|topic| topic.source(one.language, asked, &[]));
            let mark = match source {
                Some(source) if source.point.is_none() && (has_model || !source.needs_model()) => source.mark(),
                None if has_model && asked.id.is_none() => bank::mark(&one.topic, asked.text),
                _ => continue,
            };
            histories.entry(mark).or_insert((source, Vec::new())).1.push(one);
        }
        let missed = histories.into_values().filter_map(|(source, tries)| {
            let (first, due_at) = (tries[0], due_at(&tries)?);
            let own = || NewQuestion { text: first.question.clone(), ..NewQuestion::default() };
            let NewQuestion { text: question, id: question_id, .. } =
                source.map_or_else(own, |found| found.ask(language));
            let topic_name = bank.topic(&first.topic).map_or(&first.topic_name, |topic| &topic.edition(language).name);
            Some(Missed { topic: first.topic.clone(), topic_name: topic_name.clone(), question, question_id, due_at })
        });
        let mut questions: Vec<_> = missed.collect();
        questions.sort_by(|one, other| (one.due_at, &one.question).cmp(&(other.due_at, &other.question)));
        let due = questions.partition_point(|missed| missed.due_at <= now);
        questions.truncate(MOST_LISTED);
        Self { due, questions }
    }

    /// Those that are due or, if none is, all.
    pub(super) fn next_questions(self) -> impl Iterator<Item = NewQuestion> {
        let count = if self.due > 0 { self.due } else { MOST_LISTED };
        self.questions.into_iter().take(count).map(|Missed { topic, question, question_id, .. }| NewQuestion {
            text: question,
            id: question_id,
            topic: Some(topic),
            ..NewQuestion::default()
        })
    }
}

/// `None` if the question was never missed.
fn due_at(tries: &[&Try]) -> Option<Timestamp> {
    let first_miss = tries.iter().position(|one| rating(one.rank) != Rating::Good)?;
    // Steps of minutes suit flash cards. Here the strong answer has just been read.
    let scheduler = FSRS::new(Parameters { enable_short_term: false, ..Parameters::default() });
    let review =
        |card, one: &&Try| Some(scheduler.next(card, SystemTime::try_from(one.at).ok()?.into(), rating(one.rank)).card);
    SystemTime::from(tries[first_miss..].iter().try_fold(Card::new(), review)?.due).try_into().ok()
}

fn rating(rank: Option<Rank>) -> Rating {
    match rank {
        Some(Rank::A | Rank::B) => Rating::Good,
        Some(Rank::C) => Rating::Hard,
        _ => Rating::Again,
    }
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;

    use super::*;

    /// The days to wait after each grade, when every review is on time.
    fn waits(ranks: &str) -> Vec<Option<i64>> {
        let (mut tries, mut at) = (Vec::new(), Timestamp::UNIX_EPOCH);
        let wait = |rank: char| {
            let (topic, topic_name, question) = Default::default();
            let rank = rank.to_string().parse().ok();
            tries.push(Try { topic, topic_name, language: Language::English, question_id: None, question, rank, at });
            let wait = due_at(&Vec::from_iter(&tries)).map(|due| due.duration_since(at));
            at += wait.unwrap_or(SignedDuration::from_hours(24));
            wait.map(|wait| wait.as_hours() / 24)
        };
        ranks.chars().map(wait).collect()
    }

    #[test]
    fn a_miss_comes_back_the_next_day_and_each_success_puts_it_further_off() {
        assert_eq!(waits("AB-"), [None, None, Some(1)]);
        let days: Vec<_> = waits("FABAAF").into_iter().flatten().collect();
        assert!(days[0] == 1 && days[..5].is_sorted_by(|a, b| a < b) && days[4] > 30 && days[5] < 7, "{days:?}");
    }
}
