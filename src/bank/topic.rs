//! One topic: finding a turn's question in it, and choosing the next.

use serde::{Deserialize, Serialize};

use super::{Edition, Question};
use crate::choices::{Language, Level, RoundKind};

/// The editions of a topic are translations of each other.
#[derive(Debug, Default)]
pub struct Topic {
    pub id: String,
    pub editions: Vec<Edition>,
}

/// A question of the bank, or one of its follow-ups.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub topic: &'a Topic,
    pub index: usize,
    /// Set for the follow-up on this point.
    pub point: Option<usize>,
}

/// A question as a turn holds it. One that came without an id is known only by its text.
#[derive(Clone, Copy, Debug)]
pub struct Asked<'a> {
    pub text: &'a str,
    pub id: Option<&'a str>,
    /// `None` if it is the interview's.
    pub topic: Option<&'a str>,
}

/// A question that is about to be asked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NewQuestion {
    pub text: String,
    pub id: Option<String>,
    /// `None` if it is the interview's.
    pub topic: Option<String>,
    /// What its member's memory knows a stock question by.
    pub mark: Option<i32>,
    /// Only a model's question brings one. The bank's are looked up when they are asked for.
    pub hint: Option<String>,
    /// The turn that missed the point which this asks for.
    pub follow_up_of: Option<i32>,
}

impl NewQuestion {
    pub fn asked(&self) -> Asked<'_> {
        Asked { text: &self.text, id: self.id.as_deref(), topic: self.topic.as_deref() }
    }

    /// Whether it is one of those `asked`, but for letter case, spacing and punctuation.
    pub fn repeats(&self, asked: &[Asked]) -> bool {
        let own = self.asked();
        let has_same_id = |other: &Asked| own.id.is_some() && (own.id, own.topic) == (other.id, other.topic);
        asked.iter().any(|other| has_same_id(other) || letters(own.text).eq(letters(other.text)))
    }
}

/// Other signs stay, since they tell `a && b` from `a || b`.
fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|&c| !c.is_whitespace() && !".,?:;'\"`‘’“”。？".contains(c)).flat_map(char::to_lowercase)
}

/// Members' memories hold these, so it must never change.
pub fn mark(topic: &str, name: &str) -> i32 {
    let mut sum = flate2::Crc::new();
    [topic, "\n", name].iter().for_each(|part| sum.update(part.as_bytes()));
    sum.sum().cast_signed()
}

impl Topic {
    /// The edition in `language`, or else the one that there is.
    pub fn edition(&self, language: Language) -> &Edition {
        self.editions.iter().find(|edition| edition.language == language).unwrap_or(&self.editions[0])
    }

    pub fn kind(&self) -> RoundKind {
        self.editions[0].kind
    }

    pub fn questions(&self) -> impl Iterator<Item = Source<'_>> {
        (0..self.editions[0].questions.len()).map(|index| Source { topic: self, index, point: None })
    }

    /// Two questions may share a follow-up's text, so it is looked for under those `asked`, latest first.
    pub fn source(&self, language: Language, question: Asked, asked: &[Asked]) -> Option<Source<'_>> {
        let mut everything = self.questions().chain(self.questions().flat_map(Source::follow_ups));
        let main = |question: Asked| self.questions().find(|source| source.is(question, language));
        let by_id = question.id.and_then(|id| everything.find(|source| source.has_id(id)));
        by_id.or_else(|| main(question)).or_else(|| {
            let parents = asked.iter().rev().filter_map(|&earlier| main(earlier));
            parents.flat_map(Source::follow_ups).find(|source| source.is(question, language))
        })
    }

    /// The questions that can open a subject, in an order that `seed` fixes, nearest to `level` first.
    pub fn shuffled(&self, seed: u64, level: Option<Level>) -> Vec<Source<'_>> {
        let mut questions: Vec<_> = self.questions().filter(Source::is_opening).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut questions);
        questions.sort_by_key(|source| source.distance(level));
        questions
    }
}

impl<'a> Source<'a> {
    pub fn question(&self, language: Language) -> &'a Question {
        &self.topic.edition(language).questions[self.index]
    }

    /// The key points that this turn asks for.
    pub fn key_points(&self, language: Language) -> Vec<&'a str> {
        let all = self.question(language).key_points();
        self.point.map(|point| vec![all[point]]).unwrap_or(all)
    }

    pub fn follow_ups(self) -> impl Iterator<Item = Self> {
        let points = self.original().points.iter().enumerate().filter(|(_, point)| point.follow_up.is_some());
        points.map(move |(point, _)| Self { point: Some(point), ..self })
    }

    fn is(&self, asked: Asked, language: Language) -> bool {
        asked.id.is_some_and(|id| self.has_id(id)) || self.text(language) == asked.text
    }

    pub fn ask(&self, language: Language) -> NewQuestion {
        let suffix = self.point.map(|point| format!("/{}", point + 1)).unwrap_or_default();
        let id = self.original().id.as_ref().map(|id| format!("{id}{suffix}"));
        let mark = (self.point.is_none() && self.is_opening()).then(|| self.mark());
        NewQuestion { text: self.text(language).to_owned(), id, mark, ..NewQuestion::default() }
    }

    /// The same in every language.
    pub fn mark(&self) -> i32 {
        let original = self.original();
        mark(&self.topic.id, original.id.as_ref().unwrap_or(&original.text))
    }

    /// In levels. A question with no level suits every level.
    pub fn distance(&self, wanted: Option<Level>) -> u8 {
        wanted.zip(self.original().level).map_or(0, |(wanted, level)| (wanted as u8).abs_diff(level as u8))
    }

    pub fn needs_model(&self) -> bool {
        self.topic.editions.iter().any(|edition| edition.questions[self.index].needs_model())
    }

    pub fn strong_answer(&self, language: Language) -> Option<String> {
        Some(self.question(language).strong_answer.clone()).filter(|text| !text.is_empty())
    }

    pub fn is_opening(&self) -> bool {
        self.original().stage == 0
    }

    /// The same problem's next stage.
    pub fn next_stage(self) -> Option<Self> {
        self.topic.questions().nth(self.index + 1).filter(|next| !next.is_opening())
    }

    fn has_id(&self, id: &str) -> bool {
        let rest = self.original().id.as_ref().and_then(|own| id.strip_prefix(own));
        match self.point {
            None => rest == Some(""),
            Some(point) => rest.and_then(|rest| rest.strip_prefix('/')?.parse().ok()) == Some(point + 1),
        }
    }

    fn text(&self, language: Language) -> &'a str {
        let question = self.question(language);
        self.point.and_then(|point| question.points[point].follow_up.as_ref()).unwrap_or(&question.text)
    }

    /// For what every edition has in common.
    fn original(&self) -> &'a Question {
        &self.topic.editions[0].questions[self.index]
    }
}
