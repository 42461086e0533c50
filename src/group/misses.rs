//! Which questions the group misses most. Each period's figures are worked out once, after it is over.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use super::Group;
use crate::bank::{Asked, Bank};
use crate::choices::Language;
use crate::error::Result;
use crate::store::group::{self, Miss, Period};
use crate::store::whole_tables;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Misses {
    /// The Monday of a finished week, or null for a closed assignment.
    pub week: Option<String>,
    pub assignment: Option<Uuid>,
    pub name: String,
    /// Worst first.
    pub topics: Vec<TopicMisses>,
    /// Worst first.
    pub questions: Vec<Miss>,
}

/// The sum of its questions that are shown. With any other, the difference could be one member's.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TopicMisses {
    pub topic_name: String,
    pub tried: u32,
    pub missed: u32,
}

impl Group {
    /// Those of the latest periods that have any.
    pub fn misses(&self, language: Language) -> Result<Vec<Misses>> {
        let bank = self.bank.get();
        let summary = |Period { week, assignment, name, misses }| {
            let named = misses?.into_iter().map(|miss| in_words(&miss, &bank, language).unwrap_or(miss));
            let (mut questions, mut sums) = (Vec::from_iter(named), BTreeMap::<_, (u32, u32)>::new());
            for Miss { topic_name, tried, missed, .. } in &questions {
                let sum = sums.entry(topic_name.clone()).or_default();
                *sum = (sum.0 + tried, sum.1 + missed);
            }
            let topics =
                sums.into_iter().map(|(topic_name, (tried, missed))| TopicMisses { topic_name, tried, missed });
            let mut topics = Vec::from_iter(topics);
            topics.sort_by_key(|topic| worst_first(topic.tried, topic.missed));
            questions.sort_by_key(|question| worst_first(question.tried, question.missed));
            (!questions.is_empty()).then_some(Misses { week, assignment, name, topics, questions })
        };
        Ok(self.periods()?.into_iter().filter_map(summary).collect())
    }

    pub(super) fn periods(&self) -> Result<Vec<Period>> {
        let periods = self.db.all(group::periods())?;
        if periods.iter().all(|period| period.misses.is_some()) {
            return Ok(periods);
        }
        self.read_topics()?;
        let bank = self.bank.get();
        for period in periods.iter().filter(|period| period.misses.is_none()) {
            let counted = whole_tables(&self.database, group::misses(period))?;
            // What is not the bank's was written for one member, and stays theirs.
            let misses = Vec::from_iter(counted.iter().filter_map(|miss| in_words(miss, &bank, Language::English)));
            self.db.all(group::settle(period, &misses))?;
        }
        self.db.all(group::periods())
    }
}

/// `None` unless it is a question of the bank.
fn in_words(miss: &Miss, bank: &Bank, language: Language) -> Option<Miss> {
    let (topic, asked) =
        (bank.topic(&miss.topic)?, Asked { text: &miss.question, id: miss.question_id.as_deref(), topic: None });
    let source = Language::ALL.iter().find_map(|&written_in| topic.source(written_in, asked, &[]))?;
    Some(Miss { topic_name: topic.edition(language).name.clone(), question: source.ask(language).text, ..miss.clone() })
}

fn worst_first(tried: u32, missed: u32) -> impl Ord {
    std::cmp::Reverse((u64::from(missed) * 10_000 / u64::from(tried), tried))
}
