//! The load that a server gets before it is measured.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use super::Server;
use super::server::PATIENCE;
use crate::load::interview::Member;
use crate::load::pace::closed_loop;
use crate::load::request_file::RequestFile;
use crate::load::{Connection, Miss, Tally, within};

const WARMING_CLIENTS: usize = 32;

#[derive(Debug, thiserror::Error)]
#[error(
    "the warm-up never reached the mock model, so nothing here would measure waiting on it. {outcome}. \
    The server must call {url}/chat/completions; a command finds that base in VIVA_LLM_URL{trust}"
)]
pub struct NeverReachedMock {
    url: String,
    outcome: String,
    trust: String,
}

impl Server<'_> {
    pub(super) async fn warm_up(&self, span: Duration) -> anyhow::Result<()> {
        let tally = match &self.rig.requests {
            Some(requests) => self.warm_with_file(requests, span).await?,
            None => self.warm_with_interviews(span).await?,
        };
        ensure!(
            tally.successes.count() > 0,
            "nothing succeeded in the warm-up. {}",
            tally.first_wrong.unwrap_or_default()
        );
        Ok(())
    }

    /// Takes every path that an experiment times, so that a JIT compiler has seen them all.
    async fn warm_with_interviews(&self, span: Duration) -> anyhow::Result<Tally> {
        self.ready().await?;
        let mut members = self.members(WARMING_CLIENTS).await?;
        self.reach_mock(members[0].turn(&mut self.client.connection())).await?;
        let round = async |connection: &mut Connection<'_>, member: &mut Member<'_>| {
            let state = member.submit(connection).await?;
            let (status, me) = (member.status_request(""), member.me_request());
            member.result(connection, state).await?;
            for _ in 0..2 {
                member.read_me(connection, &me).await?;
                connection.call(&status).await?;
            }
            Ok(())
        };
        Ok(closed_loop(&self.client, &mut members, span, round).await.0)
    }

    async fn warm_with_file(&self, requests: &RequestFile, span: Duration) -> anyhow::Result<Tally> {
        let round = async |connection: &mut Connection<'_>, (): &mut ()| {
            for request in [&requests.slow, &requests.light].into_iter().chain(&requests.stream) {
                connection.call(&request.next(&self.client)).await?;
            }
            Ok(())
        };
        // Here a missing endpoint is a mistake in the file, not something to mark and pass over.
        self.reach_mock(round(&mut self.client.connection(), &mut ()))
            .await
            .map_err(|error| if error.is::<Miss>() { anyhow::anyhow!("{error:#}") } else { error })?;
        Ok(closed_loop(&self.client, &mut [(); WARMING_CLIENTS], span, round).await.0)
    }

    async fn reach_mock(&self, first: impl Future<Output = Result<(), Miss>>) -> anyhow::Result<()> {
        let outcome = within(Instant::now(), PATIENCE, first).await;
        // A service may reply first and call the model afterwards.
        for _ in 0..30 {
            let lacks_endpoint = self.rig.requests.is_none() && matches!(outcome, Err(Miss::Unsupported(_)));
            if lacks_endpoint || self.rig.mock.report().await?.stats.calls > 0 {
                return outcome.context("in the warm-up");
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        let outcome =
            outcome.map_or_else(|miss| format!("Its request failed: {miss}"), |()| "Its request succeeded".into());
        let trust = self.rig.mock.authority.as_ref().map_or(String::new(), |file| {
            format!(
                ". It must trust {}, which a command finds in SSL_CERT_FILE, or else give --plain-http",
                file.display()
            )
        });
        Err(NeverReachedMock { url: self.rig.mock.url(), outcome, trust }.into())
    }
}
