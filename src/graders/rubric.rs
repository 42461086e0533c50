//! What an answer is marked against, when no hosted model marks it.

use crate::bank::terms::{Searchable, Term};
use crate::bank::{Bank, Question, Source};
use crate::choices::Language;
use crate::error::JobFailure;
use crate::interview::Case;

/// In words.
const SHORT_REPLY: usize = 8;
/// The share of its words that a list has in bare items. The rest may be "and so on".
const LISTED: f32 = 0.45;

pub struct Rubric<'a> {
    pub source: Source<'a>,
    /// The answer's, and so the feedback's.
    pub language: Language,
    /// In that language, if the topic has it.
    pub question: &'a Question,
    /// What the turn itself said. Repeating it earns nothing.
    pub given: Searchable,
}

impl<'a> Rubric<'a> {
    pub fn of(case: &Case, bank: &'a Bank) -> Result<Self, JobFailure> {
        let source = case.source(bank).filter(|source| !source.needs_model()).ok_or(JobFailure::NoKeyPoints)?;
        Ok(Self::new(source, Language::of(&case.answer).unwrap_or(case.setup.language)))
    }

    pub fn new(source: Source<'a>, language: Language) -> Self {
        let wordings: Vec<_> = versions(source).map(|question| question.wording(source.point)).collect();
        Self { source, language, question: source.question(language), given: Searchable::new(&wordings.join("\n")) }
    }

    /// The key points that the turn asks for, each with its index among the question's.
    pub fn points(&self) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
        (self.source.point.unwrap_or(0)..).zip(self.source.key_points(self.language))
    }

    /// A point's terms in each language, since people mix them, but not those that the turn gave away.
    pub fn terms(&self, point: usize) -> Vec<&'a Term> {
        let points = versions(self.source).filter_map(|question| question.points.get(point));
        points.flat_map(|point| &point.terms).filter(|term| !self.given.has(term)).collect()
    }

    /// Naming the terms is not explaining them.
    pub fn is_only_a_list(&self, answer: &str) -> bool {
        self.listed(answer) >= LISTED
    }

    /// The share of the answer's words that only list things, where that is not what the turn asks for.
    pub fn listed(&self, answer: &str) -> f32 {
        let (items, words) = (bare_items(answer), answer.split_whitespace().count());
        let is_short_reply = self.source.point.is_some() && words <= SHORT_REPLY;
        let is_expected = self.question.points.is_empty() && bare_items(&self.question.strong_answer).len() >= 3;
        let is_list = items.len() >= 4 && !is_short_reply && !is_expected;
        if is_list { items.iter().sum::<usize>() as f32 / words as f32 } else { 0.0 }
    }

    /// Whether it says something new about the question's subject, or has words of the strong answer.
    pub fn is_on_subject(&self, answer: &Searchable) -> bool {
        let (all, given) = (answer.roots(), self.given.roots());
        let new = &all - &given;
        let shared = |question: &Question| Searchable::new(&question.strong_answer).roots().intersection(&new).count();
        (!new.is_empty() && !all.is_disjoint(&given)) || versions(self.source).any(|question| shared(question) >= 2)
    }
}

/// The lengths, in words, of the pieces between punctuation marks that are too short to be clauses and are not code.
fn bare_items(text: &str) -> Vec<usize> {
    let items = text.split([',', ';', '.', '/', '|', '·', '\n']);
    let names = items.filter(|item| item.contains(char::is_alphabetic) && !item.contains(['=', ':', '(', ')']));
    let bare = names.filter(|item| Searchable::new(item).joining_words() <= 1);
    bare.map(|item| item.split_whitespace().count()).filter(|&words| words <= 3).collect()
}

fn versions(source: Source<'_>) -> impl Iterator<Item = &Question> {
    source.topic.editions.iter().map(move |edition| &edition.questions[source.index])
}
