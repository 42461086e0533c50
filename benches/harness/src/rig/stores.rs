//! The one Postgres and the one Redis that every build uses, over TCP.

use anyhow::Context;
use tempfile::TempDir;
use viva::local::{Options, Postgres, Redis};

use super::process::free_address;

pub struct Stores {
    pub postgres: Postgres,
    pub redis: Redis,
    pub dir: TempDir,
}

impl Stores {
    /// Keeps their files under `parent`: the system's temporary directory may be in memory, where fsync is free.
    pub fn start(parent: &std::path::Path) -> anyhow::Result<Self> {
        let dir = tempfile::Builder::new().prefix("stores-").tempdir_in(parent)?;
        let on_tcp = || free_address().map(|address| Options { tcp_port: Some(address.port()), ..Options::default() });
        Ok(Self { postgres: Postgres::start(dir.path(), on_tcp()?)?, redis: Redis::start(dir.path(), on_tcp()?)?, dir })
    }

    pub fn redis_url(&self) -> String {
        self.redis.tcp_url().expect("it was given a port")
    }

    /// Replaces the database `name` with an empty one, and returns its URL.
    pub async fn fresh_database(&self, name: &str) -> anyhow::Result<String> {
        let client = self.connect().await?;
        client.batch_execute(&format!("drop database if exists {name} with (force)")).await?;
        client.batch_execute(&format!("create database {name}")).await?;
        let mut url = url::Url::parse(&self.postgres.tcp_url().expect("it was given a port"))?;
        url.set_path(name);
        Ok(url.into())
    }

    /// Leaves nothing of the last build's work for the next one to pay for.
    pub async fn settle(&self) -> anyhow::Result<()> {
        redis::cmd("FLUSHALL").exec(&mut redis::Client::open(self.redis_url())?)?;
        Ok(self.connect().await?.batch_execute("checkpoint").await?)
    }

    pub async fn versions(&self) -> anyhow::Result<String> {
        let query = "select split_part(current_setting('server_version'), ' ', 1), current_setting('fsync')";
        let row = self.connect().await?.query_one(query, &[]).await?;
        let info: redis::InfoDict = redis::cmd("INFO").query(&mut redis::Client::open(self.redis_url())?)?;
        let redis: String = info.get("redis_version").unwrap_or_default();
        Ok(format!("Postgres {} with fsync {}, Redis {redis}", row.get::<_, &str>(0), row.get::<_, &str>(1)))
    }

    async fn connect(&self) -> anyhow::Result<tokio_postgres::Client> {
        let connecting = tokio_postgres::connect(&self.postgres.url(), tokio_postgres::NoTls).await;
        let (client, connection) = connecting.context("cannot reach the benchmark's Postgres")?;
        tokio::spawn(connection);
        Ok(client)
    }
}
