//! The ways in which an answer gets its grade. None ever stands in for another that failed.

pub mod local;
mod marks;
pub mod member;
pub mod model;
pub mod rubric;
pub mod terms;

use std::fmt;
use std::sync::Arc;

use local::Local;
use model::{ModelGrader, NoVerdict};

use crate::bank::Bank;
use crate::error::JobFailure;
use crate::interview::{Case, GradedBy, Verdict};
use crate::llm;
use crate::weights::{self, GRADER};

/// They take turns on the processor, so more would only make each slower. A few let a short answer pass a long one.
const LOCAL_WORKERS: usize = 4;

#[derive(Clone)]
pub enum Grader {
    Model(Arc<ModelGrader>),
    Local(Arc<Local>),
    Terms,
}

impl Grader {
    /// Offline, it is the local model if its weights have been fetched.
    pub fn choose(llm: &llm::Settings, weights: &weights::Settings) -> anyhow::Result<Self> {
        if let Some(client) = llm.client()? {
            return Ok(Self::Model(Arc::new(ModelGrader::new(client, llm.llm_prompt_chars))));
        }
        let folder = weights.find(&GRADER).filter(|_| cfg!(feature = "local-models"));
        folder.map_or(Ok(Self::Terms), |folder| Ok(Self::Local(Arc::new(Local::open(&folder)?))))
    }

    /// Does now what the first answer would wait for.
    pub fn get_ready(&self) -> anyhow::Result<()> {
        if let Self::Local(local) = self { local.load().map(drop) } else { Ok(()) }
    }

    /// The verdict, or what to tell the member.
    pub fn grade(&self, case: &Case, bank: &Bank) -> Result<Verdict, JobFailure> {
        self.grade_before(None, case, bank)
    }

    /// Only a hosted model's feedback takes long enough to be read as it is written.
    pub fn grade_before(
        &self,
        audience: Option<&dyn llm::Audience>,
        case: &Case,
        bank: &Bank,
    ) -> Result<Verdict, JobFailure> {
        match self {
            Self::Model(model) => model.grade(case, bank, audience).map_err(NoVerdict::report),
            _ if !case.setup.round().stages.is_empty() => member::invite_ticks(case, bank),
            Self::Local(local) => local.grade(case, bank),
            Self::Terms => terms::grade(case, bank),
        }
    }

    pub fn kind(&self) -> GradedBy {
        match self {
            Self::Model(_) => GradedBy::Model,
            Self::Local(_) => GradedBy::Local,
            Self::Terms => GradedBy::Terms,
        }
    }

    /// How many answers it may work on at once, of the `allowed`.
    pub fn workers(&self, allowed: usize) -> usize {
        if let Self::Local(_) = self { allowed.min(LOCAL_WORKERS) } else { allowed }
    }

    pub fn model(&self) -> Option<&ModelGrader> {
        if let Self::Model(model) = self { Some(model) } else { None }
    }

    /// Its own name, then those of the lesser graders, whose answers it may take over.
    pub fn abilities(&self) -> &'static [&'static str] {
        match self {
            Self::Model(_) => &["model", "local", "terms"],
            Self::Local(_) => &["local", "terms"],
            Self::Terms => &["terms"],
        }
    }
}

impl fmt::Display for Grader {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Model(model) => model.fmt(f),
            Self::Local(_) => f.write_str("the local grader"),
            Self::Terms => f.write_str("word matching (`viva models fetch` gets a grader that tells right from wrong)"),
        }
    }
}
