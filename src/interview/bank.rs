//! The question bank: topics, and the choice of the next question.

use std::collections::BTreeMap;

use anyhow::{Context, ensure};
use unicode_normalization::UnicodeNormalization;
use uuid::Uuid;

use super::{Edition, Language, Level, Question, Setup, templates};

static BUILT_IN: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/questions");

#[derive(Debug, Default)]
pub struct Bank {
    topics: BTreeMap<String, Topic>,
}

/// The editions of a topic are translations of each other.
#[derive(Debug, Default)]
pub struct Topic {
    pub editions: Vec<Edition>,
}

/// Where in the bank a turn's question came from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub topic: &'a Topic,
    pub(super) index: usize,
    /// Set when the turn is the follow-up on this point.
    pub point: Option<usize>,
}

impl Bank {
    /// The built-in topics, and the owner's `(file name, text)` files, which replace any topic of the same id.
    pub fn load(own_files: &[(String, String)]) -> anyhow::Result<Self> {
        let (mut bank, mut own) = (Self::default(), Self::default());
        for file in BUILT_IN.files() {
            bank.add(&file.path().to_string_lossy(), file.contents_utf8().unwrap_or_default())?;
        }
        for (name, text) in own_files {
            own.add(name, text)?;
        }
        bank.topics.extend(own.topics);
        Ok(bank)
    }

    fn add(&mut self, file_name: &str, text: &str) -> anyhow::Result<()> {
        let edition = Edition::parse(text).with_context(|| format!("question file {file_name}"))?;
        let id = topic_id(file_name);
        let id = id.strip_suffix(".toml").unwrap_or(&id);
        let id = id.strip_suffix(&format!(".{}", edition.language)).unwrap_or(id);
        ensure!(![Setup::OWN_TOPIC, Setup::RESUME].contains(&id), "rename {file_name}: the id `{id}` is reserved");
        let topic = self.topics.entry(id.to_owned()).or_default();
        for other in &topic.editions {
            ensure!(other.language != edition.language, "{file_name} repeats a topic in `{}`", edition.language);
            ensure!(
                edition.could_translate(other),
                "{file_name} must have the questions of the topic's `{}` file, in order, with the same levels and points",
                other.language
            );
        }
        topic.editions.push(edition);
        topic.editions.sort_by_key(|edition| edition.language);
        Ok(())
    }

    pub fn topics(&self) -> impl Iterator<Item = (&String, &Topic)> {
        self.topics.iter()
    }

    /// Finds a topic by its id as a person might type it.
    pub fn find(&self, typed: &str) -> Option<(&String, &Topic)> {
        self.topics.get_key_value(&topic_id(typed))
    }

    /// Finds `question` in the bank. A follow-up is looked for under the questions `asked`, latest first.
    pub fn source(&self, setup: &Setup, question: &str, asked: &[&str]) -> Option<Source<'_>> {
        let topic = self.topics.get(&setup.topic)?;
        let questions = &topic.edition(setup.language).questions;
        let index_of = |text: &str| questions.iter().position(|candidate| candidate.text == text);
        index_of(question).map(|index| Source { topic, index, point: None }).or_else(|| {
            asked.iter().rev().filter_map(|text| index_of(text)).find_map(|index| {
                let point = questions[index].points.iter().position(|point| point.follow_up == question)?;
                Some(Source { topic, index, point: Some(point) })
            })
        })
    }

    /// A question that needs no model: one not yet `asked`, while any is left.
    /// The order is fixed by the interview's id, nearest level first.
    pub fn fresh_question(&self, interview: Uuid, setup: &Setup, asked: &[&str]) -> String {
        let Some(topic) = self.topics.get(&setup.topic) else {
            return first_unasked(&templates::questions(setup), asked);
        };
        let mut questions: Vec<_> = topic.edition(setup.language).questions.iter().collect();
        fastrand::Rng::with_seed(interview.as_u64_pair().1).shuffle(&mut questions);
        questions.sort_by_key(|question| distance(setup.level, question.level));
        let follow_ups = questions.iter().flat_map(|question| &question.points).map(|point| &point.follow_up);
        first_unasked(&questions.iter().map(|question| &question.text).chain(follow_ups).collect::<Vec<_>>(), asked)
    }
}

fn first_unasked(candidates: &[impl AsRef<str>], asked: &[&str]) -> String {
    let unasked = candidates.iter().find(|candidate| !asked.contains(&candidate.as_ref()));
    unasked.unwrap_or(&candidates[asked.len() % candidates.len()]).as_ref().to_owned()
}

fn distance(wanted: Option<Level>, level: Level) -> u8 {
    wanted.map_or(0, |wanted| (wanted as u8).abs_diff(level as u8))
}

fn topic_id(typed: &str) -> String {
    typed.nfc().collect::<String>().to_lowercase().split_whitespace().collect::<Vec<_>>().join("-")
}

impl Topic {
    /// The edition in `language`, or else the one that there is.
    pub fn edition(&self, language: Language) -> &Edition {
        self.editions.iter().find(|edition| edition.language == language).unwrap_or(&self.editions[0])
    }
}

impl<'a> Source<'a> {
    pub fn question(&self, language: Language) -> &'a Question {
        &self.topic.edition(language).questions[self.index]
    }

    /// The indices of the points that this turn asks for.
    pub fn points(&self) -> std::ops::Range<usize> {
        self.point.map_or(0..self.question(Language::English).points.len(), |point| point..point + 1)
    }
}
