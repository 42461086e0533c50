//! Grading, and the rest of what a hosted model does in an interview.

mod asides;
mod meters;
pub mod prompt;
mod quote;
mod rank;
mod record;
mod reply;
mod schema;
mod tab;
mod text;

use std::fmt;
use std::time::Instant;

pub use meters::Meters;
pub use tab::Tab;

use crate::bank::Bank;
use crate::error::JobFailure;
use crate::interview::{Case, Verdict};
use crate::llm::wire::Call;
use crate::llm::{Audience, Cause, Client, Failure};
use crate::prompt::Budget;

/// Shared by all threads. `Display` names the provider, model and URL, without secrets.
pub struct ModelGrader {
    client: Client,
    pub meters: Meters,
    pub tab: Tab,
    prompt_chars: usize,
}

/// `Display` is for the operator, and is safe to log.
#[derive(Debug, thiserror::Error)]
pub enum NoVerdict {
    #[error("the answer does not fit in --llm-context")]
    TooLong,
    #[error("the month's budget is spent")]
    OverBudget,
    #[error(transparent)]
    Failed(Failure),
}

impl ModelGrader {
    pub fn new(client: Client, prompt_chars: usize) -> Self {
        Self { client, meters: Meters::default(), tab: Tab::default(), prompt_chars }
    }

    /// Blocks for one call, which asks once more if the verdict is in doubt.
    pub fn grade(&self, case: &Case, bank: &Bank, audience: Option<&dyn Audience>) -> Result<Verdict, NoVerdict> {
        self.run(case, self.start(case, bank)?, "feedback", audience)
    }

    /// With [`finish`](Self::finish), the part of [`grade`](Self::grade) that does no IO, for another HTTP client.
    pub fn start<'a>(&'a self, case: &'a Case, bank: &'a Bank) -> Result<Call<'a, Verdict>, NoVerdict> {
        let prompt = prompt::build(case, bank, self.budget()).ok_or(NoVerdict::TooLong)?;
        Ok(self.client.wire().call_for(prompt, |candidates| reply::read(candidates, case, bank)))
    }

    pub fn finish<T>(
        &self,
        case: &Case,
        call: &Call<T>,
        outcome: Result<T, Failure>,
        started: Instant,
    ) -> Result<T, NoVerdict> {
        self.meters.record(started.elapsed(), call.usage(), outcome.as_ref().err().map(|failure| failure.cause));
        self.tab.add(case.member, call.billed(), outcome.is_err());
        outcome.map_err(NoVerdict::Failed)
    }

    /// An `audience` reads the reply's `field` as it is written.
    fn run<T>(
        &self,
        case: &Case,
        mut call: Call<T>,
        field: &str,
        audience: Option<&dyn Audience>,
    ) -> Result<T, NoVerdict> {
        if self.tab.is_spent() {
            return Err(NoVerdict::OverBudget);
        }
        let started = Instant::now();
        let outcome = match audience {
            Some(audience) => self.client.stream(&mut call, field, audience),
            None => self.client.run(&mut call),
        };
        self.finish(case, &call, outcome, started)
    }

    fn budget(&self) -> Budget {
        Budget { chars: self.prompt_chars, tokens: self.client.prompt_budget() }
    }
}

impl fmt::Display for ModelGrader {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.client.fmt(f)
    }
}

impl NoVerdict {
    /// Logs a failure for the operator, and gives what to tell the member.
    pub fn report(self) -> JobFailure {
        let failure = match self {
            Self::TooLong => return JobFailure::TooLongForModel,
            Self::OverBudget => return JobFailure::BudgetSpent,
            Self::Failed(failure) => failure,
        };
        let level = if failure.cause == Cause::Abandoned { log::Level::Debug } else { log::Level::Warn };
        log::log!(level, "the model gave no verdict: {failure}");
        failure.cause.for_member()
    }
}
