//! HTTP/1 serving: request and response types, and two front ends that feed one pool of workers.

use std::borrow::Cow;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use crate::pool::{Pool, RequestId};

pub trait Handler: Send + Sync + 'static {
    /// Runs on a worker, with the whole request in memory. The reply may be sent later, from any thread.
    fn handle(&self, request: Request, responder: Responder);

    /// The largest body accepted at `path`, in bytes.
    fn body_limit(&self, _path: &str) -> usize {
        256 << 10
    }
}

pub struct Request {
    pub body: Vec<u8>,
}

impl Request {
    /// `GET` for a HEAD request too: the front end leaves out the body.
    pub fn method(&self) -> &str {
        unimplemented!()
    }
    pub fn path(&self) -> &str {
        unimplemented!()
    }
    /// What follows the `?`, still encoded; empty if nothing does.
    pub fn query(&self) -> &str {
        unimplemented!()
    }
    /// The first header of that name, in any letter case.
    pub fn header(&self, _name: &str) -> Option<&str> {
        unimplemented!()
    }
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(&'static str, Cow<'static, str>)>,
    pub body: Cow<'static, [u8]>,
}

impl Response {
    pub fn new(status: u16, content_type: &'static str, body: impl Into<Cow<'static, [u8]>>) -> Self {
        Self { status, headers: vec![("Content-Type", content_type.into())], body: body.into() }
    }

    pub fn empty(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: Cow::Borrowed(&[]) }
    }

    pub fn json(status: u16, body: &impl serde::Serialize) -> Self {
        Self::new(status, "application/json", serde_json::to_vec(body).expect("replies have string keys"))
    }

    /// An RFC 9457 problem document. A 503 gets `Retry-After`.
    pub fn problem(_status: u16, _code: &str, _detail: &str) -> Self {
        unimplemented!()
    }

    pub fn with_header(mut self, name: &'static str, value: impl Into<Cow<'static, str>>) -> Self {
        self.headers.push((name, value.into()));
        self
    }
}

/// The right to answer one request. No method waits for the client. Dropping it unused sends a 500.
pub struct Responder {}

impl Responder {
    pub fn request_id(&self) -> RequestId {
        unimplemented!()
    }
    pub fn send(self, _response: Response) {
        unimplemented!()
    }
    /// Sends the head, and any body as the first piece. The body goes on until the stream is dropped.
    pub fn stream(self, _head: Response) -> Stream {
        unimplemented!()
    }
    /// Whether the client is known to have left.
    pub fn is_closed(&self) -> bool {
        unimplemented!()
    }
}

pub struct Stream {}

impl Stream {
    /// Never waits. False once the client has left or has fallen too far behind.
    pub fn write(&self, _bytes: &[u8]) -> bool {
        unimplemented!()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Front {
    TinyHttp,
    Poller,
}

#[derive(Clone, Debug, clap::Args)]
#[group(id = "http")]
pub struct Settings {
    /// [default: tiny-http on loopback, else poller]
    #[arg(long, env = "VIVA_FRONT")]
    pub front: Option<Front>,
    #[arg(long, env = "VIVA_HTTP_WORKERS", default_value_t = 30)]
    pub http_workers: usize,
    #[arg(long, env = "VIVA_HTTP_QUEUE", default_value_t = 2048)]
    pub http_queue: usize,
    #[arg(long, env = "VIVA_MAX_CONNECTIONS", default_value_t = 16000)]
    pub max_connections: usize,
}

impl Settings {
    pub fn front_for(&self, _address: SocketAddr) -> Front {
        unimplemented!()
    }
    pub fn pool(&self) -> Pool {
        Pool::new("http", self.http_workers, self.http_queue)
    }
}

/// Binds with a large backlog.
pub fn listen(_address: SocketAddr) -> std::io::Result<TcpListener> {
    unimplemented!()
}

/// Counters for `/metrics`. Made before the server, so that the handler can hold them.
#[derive(Default)]
pub struct Counters {
    /// Requests dropped because they waited in the queue past their deadline.
    pub expired: std::sync::atomic::AtomicU64,
    /// Open connections, on the poller.
    pub connections: std::sync::atomic::AtomicU64,
    /// Replies by status class: index 1 is 2xx.
    pub replies: [std::sync::atomic::AtomicU64; 5],
}

pub struct Server {}

impl Server {
    pub fn start(
        _listener: TcpListener,
        _settings: &Settings,
        _workers: Pool,
        _counters: Arc<Counters>,
        _handler: Arc<dyn Handler>,
    ) -> std::io::Result<Self> {
        unimplemented!()
    }
    /// Stops accepting, and waits at most `grace` for the replies still owed.
    pub fn stop(self, _grace: Duration) {
        unimplemented!()
    }
}
