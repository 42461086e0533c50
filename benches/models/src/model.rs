//! A non-blocking LLM client, with viva's encoding and retry rules.

use std::time::{Duration, Instant, SystemTime};

use tokio::sync::Semaphore;
use viva::graders::model::NoVerdict;
use viva::interview::{Case, Verdict};
use viva::llm::wire::{Call, Retry, Setback};
use viva::llm::{Cause, Failure, Provider, Settings};
use viva::practice::{Practice, answer};
use viva::store::Ending;
use viva::store::jobs::Job;

pub struct Model {
    /// `--llm-workers` of them: one for each call in flight.
    turns: Semaphore,
    http: reqwest::Client,
    timeout: Duration,
}

impl Model {
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        anyhow::ensure!(settings.llm != Provider::Offline, "this build needs a model: set --llm");
        let http =
            reqwest::Client::builder().no_proxy().tcp_nodelay(true).connect_timeout(Duration::from_secs(10)).build()?;
        Ok(Self { turns: Semaphore::new(settings.llm_workers), http, timeout: settings.llm_timeout })
    }

    /// What the work of an answer's job does, without blocking.
    pub async fn grade(&self, practice: &Practice, job: &Job) -> Ending {
        let case = answer::case(&job.task);
        answer::ending(&case, self.verdict(practice, &case).await.map_err(NoVerdict::report))
    }

    async fn verdict(&self, practice: &Practice, case: &Case) -> Result<Verdict, NoVerdict> {
        let model = practice.grader.model().expect("the settings name a model");
        let _turn = self.turns.acquire().await;
        let started = Instant::now();
        let bank = practice.bank.get();
        let mut call = model.start(case, &bank)?;
        let outcome = self.run(&mut call).await;
        model.finish(case, &call, outcome, started)
    }

    async fn run<T>(&self, call: &mut Call<'_, T>) -> Result<T, Failure> {
        let deadline = Instant::now() + self.timeout;
        let attempts = async {
            loop {
                match self.attempt(call).await {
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

    async fn attempt<T>(&self, call: &mut Call<'_, T>) -> Result<T, Setback> {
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
