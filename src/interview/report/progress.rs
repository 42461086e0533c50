//! How a member is doing over time.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::bank::{self, Bank, Round, Topic};
use crate::choices::{Language, Level};
use crate::interview::NewInterview;
use crate::interview::setup::AND;
use crate::words;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Progress {
    /// The latest 100 interviews that have a grade other than from word matching, oldest first.
    pub history: Vec<InterviewAverage>,
    /// Weakest first, at most 100. Reviews are left out, since they ask only what was missed.
    pub topics: Vec<TopicProgress>,
    /// Post this to `/v1/interviews` to practise the weakest topic.
    pub practise_next: Option<NewInterview>,
    /// The name of that topic.
    pub weakest: Option<String>,
    /// The résumé and job description of the latest interview that was about nothing else.
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    documents: Option<NewInterview>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct InterviewAverage {
    pub id: Uuid,
    pub topic: String,
    pub topic_name: String,
    #[serde(default)]
    pub review: bool,
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub started_at: Timestamp,
    /// Points for each graded turn, from -20 to 20.
    pub average: f64,
}

/// The name, level and language are those of the topic's latest interview.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TopicProgress {
    pub topic: String,
    pub topic_name: String,
    pub level: Option<Level>,
    pub language: Language,
    pub interviews: u32,
    pub graded: u32,
    /// Points for each graded turn in the topic's latest five interviews.
    pub average: f64,
    /// How many of `interviews` and of `graded` the average covers.
    pub recent_interviews: u32,
    pub recent_graded: u32,
}

impl Progress {
    /// Names the bank's topics in `language`, and has the weakest practised in it.
    pub fn translate(&mut self, bank: &Bank, language: Language) {
        let name = |topic: &str| match topic {
            bank::RESUME => Some(words::of(language).interview.resume_topic.to_owned()),
            ids => {
                let names = ids.split(AND).map(|id| Some(&*bank.topic(id)?.edition(language).name));
                Some(names.collect::<Option<Vec<_>>>()?.join(", "))
            }
        };
        for one in &mut self.history {
            let review = || words::of(language).interview.review.to_owned();
            one.topic_name = one.review.then(review).or_else(|| name(&one.topic)).unwrap_or(one.topic_name.clone());
        }
        for one in &mut self.topics {
            one.topic_name = name(&one.topic).unwrap_or(one.topic_name.clone());
            let mut topics = one.topic.split(AND).filter_map(|id| bank.topic(id));
            if topics.all(|topic| topic.edition(language).language == language) {
                one.language = language;
            }
        }
    }

    /// Names the weakest topic that this server can start.
    pub fn with_next_topic(mut self, bank: &Bank, has_model: bool) -> Self {
        let next = self.topics.iter().find_map(|weak| {
            let subject = match &*weak.topic {
                bank::OWN_TOPIC => NewInterview { custom_topic: Some(weak.topic_name.clone()), ..Default::default() },
                bank::RESUME => self.documents.clone()?,
                ids if ids.contains(AND) => {
                    NewInterview { topics: ids.split(AND).map(Into::into).collect(), ..Default::default() }
                }
                id => NewInterview { topic: Some(id.into()), ..Default::default() },
            };
            let questions = Some(Round::of(bank.topic(&weak.topic).map(Topic::kind).unwrap_or_default()).questions);
            let request = NewInterview { questions, level: weak.level, language: Some(weak.language), ..subject };
            request.plan(Uuid::nil(), bank, has_model).is_ok().then(|| (request, weak.topic_name.clone()))
        });
        (self.practise_next, self.weakest) = next.unzip();
        self
    }
}
