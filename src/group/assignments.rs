//! A set of questions that every member is to answer, in order, by a due time.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use uuid::Uuid;

use super::Group;
use crate::error::{Error, Result};
use crate::interview::NewInterview;
use crate::store::group::{self, Assignment};

const MOST_OPEN: usize = 10;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAssignment {
    /// Any topic's id.
    pub topic: String,
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub due_at: Timestamp,
}

impl Group {
    pub fn assign(&self, NewAssignment { topic, due_at }: NewAssignment, has_model: bool) -> Result<Assignment> {
        self.read_topics()?;
        let request = NewInterview { topic: Some(topic), in_order: true, ..NewInterview::default() };
        let setup = request.plan(Uuid::nil(), &self.bank.get(), has_model)?.setup;
        if due_at <= Timestamp::now() {
            return Err(Error::DueInThePast);
        }
        if self.assignments()?.iter().filter(|assignment| !assignment.closed).count() >= MOST_OPEN {
            return Err(Error::TooManyAssignments { limit: MOST_OPEN });
        }
        let (topic, name, questions) = (setup.topic, setup.topic_name, setup.questions);
        let assignment = Assignment { id: Uuid::new_v4(), topic, name, questions, due_at, closed: false };
        self.db.all(group::assign(assignment.clone())).map(|_| assignment)
    }

    pub fn close(&self, id: Uuid) -> Result<()> {
        self.db.first(group::close(id))?.map(drop).ok_or(Error::NoSuchAssignment)
    }

    pub fn assignments(&self) -> Result<Vec<Assignment>> {
        self.db.all(group::assignments())
    }

    /// `request` with the topic of the open assignment `id`.
    pub fn assigned(&self, request: &NewInterview, id: Uuid) -> Result<NewInterview> {
        let open = self.assignments()?.into_iter().find(|assignment| assignment.id == id && !assignment.closed);
        // It may have been imported a moment ago, on another node.
        self.read_topics()?;
        request.assigned(&open.ok_or(Error::NoSuchAssignment)?.topic, &self.bank.get())
    }
}
