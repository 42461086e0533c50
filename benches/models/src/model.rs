//! A non-blocking LLM client, with viva's encoding and retry rules.

use std::time::{Duration, Instant, SystemTime};

use anyhow::Context;
use tokio::sync::Semaphore;
use viva::llm::wire::{Call, Retry, Setback, Wire};
use viva::llm::{Cause, Failure, Reply, Settings};
use viva::prompt::Prompt;

pub struct Model {
    pub wire: Wire,
    /// `--llm-workers` of them: one for each call in flight.
    pub turns: Semaphore,
    http: reqwest::Client,
    timeout: Duration,
}

impl Model {
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        let wire = settings.wire(&|name| std::env::var(name).ok())?.context("this build needs a model: set --llm")?;
        let http =
            reqwest::Client::builder().no_proxy().tcp_nodelay(true).connect_timeout(Duration::from_secs(10)).build()?;
        Ok(Self { wire, turns: Semaphore::new(settings.llm_workers), http, timeout: settings.llm_timeout })
    }

    pub async fn ask(&self, prompt: &Prompt) -> Result<Reply, Failure> {
        let deadline = Instant::now() + self.timeout;
        let mut call = self.wire.call(prompt);
        let attempts = async {
            loop {
                match self.attempt(&mut call).await {
                    Ok(reply) => return Ok(reply),
                    Err(setback) => {
                        tokio::time::sleep(
                            call.wait_after(setback, deadline.saturating_duration_since(Instant::now()))?,
                        )
                        .await;
                    }
                }
            }
        };
        let late = |_| Err(Failure::new(Cause::Timeout, "no reply within --llm-timeout"));
        tokio::time::timeout_at(deadline.into(), attempts).await.unwrap_or_else(late)
    }

    async fn attempt(&self, call: &mut Call<'_>) -> Result<Reply, Setback> {
        let request = call.request(SystemTime::now()).try_into().map_err(setback)?;
        let mut response = self.http.execute(request).await.map_err(setback)?;
        let (status, headers) = (response.status().as_u16(), std::mem::take(response.headers_mut()));
        call.decode(status, &headers, &response.bytes().await.map_err(setback)?)
    }
}

fn setback(error: reqwest::Error) -> Setback {
    let retry = if error.is_connect() { Retry::Backoff } else { Retry::Reconnect };
    Setback { failure: Failure::new(Cause::Unreachable, error.without_url().to_string()), retry }
}
