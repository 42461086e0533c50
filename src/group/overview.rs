//! What the leader sees of the group. It has nobody's answers, documents or grades.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Group, ImportedTopic, Misses};
use crate::choices::Language;
use crate::error::Result;
use crate::store::group::{self, Activity, Assignment};

/// A table of the members has them all.
const MOST_MEMBERS: i64 = 2000;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Overview {
    /// The 2,000 who practised last.
    pub members: Vec<Activity>,
    /// The open ones and the three that closed last, latest first.
    pub assignments: Vec<Assignment>,
    /// For those closed assignments, and the last four finished weeks.
    pub misses: Vec<Misses>,
    /// Those that were imported.
    pub topics: Vec<ImportedTopic>,
}

impl Group {
    pub fn overview(&self, language: Language) -> Result<Overview> {
        let (assignments, members) = self.activity(MOST_MEMBERS)?;
        Ok(Overview { members, assignments, topics: self.imported()?, misses: self.misses(language)? })
    }

    pub(super) fn activity(&self, most: i64) -> Result<(Vec<Assignment>, Vec<Activity>)> {
        let assignments = self.assignments()?;
        let members = self.db.all(group::activity(assignments.iter().map(|one| one.id).collect(), most))?;
        Ok((assignments, members))
    }
}
