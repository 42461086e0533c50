//! The flags that describe an interview.

use std::path::PathBuf;
use std::time::Duration;

use crate::api::bodies::Topics;
use crate::bank::Round;
use crate::choices::{Language, Level, RoundKind};
use crate::flags::{at_least, variable};
use crate::interview::NewInterview;

#[derive(clap::Args)]
pub struct Wish {
    /// A topic of the question bank, several with commas, behavioural, design, coding or, with a model, any subject [default: choose from a menu]
    #[arg(env = "VIVA_TOPIC")]
    pub(super) topic: Option<String>,
    /// How many questions [default: 5, or what suits the kind of round]
    #[arg(long, short = 'n', env = "VIVA_LENGTH", value_name = "N", value_parser = clap::value_parser!(i32).range(1..=20))]
    pub(super) length: Option<i32>,
    /// junior, mid or senior [default: any]
    #[arg(long, env = "VIVA_LEVEL")]
    pub(super) level: Option<Level>,
    /// en or ko [default: by your locale]
    #[arg(long, env = "VIVA_LANGUAGE")]
    language: Option<Language>,
    /// Be asked about this résumé, a PDF, DOCX or text file
    #[arg(long, env = "VIVA_CV", value_name = "FILE")]
    pub(super) cv: Option<PathBuf>,
    /// Be asked about this job description, a PDF, DOCX or text file
    #[arg(long, env = "VIVA_JOB", value_name = "FILE")]
    pub(super) job: Option<PathBuf>,
    /// Be asked the missed questions that are due
    #[arg(long, env = "VIVA_REVIEW", conflicts_with_all = ["topic", "in_order"])]
    pub(super) review: bool,
    /// Be asked exactly the topic's questions, in order
    #[arg(long, env = "VIVA_IN_ORDER")]
    in_order: bool,
    /// Hold all feedback until the report
    #[arg(long, env = "VIVA_EXAM")]
    exam: bool,
    /// The time for each answer, such as 2m. A late one is still taken
    #[arg(long, env = "VIVA_TIME", value_name = "DURATION", value_parser = at_least::<10>)]
    time: Option<Duration>,
    /// With your own subject, --cv or --job, have the model write the opening question and any after a skip, for one token each
    #[arg(long, env = "VIVA_WRITE")]
    pub(super) write: bool,
}

impl Wish {
    pub fn language(&self) -> Language {
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(variable).unwrap_or_default();
        self.language.or_else(|| locale.get(..2)?.parse().ok()).unwrap_or(Language::English)
    }

    pub(super) fn basis(&self) -> NewInterview {
        NewInterview {
            questions: self.length_or(Round::of(RoundKind::default()).questions),
            in_order: self.in_order,
            exam: self.exam,
            answer_seconds: self.time.map(|time| time.as_secs().try_into().unwrap_or(i32::MAX)),
            level: self.level,
            language: Some(self.language()),
            ..Default::default()
        }
    }

    fn length_or(&self, usual: i32) -> Option<i32> {
        self.length.or((!self.in_order).then_some(usual))
    }

    pub(super) fn review(&self) -> NewInterview {
        NewInterview { review: true, in_order: false, questions: self.length, ..self.basis() }
    }

    /// `None` if the bank lacks the topic and there is no model to ask about it.
    pub(super) fn about(&self, typed: &str, topics: &Topics) -> Option<NewInterview> {
        let find = |typed: &str| {
            let is_typed = |name: &str| name.to_lowercase() == typed.trim().to_lowercase();
            topics.topics.iter().find(|topic| is_typed(&topic.id) || is_typed(&topic.name))
        };
        let Some(topic) = find(typed) else {
            if let Some(several) = typed.split(',').map(|one| Some(find(one)?.id.clone())).collect() {
                return Some(NewInterview { topics: several, ..self.basis() });
            }
            return topics.model.then(|| NewInterview { custom_topic: Some(typed.into()), ..self.basis() });
        };
        // The locale gives way to a topic that is written in one language only.
        let language = Some(self.language()).filter(|language| topic.languages.contains(language)).or(self.language);
        Some(NewInterview {
            topic: Some(topic.id.clone()),
            questions: self.length_or(topic.questions),
            language,
            ..self.basis()
        })
    }
}
