//! The load generator. It shares the machine with what it measures, so all of it runs on one event-loop thread.

mod caller;
mod connection;
pub mod interview;
pub mod pace;
pub mod request_file;
mod tally;
pub mod tokens;

use std::cell::{Cell, RefCell};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

pub use caller::Caller;
pub use connection::Connection;
pub use tally::{Miss, Tally, Times};

/// One server as the generator sees it, with the evidence of whether the generator kept up.
pub struct Client {
    pub address: SocketAddr,
    /// How long after its planned start each open-loop request was begun.
    pub send_lag: RefCell<Times>,
    /// Connections that could not be opened for want of a port or a descriptor.
    pub exhausted: Cell<u64>,
}

impl Client {
    pub fn new(address: SocketAddr) -> Self {
        Self { address, send_lag: RefCell::default(), exhausted: Cell::new(0) }
    }

    /// It connects on first use.
    pub fn connection(&self) -> Connection<'_> {
        Connection::new(self)
    }

    /// A whole request. Each line of `headers` ends in CRLF.
    pub fn request(&self, method: &str, path: &str, headers: &str, body: &str) -> Vec<u8> {
        let length = if method == "GET" && body.is_empty() {
            String::new()
        } else {
            format!("Content-Length: {}\r\n", body.len())
        };
        format!("{method} {path} HTTP/1.1\r\nHost: {}\r\n{headers}{length}\r\n{body}", self.address).into_bytes()
    }
}

/// Gives up on `work` once `patience` has passed since `start`.
pub async fn within<T>(
    start: Instant,
    patience: Duration,
    work: impl Future<Output = Result<T, Miss>>,
) -> Result<T, Miss> {
    tokio::time::timeout_at((start + patience).into(), work).await.unwrap_or(Err(Miss::TimedOut))
}
