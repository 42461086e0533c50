//! The question bank: the built-in topics and the owner's.

mod file;
mod live;
mod round;
mod sentences;
pub mod terms;
mod topic;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, ensure};
pub use file::{Edition, Point, Question};
pub use live::LiveBank;
pub use round::Round;
pub use sentences::sentences;
pub use topic::{Asked, NewQuestion, Source, Topic, mark};
use unicode_normalization::UnicodeNormalization;

use crate::choices::{Language, RoundKind};

/// The topics of interviews that are not from the bank. No file may take these ids.
pub const OWN_TOPIC: &str = "custom";
pub const RESUME: &str = "resume";

static BUILT_IN: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/questions");

#[derive(Clone, Debug, Default)]
pub struct Bank {
    topics: BTreeMap<String, Arc<Topic>>,
}

impl Bank {
    /// The built-in topics, and the owner's `(file name, text)` files, which replace any topic of the same id.
    pub fn load(own_files: &[(String, String)]) -> anyhow::Result<Self> {
        let mut bank = Self::default();
        for file in BUILT_IN.files() {
            bank.add(&file.path().to_string_lossy(), file.contents_utf8().unwrap_or_default())?;
        }
        Ok(bank.with(Self::of_files(own_files)?))
    }

    /// Without the built-in topics.
    pub fn of_files(files: &[(String, String)]) -> anyhow::Result<Self> {
        let mut bank = Self::default();
        files.iter().try_for_each(|(name, text)| bank.add(name, text)).map(|()| bank)
    }

    /// The topics of `other` replace those of the same id.
    pub fn with(mut self, other: Self) -> Self {
        self.topics.extend(other.topics);
        self
    }

    /// A bank of one question, which has only a reference answer. Its topic's id is `topic`.
    pub fn of_one(topic: &str, language: Language, question: &str, reference: &str) -> Self {
        let (text, strong_answer) = (question.to_owned(), reference.to_owned());
        let question = Question { text, strong_answer, ..Question::default() };
        let edition =
            Edition { name: topic.to_owned(), language, kind: RoundKind::Technical, questions: vec![question] };
        Self { topics: [(topic.to_owned(), Topic { id: topic.to_owned(), editions: vec![edition] }.into())].into() }
    }

    fn add(&mut self, file_name: &str, text: &str) -> anyhow::Result<()> {
        let edition = Edition::parse(text).with_context(|| format!("question file {file_name}"))?;
        let id = id_of(file_name);
        let id = id.strip_suffix(".toml").unwrap_or(&id);
        let id = id.strip_suffix(&format!(".{}", edition.language)).unwrap_or(id);
        ensure!(![OWN_TOPIC, RESUME].contains(&id), "rename {file_name}: the id `{id}` is reserved");
        let topic =
            self.topics.entry(id.to_owned()).or_insert_with(|| Topic { id: id.to_owned(), ..Topic::default() }.into());
        let topic = Arc::get_mut(topic).expect("a bank is not shared while it is read");
        for other in &topic.editions {
            ensure!(other.language != edition.language, "{file_name} repeats a topic in `{}`", edition.language);
            ensure!(
                edition.could_translate(other),
                "{file_name} must have the questions of the topic's `{}` file, in order, with the same kind, ids, levels, points and follow-ups",
                other.language
            );
        }
        topic.editions.push(edition);
        topic.editions.sort_by_key(|edition| edition.language);
        Ok(())
    }

    pub fn topics(&self) -> impl Iterator<Item = (&String, &Topic)> {
        self.topics.iter().map(|(id, topic)| (id, &**topic))
    }

    /// Finds a topic by its id as a person might type it.
    pub fn find(&self, typed: &str) -> Option<(&String, &Topic)> {
        self.topics.get_key_value(&id_of(typed)).map(|(id, topic)| (id, &**topic))
    }

    pub fn topic(&self, id: &str) -> Option<&Topic> {
        self.topics.get(id).map(|topic| &**topic)
    }
}

/// An id as it is compared, however it was typed.
pub fn id_of(typed: &str) -> String {
    typed.nfc().collect::<String>().to_lowercase().split_whitespace().collect::<Vec<_>>().join("-")
}
