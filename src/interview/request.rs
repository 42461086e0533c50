//! From a request for an interview to its plan.

use std::collections::HashSet;
use std::ops::Not;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::setup::AND;
use super::{Briefing, Plan, Review, Script, Setup};
use crate::bank::{self, Bank, Source, Topic};
use crate::choices::{Language, Level, RoundKind};
use crate::error::{Error, Result};
use crate::{field, text, words};

const MOST_QUESTIONS: i64 = 20;
pub const MOST_IN_ORDER: usize = 100;
const REVIEW_QUESTIONS: usize = 10;
const LEAST_SECONDS: i64 = 10;
const MOST_SECONDS: i64 = 3600;
const TITLE_CHARS: usize = 50;

/// Give one of `topic`, `topics`, `custom_topic`, `kind`, `review` and `assignment`. `resume` and `job_description` go with any of
/// those, or alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"topic": "databases", "questions": 3}))]
pub struct NewInterview {
    /// An id from `/v1/topics`.
    pub topic: Option<String>,
    /// Any subject. Needs a model.
    #[schemars(length(max = field::LINE_CHARS))]
    pub custom_topic: Option<String>,
    /// Needs a model.
    #[schemars(length(max = field::DOCUMENT_CHARS))]
    pub resume: Option<String>,
    /// Needs a model.
    #[schemars(length(max = field::DOCUMENT_CHARS))]
    pub job_description: Option<String>,
    /// Needed, except with `in_order` or `review`. An interview is shorter if it would have to repeat a question.
    #[schemars(range(min = 1, max = MOST_QUESTIONS))]
    pub questions: Option<i32>,
    /// Any level, if left out.
    pub level: Option<Level>,
    /// English, if left out and the topic has it.
    pub language: Option<Language>,
    /// That of the topic, if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<RoundKind>,
    /// Technical topics, which take turns.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topics: Vec<String>,
    /// Asks exactly the topic's questions, in order.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub in_order: bool,
    /// Asks the missed questions that are due or, if none is, the next to be.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub review: bool,
    /// An open assignment from `/v1/me/group`, which settles the topic and its order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assignment: Option<Uuid>,
    /// Holds all feedback until the interview is finished.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub exam: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = LEAST_SECONDS, max = MOST_SECONDS))]
    pub answer_seconds: Option<i32>,
}

impl NewInterview {
    /// Not for a `review`.
    pub fn plan(&self, id: Uuid, bank: &Bank, has_model: bool) -> Result<Plan> {
        let mut setup = self.setup(has_model)?;
        let topics = self.bank_topics(bank)?;
        let words = &words::of(setup.language).interview;
        (setup.topic, setup.topic_name) = match (&topics[..], field::filled(&self.custom_topic)) {
            ([], Some(_)) if !has_model => return Err(Error::NeedsModel),
            ([], Some(name)) => (bank::OWN_TOPIC.into(), field::line("custom_topic", name)?.into()),
            ([], None) if setup.has_documents() => (bank::RESUME.into(), words.resume_topic.into()),
            ([first, ..], None) => {
                (setup.kind, setup.language) = (first.kind(), first.edition(setup.language).language);
                let names = topics.iter().map(|topic| &*topic.edition(setup.language).name);
                (Vec::from_iter(topics.iter().map(|topic| &*topic.id)).join(AND), Vec::from_iter(names).join(", "))
            }
            _ => return Err(Error::NotOneSubject),
        };
        if self.kind.is_some_and(|wanted| wanted != setup.kind) {
            return Err(Error::TopicOfOtherKind { topic: setup.topic, kind: setup.kind.to_string() });
        }
        let lacks_answers = |topic: &Topic| {
            let mut lacking = topic.questions().map(|source| source.needs_model());
            if self.in_order { lacking.any(|lacks| lacks) } else { lacking.all(|lacks| lacks) }
        };
        if let Some(topic) = topics.iter().find(|topic| !has_model && lacks_answers(topic)) {
            return Err(Error::TopicNeedsModel { topic: topic.id.clone() });
        }
        match (&topics[..], self.questions) {
            ([topic], most) if self.in_order => {
                if most.is_none() && topic.questions().count() > MOST_IN_ORDER {
                    return Err(Error::TooLongForOrder { limit: MOST_IN_ORDER });
                }
                let language = setup.language;
                let questions = topic.questions().map(|source| source.ask(language));
                setup.follow(questions, most.map_or(MOST_IN_ORDER, |most| most as usize));
            }
            _ if self.in_order => return Err(Error::OrderNeedsOneTopic),
            (_, None) => return Err(Error::BodyWrong { cause: "missing field `questions`".into() }),
            // Only a model can grade the templates that would follow, and they suit only a technical round.
            ([topic], Some(most)) if !has_model || topic.kind() != RoundKind::Technical => {
                setup.questions = most.min(stock(topic, setup.language))
            }
            _ => {}
        }
        setup.title = title(&setup);
        Ok(Plan::new(id, setup, bank))
    }

