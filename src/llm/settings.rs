//! The `--llm…` flags, and the rules for which key may go to which URL.

use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use url::Url;

use super::wire::{Auth, Limits, Protocol, Wire};
use super::{Client, Variables, aws, transport};
use crate::flags::{self, at_least, count_from, filled};
use crate::pool::Pool;
use crate::prompt::Budget;

#[derive(Clone, Debug, clap::Args)]
#[group(id = "model")]
pub struct Settings {
    /// Who runs the model. Its key goes in the variable VIVA_LLM_KEY
    #[arg(long, env = "VIVA_LLM", default_value = "offline", ignore_case = true, value_name = "PROVIDER")]
    pub llm: Provider,
    /// The provider's base URL, such as http://127.0.0.1:11434/v1 [default: the vendor's]
    #[arg(long, env = "VIVA_LLM_URL", hide_env_values = true, value_name = "URL")]
    pub llm_url: Option<String>,
    /// The model's name at the provider. Required unless offline
    #[arg(long, env = "VIVA_LLM_MODEL", value_name = "NAME")]
    pub llm_model: Option<String>,
    /// The longest that one call may take, retries included
    #[arg(long, env = "VIVA_LLM_TIMEOUT", default_value = "120s", value_parser = at_least::<1>, value_name = "DURATION")]
    pub llm_timeout: Duration,
    /// Calls at once. For a local model, use as many as it serves in parallel
    #[arg(long, env = "VIVA_LLM_WORKERS", default_value_t = 100, value_parser = count_from(1), value_name = "N")]
    pub llm_workers: usize,
    /// Calls that may wait for a worker. Any more are refused
    #[arg(long, env = "VIVA_LLM_QUEUE", default_value_t = 1000, value_parser = count_from(0), value_name = "N")]
    pub llm_queue: usize,
    /// The model's context window. When set, prompts are cut to fit it
    #[arg(long, env = "VIVA_LLM_CONTEXT", value_parser = count_from(1), value_name = "TOKENS")]
    pub llm_context: Option<usize>,
    /// The most characters in an interview's prompt. Documents and earlier turns are cut to fit, and never the answer
    #[arg(long, env = "VIVA_LLM_PROMPT_CHARS", default_value_t = Budget::USUAL_CHARS, value_parser = count_from(Budget::LEAST_CHARS as _), value_name = "N")]
    pub llm_prompt_chars: usize,
    /// The longest reply, reasoning included [default: 8192, or what the prompt leaves of --llm-context]
    #[arg(long, env = "VIVA_LLM_MAX_TOKENS", value_parser = count_from(1), value_name = "TOKENS")]
    pub llm_max_tokens: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Provider {
    /// No model, key or network
    Offline,
    /// OpenAI, or any compatible server
    Openai,
    /// Anthropic's Messages API
    Anthropic,
    /// Amazon Bedrock's Converse API
    Bedrock,
}

impl Settings {
    /// `None` for `offline`.
    pub fn client(&self) -> anyhow::Result<Option<Client>> {
        let wire = self.wire(&|name| std::env::var(name).ok())?;
        Ok(wire.map(|wire| Client::new(wire, self.llm_timeout)))
    }

    pub fn pool(&self) -> Pool {
        Pool::new("llm", self.llm_workers, self.llm_queue)
    }

    /// The provider's encoding without an HTTP client, with keys from `variables`. `None` for `offline`.
    pub fn wire(&self, variables: Variables) -> anyhow::Result<Option<Wire>> {
        let variables = &|name: &str| filled(&variables(name)).map(str::to_owned);
        let (url, model) = (filled(&self.llm_url), filled(&self.llm_model));
        let protocol = match self.llm {
            Provider::Openai => Protocol::OpenAi,
            Provider::Anthropic => Protocol::Anthropic,
            Provider::Bedrock => Protocol::Bedrock,
            Provider::Offline if url.is_none() && model.is_none() => return Ok(None),
            Provider::Offline => bail!("--llm-url and --llm-model need --llm openai, anthropic or bedrock"),
        };
        let model = model.with_context(|| format!("--llm {protocol} needs --llm-model"))?;
        let limits = Limits::new(self.llm_context, self.llm_max_tokens)?;
        let (base, is_vendor, auth) = destination(protocol, url, variables)?;
        if base.scheme() == "http" && !transport::is_loopback(&base) {
            log::warn!("--llm-url is not https: prompts and any key cross the network unencrypted");
        }
        Wire::new(protocol, &base, is_vendor, model, auth, limits, variables).map(Some)
    }
}

/// The base URL, whether it is the vendor's own, and the credentials that may go there.
fn destination(protocol: Protocol, url: Option<&str>, variables: Variables) -> anyhow::Result<(Url, bool, Auth)> {
    let (vendor, key_variable, url_variable) = match protocol {
        Protocol::OpenAi => (Ok("https://api.openai.com/v1".into()), "OPENAI_API_KEY", "OPENAI_BASE_URL"),
        Protocol::Anthropic => (Ok("https://api.anthropic.com".into()), "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
        Protocol::Bedrock => (
            aws::region(variables).map(|region| format!("https://bedrock-runtime.{region}.amazonaws.com")),
            "AWS_BEARER_TOKEN_BEDROCK",
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
        ),
    };
    let vendor = vendor.and_then(|vendor| base_url(&vendor));
    let origin = vendor.as_ref().ok().map(Url::origin);
    let base = url.map_or(vendor, base_url)?;
    let is_vendor = Some(base.origin()) == origin;
    // Whoever set the SDK's variable means their key and prompts for that address, not for the vendor.
    if let (None, Some(other)) = (url, variables(url_variable)) {
        let agrees = Url::parse(&other).is_ok_and(|other| other.origin() == base.origin());
        ensure!(agrees, "{url_variable} is set, but viva does not follow it: give the address in --llm-url");
    }

    let key = variables("VIVA_LLM_KEY").or_else(|| variables(key_variable).filter(|_| is_vendor));
    let auth = match key {
        Some(key) => Auth::Key(key),
        None if protocol == Protocol::Bedrock => aws::Signer::find(variables)?.map_or(Auth::None, Auth::Signed),
        None => Auth::None,
    };
    if is_vendor && matches!(auth, Auth::None) {
        let signing = if protocol == Protocol::Bedrock { ", or AWS keys in the environment or a profile" } else { "" };
        bail!("--llm {protocol} needs a key in VIVA_LLM_KEY or {key_variable}{signing}");
    }
    Ok((base, is_vendor, auth))
}

/// Errors leave the text out, since people put keys in URLs.
fn base_url(text: &str) -> anyhow::Result<Url> {
    let url = flags::web_url(text).ok_or_else(|| anyhow!("--llm-url must be an http:// or https:// URL"))?;
    ensure!(
        url.username().is_empty() && url.password().is_none(),
        "--llm-url cannot hold a user or password: put the key in VIVA_LLM_KEY"
    );
    Ok(url)
}
