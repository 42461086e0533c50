//! The stand-in model, always at the same address.

use std::cell::{Cell, RefCell};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;
use viva::llm::mock::{Latency, Stats};

use super::process::{self, Process};
use crate::load::pace::closed_loop;
use crate::load::{Client, within};

pub struct Mock {
    viva: PathBuf,
    log: PathBuf,
    client: Client,
    process: RefCell<Option<Process>>,
    pub median: Cell<Duration>,
    /// The most calls a second that the generator got from it directly.
    pub ceiling: f64,
}

impl Mock {
    pub async fn start(viva: PathBuf, address: SocketAddr, log: PathBuf) -> anyhow::Result<Self> {
        std::net::TcpListener::bind(address).with_context(|| format!("the mock cannot listen on {address}"))?;
        let (process, median) = Default::default();
        let mut mock = Self { viva, log, client: Client::new(address), process, median, ceiling: 0.0 };
        mock.restart(Latency::fixed(Duration::ZERO)).await?;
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

    /// A new process, so no call and no count carries over.
    pub async fn restart(&self, latency: Latency) -> anyhow::Result<()> {
        self.process.take();
        let mut command = process::command(&self.viva);
        command.args(["mock-llm", "--listen", &self.client.address.to_string(), "--latency", &latency.to_string()]);
        let process = Process::start(command, self.client.address, &self.log).await.context("the mock")?;
        self.process.replace(Some(process));
        self.median.set(latency.p50);
        Ok(())
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.client.address)
    }

    pub fn id(&self) -> Option<u32> {
        self.process.borrow().as_ref().map(Process::id)
    }

    pub async fn stats(&self) -> anyhow::Result<Stats> {
        Ok(serde_json::from_slice(&self.on_stats("GET").await?)?)
    }

    pub async fn reset_stats(&self) -> anyhow::Result<()> {
        self.on_stats("DELETE").await.map(drop)
    }

    async fn on_stats(&self, method: &str) -> anyhow::Result<Vec<u8>> {
        let (mut connection, request) = (self.client.connection(), self.client.request(method, "/stats", "", ""));
        let body = within(Instant::now(), Duration::from_secs(30), connection.call(&request)).await;
        Ok(body.context("cannot read the mock's counts")?.to_vec())
    }
}
