//! Model providers, and a mock of them.

use crate::pool::Pool;
use crate::prompt::Prompt;

#[derive(Clone, Debug, clap::Args)]
#[group(id = "model")]
pub struct Settings {
    #[arg(long, env = "VIVA_LLM_WORKERS", default_value_t = 100)]
    pub llm_workers: usize,
    #[arg(long, env = "VIVA_LLM_QUEUE", default_value_t = 1000)]
    pub llm_queue: usize,
}

impl Settings {
    /// `None` for `offline`.
    pub fn client(&self) -> anyhow::Result<Option<Client>> {
        unimplemented!()
    }
    pub fn pool(&self) -> Pool {
        Pool::new("llm", self.llm_workers, self.llm_queue)
    }
}

/// Shared by all threads. `Display` names the provider, model and URL, without secrets.
pub struct Client {}

impl Client {
    /// Blocks for one call with its retries, until `--llm-timeout` from now at the latest.
    pub fn ask(&self, _prompt: &Prompt) -> Result<Reply, Failure> {
        unimplemented!()
    }
    /// The tokens that `system` and `user` may take together, when `--llm-context` is set.
    pub fn prompt_budget(&self) -> Option<usize> {
        unimplemented!()
    }
}

impl std::fmt::Display for Client {
    fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result {
        unimplemented!()
    }
}

pub struct Reply {
    /// The JSON object that the model gave, without fences, thoughts or NULs. Not checked against the schema.
    pub json: serde_json::Value,
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
}

/// `Display` is for the operator and is safe to log: no key, and nothing of the prompt or the model's text.
#[derive(Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Failure {
    pub cause: Cause,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Timeout,
    Unreadable,
}

impl Cause {
    /// A fixed sentence for the member, with nothing of the provider's in it.
    pub fn message(self) -> &'static str {
        unimplemented!()
    }
    /// A label for metrics.
    pub fn label(self) -> &'static str {
        unimplemented!()
    }
}
