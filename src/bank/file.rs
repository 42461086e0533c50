//! One topic in one language, as a TOML file.

use std::collections::BTreeMap;

use anyhow::{Context, ensure};
use serde::{Deserialize, Deserializer};
use unicode_normalization::UnicodeNormalization;

use super::Round;
use super::terms::{Searchable, Term};
use crate::choices::{Language, Level, RoundKind};
use crate::field;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edition {
    #[serde(deserialize_with = "tidy")]
    pub name: String,
    pub language: Language,
    #[serde(default)]
    pub kind: RoundKind,
    /// Once it is read, a problem's stages are questions of their own.
    #[serde(rename = "question")]
    pub questions: Vec<Question>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    /// Stored with each turn, so that the texts can change.
    #[serde(default, deserialize_with = "id")]
    pub id: Option<String>,
    pub level: Option<Level>,
    #[serde(deserialize_with = "tidy")]
    pub text: String,
    #[serde(default, deserialize_with = "tidy_some")]
    pub hint: Option<String>,
    /// Empty if there is none.
    #[serde(default, deserialize_with = "tidy")]
    pub strong_answer: String,
    /// Without any, the strong answer's sentences serve.
    #[serde(default)]
    pub points: Vec<Point>,
    /// What the interviewer says if asked.
    #[serde(default, deserialize_with = "tidy_each")]
    pub requirements: Vec<String>,
    /// Strong answers for a problem's later stages.
    #[serde(default, deserialize_with = "tidy_values")]
    pub answers: BTreeMap<String, String>,
    /// 0 for one that can open a subject.
    #[serde(skip)]
    pub stage: usize,
}

/// Something that a good answer says.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Point {
    #[serde(deserialize_with = "tidy")]
    pub text: String,
    /// An answer that has any of these mentions the point.
    #[serde(default)]
    pub terms: Vec<Term>,
    #[serde(default, deserialize_with = "tidy_some")]
    pub follow_up: Option<String>,
    /// False things that people say instead.
    #[serde(default, deserialize_with = "tidy_each")]
    pub misconceptions: Vec<String>,
}

impl Edition {
    pub fn parse(source: &str) -> anyhow::Result<Self> {
        // TOML refuses the no-break spaces of text copied from a web page, and they cannot be seen.
        let mut edition: Self = toml::from_str(&source.replace('\u{A0}', " "))?;
        ensure!(!edition.questions.is_empty(), "there is no [[question]]");
        for (index, question) in edition.questions.iter().enumerate() {
            question.check(&edition.questions[..index]).with_context(|| format!("question {}", index + 1))?;
        }
        for (number, problem) in (1..).zip(std::mem::take(&mut edition.questions)) {
            let stages = Round::of(edition.kind).questions(problem, edition.language);
            edition.questions.extend(stages.with_context(|| format!("question {number}"))?);
        }
        Ok(edition)
    }

    pub(super) fn could_translate(&self, other: &Self) -> bool {
        let shape = |question: &Question| {
            let follow_ups: Vec<_> = question.points.iter().map(|point| point.follow_up.is_some()).collect();
            (question.id.clone(), question.level, follow_ups)
        };
        self.kind == other.kind && self.questions.iter().map(shape).eq(other.questions.iter().map(shape))
    }
}

impl Question {
    /// What the member has read when answering it, or its follow-up on `point`.
    pub fn wording(&self, point: Option<usize>) -> String {
        format!("{}\n{}", self.text, point.and_then(|point| self.points[point].follow_up.as_deref()).unwrap_or(""))
    }

    /// Whether there is nothing to mark an answer against.
    pub fn needs_model(&self) -> bool {
        self.strong_answer.is_empty() && self.points.is_empty()
    }

    /// What a good answer says.
    pub fn key_points(&self) -> Vec<&str> {
        if self.points.is_empty() {
            super::sentences(&self.strong_answer)
        } else {
            self.points.iter().map(|point| &*point.text).collect()
        }
    }

    fn check(&self, earlier: &[Self]) -> anyhow::Result<()> {
        ensure!(earlier.iter().all(|other| other.text != self.text), "an earlier question has the same text");
        ensure!(
            self.id.is_none() || earlier.iter().all(|other| other.id != self.id),
            "an earlier question has the same id"
        );
        let has_words = self.strong_answer.contains(char::is_alphanumeric);
        ensure!(has_words || self.needs_model(), "it needs a strong_answer with words");
        for (index, point) in self.points.iter().enumerate() {
            let given = Searchable::new(&self.wording(Some(index)));
            ensure!(
                point.terms.is_empty() || point.terms.iter().any(|term| !given.has(term)),
                "point {} needs a term that is in neither the question nor its follow_up",
                index + 1
            );
        }
        Ok(())
    }
}

/// The same text, whatever editor saved it.
fn tidy<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let text = String::deserialize(deserializer)?;
    field::check_text("this text", &text, field::ANSWER_CHARS).map_err(serde::de::Error::custom)?;
    Ok(text.trim().lines().map(str::trim_end).collect::<Vec<_>>().join("\n").nfc().collect())
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Tidy(#[serde(deserialize_with = "tidy")] String);

fn tidy_some<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    tidy(deserializer).map(Some)
}

fn tidy_each<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(Vec::deserialize(deserializer)?.into_iter().map(|Tidy(text)| text).collect())
}

fn tidy_values<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, String>, D::Error> {
    Ok(BTreeMap::<String, Tidy>::deserialize(deserializer)?.into_iter().map(|(key, Tidy(text))| (key, text)).collect())
}

fn id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let typed = String::deserialize(deserializer)?;
    let id = super::id_of(field::line("id", &typed).map_err(serde::de::Error::custom)?);
    // A follow-up's id is its question's, a slash, and its point's number. So is a stage's, with its name.
    if id.contains('/') { Err(serde::de::Error::custom("an id cannot have a slash")) } else { Ok(Some(id)) }
}