    /// The request for an `assignment`, whose topic is `topic`.
    pub fn assigned(&self, topic: &str, bank: &Bank) -> Result<Self> {
        if self.topic.is_some() || self.review || self.questions.is_some() {
            return Err(Error::NotOneSubject);
        }
        // The member's language gives way to a topic that is written in one only.
        let language = self.language.zip(bank.topic(topic)).map(|(wanted, topic)| topic.edition(wanted).language);
        Ok(Self { topic: Some(topic.into()), in_order: true, language, ..self.clone() })
    }

    pub fn plan_review(&self, id: Uuid, bank: &Bank, has_model: bool, review: Review) -> Result<Plan> {
        let mut setup = self.setup(has_model)?;
        if !self.bank_topics(bank)?.is_empty() || field::filled(&self.custom_topic).is_some() || self.in_order {
            return Err(Error::NotOneSubject);
        }
        setup.follow(review.next_questions(), self.questions.map_or(REVIEW_QUESTIONS, |most| most as usize));
        let mut topics: Vec<_> = setup.script.exact.iter().filter_map(|question| question.topic.as_deref()).collect();
        topics.sort_unstable();
        topics.dedup();
        (setup.topic, setup.topic_name) = (topics.join(AND), words::of(setup.language).interview.review.into());
        if setup.is_exact() { Ok(Plan::new(id, setup, bank)) } else { Err(Error::NothingToReview) }
    }

    /// All but its subject.
    fn setup(&self, has_model: bool) -> Result<Setup> {
        let check = |name, number: Option<i32>, range| number.map(|n| field::check_range(name, n.into(), range));
        check("questions", self.questions, 1..=MOST_QUESTIONS).transpose()?;
        check("answer_seconds", self.answer_seconds, LEAST_SECONDS..=MOST_SECONDS).transpose()?;
        let setup = Setup {
            topic: String::new(),
            topic_name: String::new(),
            title: None,
            kind: RoundKind::default(),
            questions: self.questions.unwrap_or_default(),
            level: self.level,
            language: self.language.unwrap_or(Language::English),
            resume: document("resume", &self.resume)?,
            job_description: document("job_description", &self.job_description)?,
            answer_seconds: self.answer_seconds,
            exam: self.exam,
            in_order: self.in_order,
            review: self.review,
            assignment: self.assignment,
            script: Script { without_model: !has_model, ..Script::default() },
            briefing: Briefing::default(),
        };
        if setup.has_documents() && !has_model { Err(Error::NeedsModel) } else { Ok(setup) }
    }

    fn bank_topics<'a>(&self, bank: &'a Bank) -> Result<Vec<&'a Topic>> {
        // Each kind but the default has a topic of its own name.
        let of_kind = self.kind.filter(|&kind| kind != RoundKind::default()).map(RoundKind::as_str);
        let one = field::filled(&self.topic).or(of_kind);
        if one.is_some() && !self.topics.is_empty() {
            return Err(Error::NotOneSubject);
        }
        let typed = one.into_iter().chain(self.topics.iter().map(String::as_str));
        let mut topics = typed.map(|typed| self.bank_topic(bank, typed)).collect::<Result<Vec<_>>>()?;
        topics.sort_by_key(|topic| &topic.id);
        topics.dedup_by_key(|topic| topic.id.clone());
        match topics.iter().find(|topic| topics.len() > 1 && topic.kind() != RoundKind::Technical) {
            Some(topic) => Err(Error::TopicDoesNotMix { topic: topic.id.clone() }),
            None => Ok(topics),
        }
    }

    fn bank_topic<'a>(&self, bank: &'a Bank, typed: &str) -> Result<&'a Topic> {
        let Some((id, topic)) = bank.find(typed) else {
            let ids: Vec<_> = bank.topics().map(|(id, _)| id.as_str()).collect();
            return Err(Error::UnknownTopic { field: "topic".into(), topics: ids.join(", ") });
        };
        let language = topic.edition(self.language.unwrap_or(Language::English)).language;
        if self.language.is_some_and(|wanted| wanted != language) {
            return Err(Error::TopicLacksLanguage { topic: id.into(), language });
        }
        Ok(topic)
    }
}

/// How many different questions the topic can ask without a model.
fn stock(topic: &Topic, language: Language) -> i32 {
    let follow_ups = topic.questions().flat_map(Source::follow_ups).map(|source| source.ask(language).text);
    (topic.questions().filter(|source| !source.needs_model()).count() + follow_ups.collect::<HashSet<_>>().len()) as i32
}

/// A job description's first line is usually the role, and a résumé's the person.
fn title(setup: &Setup) -> Option<String> {
    let document = setup.job_description.as_ref().or(setup.resume.as_ref())?;
    let line = document.lines().find(|line| line.contains(char::is_alphanumeric)).unwrap_or_default();
    let line = text::printable(line).split_whitespace().collect::<Vec<_>>().join(" ");
    let start = text::prefix(line.trim_start_matches(['#', ' ']), TITLE_CHARS);
    Some(format!("{}: {}{}", setup.topic_name, start.trim_end(), if line.ends_with(start) { "" } else { "…" }))
}

fn document(name: &'static str, text: &Option<String>) -> Result<Option<String>> {
    field::filled(text)
        .map(|text| field::check_text(name, text, field::DOCUMENT_CHARS).map(|()| text.to_owned()))
        .transpose()
}
