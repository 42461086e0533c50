//! An interview that is about to be stored, and what the member's past makes of it.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::Deserialize;
use uuid::Uuid;

use super::setup::AND;
use super::{Briefing, Interview, InterviewState, Setup, Turn, templates};
use crate::bank::{Bank, NewQuestion, Source};

#[derive(Clone, Debug)]
pub struct Plan {
    pub id: Uuid,
    pub setup: Setup,
    pub first_question: NewQuestion,
}

/// A member's past, as far as a new interview needs it.
#[derive(Debug, Default, Deserialize)]
pub struct Recall {
    /// The marks of the stock questions that they have been asked, latest first.
    pub seen: Vec<i32>,
    /// Their titles that start like the new one.
    pub titles: Vec<String>,
    #[serde(flatten)]
    pub briefing: Briefing,
}

impl Plan {
    /// For a member who has no past. A script that is in `setup` stands, unless it mixes topics.
    pub(super) fn new(id: Uuid, setup: Setup, bank: &Bank) -> Self {
        Self { id, setup, first_question: NewQuestion::default() }.recalling(Recall::default(), bank)
    }

    pub fn recalling(self, Recall { seen, titles, mut briefing }: Recall, bank: &Bank) -> Self {
        let Self { id, mut setup, .. } = self;
        let (length, language) = (setup.questions as usize, setup.language);
        let unseen_first = |topic| {
            let mut sources = setup.openings(bank, topic, id);
            sources.sort_by_cached_key(|source| rest(&seen, source.mark(), source.distance(setup.level) > 1));
            sources
        };
        if setup.in_order || setup.review {
        } else if setup.topic.contains(AND) {
            let topics: Vec<_> = setup.topic.split(AND).map(unseen_first).collect();
            let in_turn = (0..length).flat_map(|round| topics.iter().filter_map(move |sources| sources.get(round)));
            let ask = |source: &Source| NewQuestion { topic: Some(source.topic.id.clone()), ..source.ask(language) };
            setup.follow(in_turn.map(ask), length);
        } else if !seen.is_empty() {
            let mut marks: Vec<_> = unseen_first(&setup.topic).iter().map(Source::mark).collect();
            if marks.is_empty() {
                marks.extend(templates::questions(&setup).iter().filter_map(|template| template.mark));
                marks.sort_by_key(|&mark| rest(&seen, mark, false));
            }
            marks.truncate(length);
            setup.script.preferred = marks;
        }
        setup.title = setup.title.map(|title| {
            let numbered = (2..).map(|number| format!("{title} ({number})"));
            [title.clone()].into_iter().chain(numbered).find(|title| !titles.contains(title)).expect("it has no end")
        });
        briefing.weak_points.dedup();
        setup.briefing = briefing;
        Self { id, first_question: setup.question_after(0, None, bank, id, &[]), setup }
    }

    pub fn is_writable(&self) -> bool {
        self.setup.is_writable(&self.first_question)
    }

    pub fn started(&self, started_at: Timestamp) -> Interview {
        let NewQuestion { text: question, id: question_id, topic, .. } = self.first_question.clone();
        let first = Turn { n: 1, number: 1, question, question_id, topic, ..Turn::default() };
        Interview {
            id: self.id,
            setup: self.setup.clone(),
            state: InterviewState::Active,
            current: Some(1),
            held: self.setup.exam,
            imported: false,
            score: 0,
            average: None,
            summary: None,
            started_at,
            turns: vec![Turn { writable: self.is_writable(), ..first }],
            remarks: Vec::new(),
            writings: Vec::new(),
        }
    }
}

impl Setup {
    /// Makes the first `most` of `questions` the whole interview. Different topics may share one, which is asked once.
    pub(super) fn follow(&mut self, questions: impl Iterator<Item = NewQuestion>, most: usize) {
        let mut exact: Vec<NewQuestion> = Vec::new();
        for question in questions {
            let is_new = || !question.repeats(&Vec::from_iter(exact.iter().map(NewQuestion::asked)));
            if exact.len() < most && (self.in_order || is_new()) {
                exact.push(question);
            }
        }
        (self.questions, self.script.exact) = (exact.len() as i32, exact);
    }
}

/// Sorts the unseen first, then those that were seen longest ago.
fn rest(seen: &[i32], mark: i32, is_far_from_level: bool) -> impl Ord + use<> {
    seen.iter().position(|&other| other == mark).map(|place| (is_far_from_level, Reverse(place)))
}
