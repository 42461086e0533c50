//! One blocking connection, on which everything has a deadline.
//!
//! The server's own time-outs do nothing for a backend that has stopped, whose kernel still answers.

use std::collections::HashMap;
use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::Duration;

use anyhow::Context;
use futures_util::future::join3;
use futures_util::{SinkExt, StreamExt};
use serde::de::DeserializeOwned;
use tokio::runtime::Runtime;
use tokio::time::timeout;
use tokio_postgres::error::DbError;
use tokio_postgres::{Client, Config, Row, SimpleQueryMessage, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::Query;

/// A second over `statement_timeout`, so that a server that works gives up first and keeps its connection.
const DEADLINE: Duration = Duration::from_secs(6);

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Postgres(#[from] tokio_postgres::Error),
    #[error("the server did not answer within {0:?}, so its connection is dropped")]
    Silent(Duration),
    #[error(transparent)]
    System(#[from] io::Error),
}

impl Fault {
    pub fn refusal(&self) -> Option<&DbError> {
        if let Self::Postgres(error) = self { error.as_db_error() } else { None }
    }
}

pub struct Connection {
    client: Client,
    socket: Socket,
    statements: HashMap<&'static str, Statement>,
    /// Behind a pooler, what opens each transaction.
    pooled_begin: Option<String>,
    in_transaction: bool,
}

type Pump = Pin<Box<dyn Future<Output = Result<(), tokio_postgres::Error>> + Send>>;

struct Socket {
    /// Reads and writes for the client, while it is polled. `None` once the connection is closed.
    pump: Option<Pump>,
    /// It has no thread: it is how the caller's waits on this one socket.
    runtime: Runtime,
    deadline: Duration,
}

impl Connection {
    pub(super) fn open(config: &Config, tls: MakeRustlsConnect, pooled_begin: Option<String>) -> Result<Self, Fault> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().enable_time().build()?;
        // The library's time-out covers only each host's socket, and a frozen server's kernel still accepts those.
        let tries = config.get_hosts().len() as u32 + 1;
        let deadline = config.get_connect_timeout().unwrap_or(&DEADLINE).saturating_mul(tries);
        let mut socket = Socket { pump: None, runtime, deadline };
        let (client, pump) = socket.wait(config.connect(tls))??;
        socket.pump = Some(Box::pin(pump));
        socket.deadline = DEADLINE;
        Ok(Self { client, socket, statements: HashMap::new(), pooled_begin, in_transaction: false })
    }

    pub fn run<T: DeserializeOwned>(&mut self, query: &Query<T>) -> Result<Vec<Row>, Fault> {
        let Self { client, socket, statements, .. } = self;
        let Some(begin) = &self.pooled_begin else {
            if !statements.contains_key(query.sql) {
                statements.insert(query.sql, socket.wait(client.prepare(query.sql))??);
            }
            return Ok(socket.wait(client.query(&statements[query.sql], &query.params()))??);
        };
        // The next transaction may get another session, which only some poolers give the statements prepared in this.
        let params = query.typed_params();
        let statement = client.query_typed(query.sql, &params);
        if self.in_transaction {
            return Ok(socket.wait(statement)??);
        }
        // Sent together, so they take one round trip.
        let (begun, rows, committed) =
            socket.wait(join3(client.batch_execute(begin), statement, client.batch_execute("commit")))?;
        Ok(begun.and(rows).and_then(|rows| committed.map(|()| rows))?)
    }

    /// For commands, which show a failure's own words.
    pub fn value<T: DeserializeOwned>(&mut self, query: Query<T>) -> anyhow::Result<T> {
        query.decode(&self.run(&query)?)?.pop().context("the query gave no row")
    }

    /// Runs statements without parameters, and gives the first value of the last row.
    pub fn text(&mut self, sql: &str) -> Result<Option<String>, Fault> {
        let messages = self.socket.wait(self.client.simple_query(sql))??;
        Ok(messages.iter().rev().find_map(|message| match message {
            SimpleQueryMessage::Row(row) => row.get(0).map(str::to_owned),
            _ => None,
        }))
    }

    /// Runs a `copy … to stdout`, and gives `take` each row. The deadline is for each wait, not for the whole.
    pub fn copy_out(&mut self, sql: &str, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> Result<(), Fault> {
        let mut batches = pin!(self.socket.wait(self.client.copy_out(sql))??.ready_chunks(256));
        while let Some(rows) = self.socket.wait(batches.next())? {
            for row in rows {
                take(&row?)?;
            }
        }
        Ok(())
    }

    /// Runs a `copy … from stdin` with what `give` gives until that is nothing, and counts the rows.
    pub fn copy_in(&mut self, sql: &str, mut give: impl FnMut() -> io::Result<Vec<u8>>) -> Result<u64, Fault> {
        let mut sink = pin!(self.socket.wait(self.client.copy_in(sql))??);
        while let Some(piece) = Some(give()?).filter(|piece| !piece.is_empty()) {
            self.socket.wait(sink.send(io::Cursor::new(piece)))??;
        }
        Ok(self.socket.wait(sink.finish())??)
    }

    /// Commits if `work` succeeds, and otherwise rolls back. `lift` makes a fault the kind of error that it gives.
    pub fn transaction<T, E>(
        &mut self,
        lift: impl Fn(Fault) -> E,
        work: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        self.in_transaction = true;
        let begin = self.pooled_begin.clone().unwrap_or("begin".into());
        let outcome = self.text(&begin).map_err(&lift).and_then(|_| work(self));
        let ended = self.text(if outcome.is_ok() { "commit" } else { "rollback" });
        self.in_transaction = ended.is_err();
        outcome.and_then(|value| ended.map(|_| value).map_err(lift))
    }

    pub fn within<T>(&mut self, deadline: Duration, work: impl FnOnce(&mut Self) -> T) -> T {
        let usual = std::mem::replace(&mut self.socket.deadline, deadline);
        let value = work(self);
        self.socket.deadline = usual;
        value
    }

    pub fn close(&mut self) {
        self.socket.pump = None;
    }

    /// A transaction that is still open was left by a panic.
    pub fn is_spent(&self) -> bool {
        self.socket.pump.is_none() || self.in_transaction
    }
}

impl Socket {
    fn wait<T>(&mut self, request: impl Future<Output = T>) -> Result<T, Fault> {
        let _entered = self.runtime.enter();
        let mut request = pin!(timeout(self.deadline, request));
        let outcome = self.runtime.block_on(poll_fn(|context| {
            if let Some(Poll::Ready(ended)) = self.pump.as_mut().map(|pump| pump.as_mut().poll(context)) {
                self.pump = None;
                ended?;
            }
            request.as_mut().poll(context).map_err(|_| Fault::Silent(self.deadline))
        }));
        outcome.inspect_err(|_| self.pump = None)
    }
}
