//! Topics that the leader imports. They are kept in Postgres as question files, whatever they came as.

use schemars::JsonSchema;
use serde::Serialize;

use super::Group;
use super::upload::question_file;
use crate::bank::{self, Bank, Source, Topic};
use crate::choices::{Language, Level, RoundKind};
use crate::error::{Error, Result};
use crate::store::topics::{self, Files};
use crate::{document, field, text};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Preview {
    #[serde(flatten)]
    pub topic: ImportedTopic,
    /// Whether there is a topic with this id already.
    pub replaces: bool,
    pub rows: Vec<PreviewRow>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ImportedTopic {
    pub id: String,
    pub name: String,
    pub languages: Vec<Language>,
    pub questions: usize,
    /// How many have no reference answer, and so can be graded only by a hosted model.
    pub need_model: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PreviewRow {
    pub question: String,
    pub answer: Option<String>,
    pub points: Vec<String>,
    pub hint: Option<String>,
    pub level: Option<Level>,
}

impl Group {
    /// Reads a sheet or a question file, and stores its topic unless this `is_preview`.
    pub fn import(&self, file_name: &str, bytes: &[u8], is_preview: bool) -> Result<Preview> {
        if bytes.len() > document::MOST_BYTES {
            return Err(Error::SheetTooLarge { mib: document::MOST_BYTES >> 20 });
        }
        let file = question_file(file_name, bytes)?;
        let fault = |error| Error::BadQuestionFile { cause: text::prefix(&format!("{error:#}"), 600).into() };
        let alone = Bank::of_files(std::slice::from_ref(&file)).map_err(fault)?;
        let (id, new) = alone.topics().next().expect("a file has a topic");
        self.check_replacement(new)?;
        // A translation joins the edition that it translates. Anything else replaces the whole topic.
        let stored = self.db.all(topics::all())?.into_iter().filter(|stored| stored.id == *id);
        let mut pairs = stored.flat_map(|stored| stored.files).map(|other| vec![other, file.clone()]);
        let is_translation = bank::id_of(&file.0) != format!("{id}.toml");
        let files: Files = pairs.find(|pair| is_translation && Bank::of_files(pair).is_ok()).unwrap_or(vec![file]);

        let rows = new.questions().filter(Source::is_opening).map(|source| {
            let question = source.question(Language::English);
            PreviewRow {
                question: question.text.clone(),
                answer: source.strong_answer(Language::English),
                points: question.points.iter().map(|point| point.text.clone()).collect(),
                hint: question.hint.clone(),
                level: question.level,
            }
        });
        let preview =
            Preview { topic: describe(new), replaces: self.bank.get().topic(id).is_some(), rows: rows.collect() };
        if !is_preview {
            self.db.all(topics::put(id, &files))?;
            self.read_topics()?;
        }
        Ok(preview)
    }

    /// Interviews on it stay. An offline server can no longer grade their open questions.
    pub fn remove_topic(&self, typed: &str) -> Result<()> {
        let id = bank::id_of(field::line("topic", typed).or(Err(Error::NoSuchTopic))?);
        self.require_unassigned(&id)?;
        self.db.first(topics::remove(&id))?.ok_or(Error::NoSuchTopic)?;
        self.read_topics()
    }

    pub fn imported(&self) -> Result<Vec<ImportedTopic>> {
        self.read_topics()?;
        Ok(self.db.all(topics::ids())?.iter().filter_map(|id| self.topic(id)).collect())
    }

    /// Any topic, imported or not.
    pub fn topic(&self, id: &str) -> Option<ImportedTopic> {
        self.bank.get().topic(id).map(describe)
    }

    /// An assigned topic's answers and hints may be mended, but members must all get the same questions.
    fn check_replacement(&self, new: &Topic) -> Result<()> {
        if RoundKind::ALL[1..].iter().any(|kind| kind.as_str() == new.id && *kind != new.kind()) {
            return Err(Error::NameOfAKind { topic: new.id.clone() });
        }
        self.read_topics()?;
        let shape =
            |topic: &Topic| Vec::from_iter(topic.questions().map(|source| (source.mark(), source.needs_model())));
        let is_alike = self.bank.get().topic(&new.id).is_none_or(|old| shape(old) == shape(new));
        if is_alike { Ok(()) } else { self.require_unassigned(&new.id) }
    }

    fn require_unassigned(&self, id: &str) -> Result<()> {
        let is_assigned = self.assignments()?.iter().any(|assignment| !assignment.closed && assignment.topic == id);
        if is_assigned { Err(Error::TopicIsAssigned) } else { Ok(()) }
    }

    pub(super) fn read_topics(&self) -> Result<()> {
        let mut known = self.version.lock();
        let version = self.db.first(topics::version())?.ok_or(Error::Internal)?;
        if version != *known {
            let readable = self.db.all(topics::all())?.into_iter().filter_map(|stored| {
                Bank::of_files(&stored.files)
                    .inspect_err(|error| log::error!("cannot read an imported topic: {error:#}"))
                    .ok()
            });
            self.bank.set_imported(readable.fold(Bank::default(), Bank::with));
            *known = version;
        }
        Ok(())
    }
}

fn describe(topic: &Topic) -> ImportedTopic {
    ImportedTopic {
        id: topic.id.clone(),
        name: topic.editions[0].name.clone(),
        languages: topic.editions.iter().map(|edition| edition.language).collect(),
        questions: topic.questions().filter(Source::is_opening).count(),
        need_model: topic.questions().filter(Source::needs_model).count(),
    }
}
