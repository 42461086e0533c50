//! A server during its turn.

use std::time::{Duration, Instant};

use anyhow::Context;
use nix::sys::signal::Signal;

use super::meter::{Meter, Subject, Usage};
use super::procfs::{Footprint, Processes};
use super::{Node, Precedence, Rig};
use crate::load::interview::{self, Member};
use crate::load::{Caller, Client, within};

pub(super) const PATIENCE: Duration = Duration::from_secs(30);

/// Dropping it kills the server, or stops it if it is kept for another turn.
pub struct Server<'a> {
    pub client: Client,
    pub rig: &'a Rig<'a>,
    pub(super) node: Node,
}

impl<'a> Server<'a> {
    pub(super) fn new(rig: &'a Rig<'a>, node: Node) -> Self {
        let server = Self { client: Client::new(node.address), rig, node };
        server.signal(Signal::SIGCONT);
        server
    }

    pub async fn members(&self, count: usize) -> anyhow::Result<Vec<Member<'_>>> {
        interview::enrol(&self.client, &self.rig.admin_key, count).await.context("cannot enrol members")
    }

    /// Members, or senders of the request file's requests if there is one.
    pub async fn callers(&self, count: usize) -> anyhow::Result<Vec<Caller<'_>>> {
        Ok(match &self.rig.requests {
            Some(requests) => (0..count).map(|_| Caller::File(&self.client, requests)).collect(),
            None => self.members(count).await?.into_iter().map(Caller::Member).collect(),
        })
    }

    pub async fn caller(&self) -> anyhow::Result<Caller<'_>> {
        Ok(self.callers(1).await?.remove(0))
    }

    pub fn resident_mib(&self) -> Option<f64> {
        Footprint::of(&Processes::now().family(self.id())).map(|footprint| footprint.resident_kib / 1024.0)
    }

    /// How many times autovacuum has run on its tables, if they are in the harness's Postgres.
    pub async fn vacuums(&self) -> anyhow::Result<Option<f64>> {
        let count = self.node.database.vacuums().await?;
        Ok(self.id().map(|_| count))
    }

    /// Runs `work`, and says what it cost.
    pub async fn measure<T>(&self, work: impl Future<Output = T>) -> anyhow::Result<(T, Usage)> {
        let subject = Subject { id: self.id(), client: &self.client, mock: &self.rig.mock, stores: self.rig.stores };
        let meter = Meter::start(&subject).await?;
        // With a model that answers at once, nothing has a time to keep.
        let precedence = Precedence::take(self.rig.mock.id().filter(|_| !self.rig.mock.median.get().is_zero()));
        let outcome = work.await;
        drop(precedence);
        if let Some(process) = &self.node.process {
            process.borrow_mut().check_alive()?;
        }
        Ok((outcome, meter.stop(&subject).await?))
    }

    pub(super) fn id(&self) -> Option<u32> {
        self.node.process.as_ref().map(|process| process.borrow().id())
    }

    pub(super) async fn ready(&self) -> anyhow::Result<()> {
        let (mut connection, request) = (self.client.connection(), self.client.request("GET", "/readyz", "", ""));
        let waiting = async {
            while connection.send(&request).await? == 503 {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            Ok(())
        };
        within(Instant::now(), PATIENCE, waiting).await.with_context(|| format!("{} is not ready", self.client.address))
    }

    fn signal(&self, signal: Signal) {
        if let Some(process) = &self.node.process {
            process.borrow().signal(signal);
        }
    }
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        self.signal(Signal::SIGSTOP);
    }
}
