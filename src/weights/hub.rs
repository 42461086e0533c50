//! Asking the Hugging Face hub, or a mirror of it, for a file.

use std::io::Read;
use std::time::Duration;

use anyhow::{Context, bail};
use url::Url;

use crate::flags::{unquoted, variable, web_url};
use crate::{llm, tls};

const HUB: &str = "https://huggingface.co";
const SILENCE: Duration = Duration::from_secs(60);

pub struct Hub {
    endpoint: Url,
    agent: ureq::Agent,
}

impl Hub {
    /// Follows the variables of the hub's own client.
    pub fn from_environment() -> anyhow::Result<Self> {
        let silence = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok());
        let silence = silence.filter(|&seconds: &u32| seconds > 0).map(|seconds| Duration::from_secs(seconds.into()));
        Self::new(variable("HF_ENDPOINT").as_deref().map_or(HUB, unquoted), silence.unwrap_or(SILENCE))
    }

    /// A connection that says nothing for as long as `silence` has failed.
    pub fn new(endpoint: &str, silence: Duration) -> anyhow::Result<Self> {
        let endpoint = web_url(endpoint).context("HF_ENDPOINT must be an http:// or https:// URL")?;
        let config = llm::agent_config(&endpoint, silence)
            .timeout_global(None)
            .timeout_connect(Some(silence))
            .timeout_per_read(Some(silence))
            // The hub sends large files on to another host.
            .max_redirects(5)
            .tls_config(tls::for_ureq());
        Ok(Self { endpoint, agent: config.build().into() })
    }

    /// Without any user and password.
    pub fn address(&self) -> String {
        self.endpoint.origin().ascii_serialization()
    }

    /// The file from byte `from` on, or whole if the server cannot resume. The number is where it starts.
    pub(super) fn get(&self, repository: &str, file: &str, from: u64) -> anyhow::Result<(u64, impl Read + use<>)> {
        let url = format!("{}/{repository}/resolve/main/{file}", self.endpoint.as_str().trim_end_matches('/'));
        let request = self.agent.get(url);
        let response = if from > 0 { request.header("Range", format!("bytes={from}-")) } else { request }.call()?;
        let start = match response.status().as_u16() {
            200 => 0,
            206 => from,
            _ => bail!("it answered {}", response.status()),
        };
        Ok((start, response.into_body().into_reader()))
    }
}
