//! A non-blocking LLM client, with viva's encoding and retry rules.

use std::time::{Duration, Instant, SystemTime};

use futures_util::FutureExt;
use tokio::sync::Semaphore;
use viva::graders::model::NoVerdict;
use viva::interview::{Case, Verdict};
use viva::llm::wire::{Call, LiveReply, Retry, Setback};
use viva::llm::{Cause, Failure, Provider, Settings, next_showing};
use viva::practice::{Practice, answer};
use viva::store::Ending;
use viva::store::jobs::Job;

/// As long as ureq keeps one.
const IDLE_CONNECTION: Duration = Duration::from_secs(15);

/// Whoever reads feedback as it is written.
pub trait Audience: Sync {
    /// False once nobody wants it.
    fn show(&self, text: &str) -> impl Future<Output = bool> + Send;
    fn conclude(&self, whole: &str) -> impl Future<Output = ()> + Send;
}

pub struct Model {
    /// `--llm-workers` of them: one for each call in flight.
    turns: Semaphore,
    http: reqwest::Client,
    timeout: Duration,
}

impl Model {
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        anyhow::ensure!(settings.llm != Provider::Offline, "this build needs a model: set --llm");
        let http = reqwest::Client::builder()
            .no_proxy()
            .tcp_nodelay(true)
            .connect_timeout(Duration::from_secs(10))
            .pool_idle_timeout(IDLE_CONNECTION)
            .tls_backend_preconfigured((**viva::tls::CLIENT).clone())
            .build()?;
        Ok(Self { turns: Semaphore::new(settings.llm_workers), http, timeout: settings.llm_timeout })
    }

    /// What the work of an answer's job does, without blocking.
    pub async fn grade(&self, practice: &Practice, job: &Job, audience: Option<impl Audience>) -> Ending {
        let case = answer::case(&job.task);
        let audience = audience.filter(|_| !case.is_held);
        let verdict = self.verdict(practice, &case, audience.as_ref()).await;
        if let (Some(audience), Ok(verdict)) = (&audience, &verdict) {
            audience.conclude(&verdict.feedback).await;
        }
        answer::ending(&case, verdict.map_err(NoVerdict::report))
    }

    async fn verdict(
        &self,
        practice: &Practice,
        case: &Case,
        audience: Option<&impl Audience>,
    ) -> Result<Verdict, NoVerdict> {
        let model = practice.grader.model().expect("the settings name a model");
        let _turn = self.turns.acquire().await;
        let started = Instant::now();
        let bank = practice.bank.get();
        let mut call = model.start(case, &bank)?;
        if audience.is_some() {
            call.stream();
        }
        let outcome = self.run(&mut call, audience).await;
        model.finish(case, &call, outcome, started)
    }

    async fn run<T>(&self, call: &mut Call<'_, T>, audience: Option<&impl Audience>) -> Result<T, Failure> {
        let deadline = Instant::now() + self.timeout;
        let attempts = async {
            loop {
                match self.attempt(call, audience).await {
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

    async fn attempt<T>(&self, call: &mut Call<'_, T>, audience: Option<&impl Audience>) -> Result<T, Setback> {
        let request = call.request(SystemTime::now()).try_into().map_err(setback)?;
        let mut response = self.http.execute(request).await.map_err(setback)?;
        let (status, headers) = (response.status().as_u16(), std::mem::take(response.headers_mut()));
        let Some(audience) = audience.filter(|_| status == 200) else {
            return call.decode(status, &headers, &response.bytes().await.map_err(setback)?);
        };
        let mut reply = LiveReply::new(&headers);
        // On the heap, so that a call which does not stream has no room to keep for it.
        let interruption = Box::pin(relay(response, &mut reply, audience)).await.err();
        call.conclude(&headers, reply, interruption)
    }
}

/// As in viva, the tokens of one gap share a wake-up and an event.
async fn relay(
    mut response: reqwest::Response,
    reply: &mut LiveReply,
    audience: &impl Audience,
) -> Result<(), Setback> {
    while let Some(first) = response.chunk().await.map_err(setback)? {
        reply.push(&first);
        loop {
            // The connection's own task hands over one chunk at a time.
            tokio::task::yield_now().await;
            let Some(Some(more)) = response.chunk().now_or_never().transpose().map_err(setback)? else { break };
            reply.push(&more);
        }
        if reply.has_failed() {
            break;
        }
        let resume_at = next_showing();
        if let Some(text) = reply.so_far("feedback").filter(|text| !text.is_empty()) {
            if !audience.show(&text).await {
                let failure = Failure::new(Cause::Abandoned, "nobody waits for it");
                return Err(Setback { failure, retry: Retry::Never });
            }
            if !reply.has_ended() {
                tokio::time::sleep_until(resume_at.into()).await;
            }
        }
    }
    Ok(())
}

fn setback(error: reqwest::Error) -> Setback {
    let retry = if error.is_connect() { Retry::Backoff } else { Retry::Reconnect };
    Setback { failure: Failure::new(Cause::Unreachable, error.without_url().to_string()), retry }
}
