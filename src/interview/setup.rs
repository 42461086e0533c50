//! What an interview is about, and which question it asks next when no model writes one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::templates;
use crate::bank::{self, Asked, Bank, NewQuestion, Round, Source};
use crate::choices::{Language, Level, RoundKind};

/// Between the topics of an interview that has several. No file's name can have it.
pub(super) const AND: &str = "/";

/// What an interview is about. It never changes.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Setup {
    /// A topic's id, `custom` or `resume`, or several of those with slashes between them.
    pub topic: String,
    pub topic_name: String,
    /// Tells an interview with a résumé or a job description from the member's others.
    pub title: Option<String>,
    #[serde(default)]
    pub kind: RoundKind,
    /// Follow-ups and skipped questions count. Retakes do not.
    pub questions: i32,
    pub level: Option<Level>,
    pub language: Language,
    pub resume: Option<String>,
    pub job_description: Option<String>,
    /// The time for each answer. Clients show it, and a late answer is graded like any other.
    pub answer_seconds: Option<i32>,
    #[serde(default)]
    pub exam: bool,
    #[serde(default)]
    pub in_order: bool,
    #[serde(default)]
    pub review: bool,
    /// The assignment that it is a try at.
    pub assignment: Option<Uuid>,
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub script: Script,
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub briefing: Briefing,
}

/// Which questions to ask. It is settled at the start, so that no later step has to read the member's past.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Script {
    /// The marks of the stock questions to take first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub preferred: Vec<i32>,
    /// If there are any, these are asked, and nothing between them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exact: Vec<NewQuestion>,
    /// Whether to pass over the questions that only a model can grade.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub without_model: bool,
}

/// What the model is told of the member's earlier interviews.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Briefing {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub recent_questions: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub weak_points: Vec<String>,
}

impl Setup {
    pub fn round(&self) -> &'static Round {
        Round::of(self.kind)
    }

    pub fn name(&self) -> &str {
        self.title.as_ref().unwrap_or(&self.topic_name)
    }

    pub fn is_exact(&self) -> bool {
        !self.script.exact.is_empty()
    }

    pub(super) fn has_documents(&self) -> bool {
        self.resume.is_some() || self.job_description.is_some()
    }

    /// Whether the model could write a better opening than this stock one.
    pub(super) fn is_writable(&self, question: &NewQuestion) -> bool {
        question.mark.is_some() && !self.is_exact() && (self.has_documents() || self.topic == bank::OWN_TOPIC)
    }

    /// Where in the bank `question` came from, in an interview that has `asked` these.
    pub fn source<'a>(&self, bank: &'a Bank, question: Asked, asked: &[Asked]) -> Option<Source<'a>> {
        bank.topic(question.topic.unwrap_or(&self.topic))?.source(self.language, question, asked)
    }

    /// The question after that with this `number`: the script's, the next stage of `last`, or a fresh one.
    pub fn question_after(
        &self,
        number: i32,
        last: Option<Source>,
        bank: &Bank,
        interview: Uuid,
        asked: &[Asked],
    ) -> NewQuestion {
        let staged = || Some(last?.next_stage()?.ask(self.language));
        let settled = self.script.exact.get(number as usize).cloned().or_else(staged);
        settled.unwrap_or_else(|| self.fresh_question(bank, interview, asked))
    }

    /// The topic's questions, then their follow-ups, then the templates. The interview's id fixes the order.
    fn fresh_question(&self, bank: &Bank, interview: Uuid, asked: &[Asked]) -> NewQuestion {
        let place = |mark| self.script.preferred.iter().position(|&first| Some(first) == mark).unwrap_or(usize::MAX);
        let mut sources = self.openings(bank, &self.topic, interview);
        sources.sort_by_cached_key(|source| place(Some(source.mark())));
        let follow_ups = sources.iter().flat_map(|source| source.follow_ups());
        let templates = std::iter::once_with(|| {
            let mut templates = templates::questions(self);
            templates.sort_by_key(|template| place(template.mark));
            templates
        });
        (sources.iter().copied().chain(follow_ups).map(|source| source.ask(self.language)))
            .chain(templates.flatten())
            .find(|question| !question.repeats(asked))
            .expect("there are as many templates as an interview has questions")
    }

    pub(super) fn openings<'a>(&self, bank: &'a Bank, topic: &str, interview: Uuid) -> Vec<Source<'a>> {
        let shuffled = bank.topic(topic).map(|topic| topic.shuffled(interview.as_u64_pair().1, self.level));
        shuffled.into_iter().flatten().filter(|source| !(self.script.without_model && source.needs_model())).collect()
    }
}
