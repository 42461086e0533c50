//! The stand-in model, always at the same address.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Context;
use viva_bench_provider::{Plan, Report};

use super::authority::Authority;
use super::process::{self, Process};
use crate::load::pace::closed_loop;
use crate::load::{Client, within};
use crate::options::Options;

const LOOK_EVERY: Duration = Duration::from_millis(100);

pub struct Mock {
    program: PathBuf,
    identity: PathBuf,
    log: PathBuf,
    client: Client,
    process: RefCell<Option<Process>>,
    /// What a server must trust, unless it is to call without TLS.
    pub authority: Option<PathBuf>,
    /// Of every plan's latencies.
    pub seed: Cell<u64>,
    pub median: Cell<Duration>,
    /// The most calls a second that the generator got from it directly.
    pub ceiling: f64,
}

impl Mock {
    pub async fn start(options: &Options, programs: &Path) -> anyhow::Result<Self> {
        let address = options.mock_listen.map_or_else(viva::local::reserve_address, Ok)?;
        std::net::TcpListener::bind(address).with_context(|| format!("the mock cannot listen on {address}"))?;
        let authority = Authority::in_dir(&options.out)?;
        let mut mock = Self {
            program: programs.join("viva-bench-provider"),
            identity: authority.issue(address.ip())?,
            log: options.log("mock"),
            client: Client::new(address),
            process: RefCell::default(),
            authority: (!options.plain_http).then_some(authority.certificate),
            seed: Cell::default(),
            median: Cell::default(),
            ceiling: 0.0,
        };
        mock.restart().await?;
        let body = r#"{"model":"mock","messages":[{"role":"user","content":"Grade this."}]}"#;
        let request = mock.client.request("POST", "/v1/chat/completions", "Content-Type: application/json\r\n", body);
        let (tally, rate) = closed_loop(&mock.client, &mut [(); 64], Duration::from_secs(1), async |connection, ()| {
            connection.call(&request).await.map(drop)
        })
        .await;
        anyhow::ensure!(rate > 0.0, "the mock does not answer: {}", tally.first_wrong.unwrap_or_default());
        mock.ceiling = rate;
        Ok(mock)
    }

    /// A new process that answers at once, so no call, connection or count carries over.
    pub async fn restart(&self) -> anyhow::Result<()> {
        self.process.take();
        let mut command = process::command(&self.program);
        command.args(["--listen", &self.client.address.to_string(), "--identity"]).arg(&self.identity);
        let process = Process::start(command, self.client.address, &self.log).await.context("the mock")?;
        self.process.replace(Some(process));
        self.median.take();
        Ok(())
    }

    /// Connections stay open, and calls that the last plan held go on.
    pub async fn follow(&self, plan: Plan) -> anyhow::Result<()> {
        self.median.set(plan.p50);
        self.control("PUT", "/plan", &serde_json::to_string(&Plan { seed: self.seed.get(), ..plan })?).await.map(drop)
    }

    pub fn url(&self) -> String {
        format!("{}://{}/v1", if self.authority.is_some() { "https" } else { "http" }, self.client.address)
    }

    pub fn id(&self) -> Option<u32> {
        self.process.borrow().as_ref().map(Process::id)
    }

    pub async fn report(&self) -> anyhow::Result<Report> {
        Ok(serde_json::from_slice(&self.control("GET", "/stats", "").await?)?)
    }

    pub async fn reset_report(&self) -> anyhow::Result<()> {
        self.control("DELETE", "/stats", "").await.map(drop)
    }

    /// Waits, for at most `patience`, until no call is waiting or coming.
    pub async fn quiet(&self, patience: Duration) -> anyhow::Result<Report> {
        let (start, mut calls) = (Instant::now(), None);
        loop {
            let report = self.report().await?;
            let is_still = calls.replace(report.stats.calls) == Some(report.stats.calls);
            if is_still && report.stats.in_flight == 0 || start.elapsed() > patience {
                return Ok(report);
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    async fn control(&self, method: &str, path: &str, body: &str) -> anyhow::Result<Vec<u8>> {
        let (mut connection, request) = (self.client.connection(), self.client.request(method, path, "", body));
        let reply = within(Instant::now(), Duration::from_secs(30), connection.call(&request)).await;
        Ok(reply
            .with_context(|| format!("the mock did not take {method} {path}: see {}", self.log.display()))?
            .to_vec())
    }
}
