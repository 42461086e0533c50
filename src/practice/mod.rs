//! What members do in an interview: the kinds of job that they pay for, and the moves that are free.

pub mod answer;
pub mod aside;
pub mod moves;
pub mod starts;

use std::sync::{Arc, LazyLock};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::bank::LiveBank;
use crate::error::Error;
use crate::graders::Grader;
use crate::graders::model::Tab;
use crate::jobs::{Narrator, Runner, Running};
use crate::store::{Ending, Kind, Kinds};

type Work = fn(&Practice, &RawValue, Option<&Narrator>) -> Ending;

/// Every kind of job, with its work.
static WORK: [(&LazyLock<Kind>, Work); 3] =
    [(&answer::KIND, answer::grade), (&aside::REMARK, aside::reply), (&aside::QUESTION, aside::write)];

/// Each job's subject is an interview.
pub static KINDS: LazyLock<Kinds> = LazyLock::new(|| {
    let exists = "select member = k.member and not deleted from interviews where id = k.subject";
    Kinds::new(WORK.iter().map(|(kind, _)| &***kind).collect(), exists)
});

/// What the work is done with.
#[derive(Clone)]
pub struct Practice {
    pub bank: Arc<LiveBank>,
    pub grader: Grader,
}

impl Practice {
    /// Without a hosted model, only the bank's topics can be practised.
    pub fn has_model(&self) -> bool {
        self.grader.model().is_some()
    }

    pub fn tab(&self) -> Option<&Tab> {
        self.grader.model().map(|model| &model.tab)
    }
}

impl Runner for Practice {
    fn run(&self, running: Running) {
        let job = running.job();
        let (_, work) = WORK.iter().find(|(kind, _)| ***kind == *job.lease.key.kind).expect("every kind is listed");
        let ending = work(self, &job.task, running.narrator().as_ref());
        running.finish(ending);
    }
}

fn read_task<T: DeserializeOwned>(task: &RawValue) -> T {
    // Not `expect`, which would log the error, and that can quote the member's text.
    serde_json::from_str(task.get()).unwrap_or_else(|_| panic!("a kind reads the tasks that it selects"))
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("keys are strings")
}

fn refusal(objection: &str) -> Error {
    match objection {
        "no_interview" => Error::NoSuchInterview,
        "no_turn" => Error::NoSuchTurn,
        "answered" => Error::AlreadyAnswered,
        "remarked" => Error::RemarkTaken,
        "finished" => Error::InterviewFinished,
        "imported" => Error::Imported,
        "held" => Error::FeedbackHeld,
        "not_writable" => Error::NotWritable,
        _ => Error::NotCurrentQuestion,
    }
}
