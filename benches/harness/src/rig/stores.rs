//! The one Postgres and the one Redis that every build uses, over TCP.

use anyhow::Context;
use tempfile::TempDir;
use tokio_postgres::error::SqlState;
use viva::local::{Options, Postgres, Redis, reserve_address};

pub struct Stores {
    pub postgres: Postgres,
    pub redis: Redis,
    pub dir: TempDir,
}

#[derive(Clone)]
pub struct Database {
    pub url: String,
}

impl Stores {
    /// Keeps their files under `parent`: the system's temporary directory may be in memory, where fsync is free.
    pub fn start(parent: &std::path::Path) -> anyhow::Result<Self> {
        let dir = tempfile::Builder::new().prefix("stores-").tempdir_in(parent)?;
        let on_tcp =
            || reserve_address().map(|address| Options { tcp_port: Some(address.port()), ..Options::default() });
        Ok(Self { postgres: Postgres::start(dir.path(), on_tcp()?)?, redis: Redis::start(dir.path(), on_tcp()?)?, dir })
    }

    pub fn redis_url(&self) -> String {
        self.redis.tcp_url().expect("it was given a port")
    }

    /// Replaces the database `name` with an empty one.
    pub async fn fresh_database(&self, name: &str) -> anyhow::Result<Database> {
        self.drop_database(name).await?;
        self.connect().await?.batch_execute(&format!("create database {name}")).await?;
        let mut url = url::Url::parse(&self.postgres.tcp_url().expect("it was given a port"))?;
        url.set_path(name);
        Ok(Database { url: url.into() })
    }

    pub async fn drop_database(&self, name: &str) -> anyhow::Result<()> {
        Ok(self.connect().await?.batch_execute(&format!("drop database if exists {name} with (force)")).await?)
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
        connect(&self.postgres.url()).await
    }
}

impl Database {
    /// Their names are quoted.
    pub async fn empty_tables(&self) -> anyhow::Result<Vec<String>> {
        let (client, mut empty) = (connect(&self.url).await?, Vec::new());
        for row in client.query("select relid::regclass::text from pg_stat_user_tables", &[]).await? {
            let table: String = row.get(0);
            if client.query_opt(&format!("select from {table} limit 1"), &[]).await?.is_none() {
                empty.push(table);
            }
        }
        Ok(empty)
    }

    pub async fn truncate(&self, tables: &[String]) -> anyhow::Result<()> {
        let client = connect(&self.url).await?;
        let statement = format!("set lock_timeout = '30s'; truncate {}", tables.join(", "));
        loop {
            match client.batch_execute(&statement).await {
                // The server's background work takes its locks in another order.
                Err(error) if error.code() == Some(&SqlState::T_R_DEADLOCK_DETECTED) => {}
                outcome => return outcome.context("cannot empty the server's tables"),
            }
        }
    }

    pub async fn vacuums(&self) -> anyhow::Result<f64> {
        let query = "select coalesce(sum(autovacuum_count), 0)::float8 from pg_stat_user_tables";
        Ok(connect(&self.url).await?.query_one(query, &[]).await?.get(0))
    }
}

async fn connect(url: &str) -> anyhow::Result<tokio_postgres::Client> {
    let connecting = tokio_postgres::connect(url, tokio_postgres::NoTls).await;
    let (client, connection) = connecting.context("cannot reach the benchmark's Postgres")?;
    tokio::spawn(connection);
    Ok(client)
}
