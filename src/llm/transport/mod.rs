//! ureq, arranged for thousands of threads that each wait on one call.

mod abandon;
mod buffers;
mod handshake;
mod socket;

use std::cell::RefCell;
use std::io::{Cursor, ErrorKind, Read};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use ureq::config::{Config, ConfigBuilder};
use ureq::typestate::AgentScope;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{ConnectionDetails, Connector, DefaultConnector, NextTimeout};
use ureq::{Agent, Error, SendBody, Timeout};
use url::{Host, Url};

use self::abandon::Abandonable;
pub use self::abandon::Condition;
use self::socket::Socket;
use super::wire::{REPLY_LIMIT, Retry, Setback, Wire};
use super::{Cause, Failure};
use crate::tls;

/// Through a proxy, a reply's whole head must fit. ureq needs 10 KiB to send a body, and doubles a smaller buffer.
const INPUT_BUFFER: usize = 10 << 10;
/// It grows for a longer line of the head, which must fit: AWS's session tokens run to kilobytes.
const OUTPUT_BUFFER: usize = 4 << 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const ADDRESSES_LAST: Duration = Duration::from_secs(30);

thread_local! {
    /// An agent for each thread, because a shared one scans all its connections under one lock on every call.
    static AGENT: RefCell<Option<(Weak<Shared>, Agent)>> = const { RefCell::new(None) };
}

pub struct Transport {
    config: Config,
    shared: Handle,
}

/// What the agents share: the connector for a proxy, with its TLS configuration, and the addresses of the one host they dial.
#[derive(Debug, Default)]
struct Shared {
    connector: DefaultConnector,
    addresses: Mutex<Option<(Instant, ResolvedSocketAddrs)>>,
}

#[derive(Clone, Debug, Default)]
struct Handle(Arc<Shared>);

impl Transport {
    pub fn new(wire: &Wire, timeout: Duration) -> Self {
        let (url, sample) = (wire.url(), wire.request(Vec::new(), SystemTime::now()));
        let longest_line = sample.headers().values().map(|value| value.len()).fold(url.as_str().len(), usize::max);
        let config = agent_config(url, timeout)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .input_buffer_size(INPUT_BUFFER)
            .max_response_header_size(INPUT_BUFFER - 1)
            .output_buffer_size(OUTPUT_BUFFER.max(longest_line + 256));
        Self { config: config.build(), shared: Handle::default() }
    }

    /// A first attempt passes no `timeout` and gets the agent's: ureq keeps its TLS configuration only from a
    /// request that has no settings of its own.
    pub fn open(
        &self,
        mut request: http::Request<Vec<u8>>,
        timeout: Option<Duration>,
    ) -> Result<(http::response::Parts, ureq::BodyReader<'static>), Setback> {
        let agent = self.agent();
        if timeout.is_some() {
            request = agent.configure_request(request).timeout_global(timeout).build();
        }
        let length = request.body().len().into();
        request.headers_mut().insert(http::header::CONTENT_LENGTH, length);
        let request = request.map(|body| SendBody::from_owned_reader(FreedOnceRead(Cursor::new(body))));
        let (head, body) = agent.run(request).map_err(setback)?.into_parts();
        Ok((head, body.into_with_config().limit(REPLY_LIMIT as u64).reader()))
    }

    fn agent(&self) -> Agent {
        AGENT.with_borrow_mut(|kept| {
            kept.take_if(|(owner, _)| owner.as_ptr() != Arc::as_ptr(&self.shared.0));
            let new = || Agent::with_parts(self.config.clone(), self.shared.clone(), self.shared.clone());
            kept.get_or_insert_with(|| (Arc::downgrade(&self.shared.0), new())).1.clone()
        })
    }
}

impl Connector for Handle {
    type Out = Abandonable;

    fn connect(&self, details: &ConnectionDetails, chained: Option<()>) -> Result<Option<Self::Out>, Error> {
        if details.config.proxy().is_some() {
            return Ok(self.0.connector.connect(details, chained)?.map(Abandonable));
        }
        Ok(Some(Abandonable(Box::new(Socket::open(details)?))))
    }
}

/// ureq keeps a request's body until the reply comes.
struct FreedOnceRead(Cursor<Vec<u8>>);

impl Read for FreedOnceRead {
    fn read(&mut self, bytes: &mut [u8]) -> std::io::Result<usize> {
        let count = self.0.read(bytes)?;
        if self.0.position() == self.0.get_ref().len() as u64 {
            self.0 = Cursor::default();
        }
        Ok(count)
    }
}

/// ureq's own resolver starts a thread on every call, even one that reuses a connection.
impl Resolver for Handle {
    fn resolve(&self, uri: &http::Uri, config: &Config, timeout: NextTimeout) -> Result<ResolvedSocketAddrs, Error> {
        let look_up = || DefaultResolver::default().resolve(uri, config, timeout);
        let mut known = self.0.addresses.try_lock_for(*timeout.after).ok_or(Error::Timeout(timeout.reason))?;
        let Some((since, addresses)) = &mut *known else {
            return Ok(known.insert((Instant::now(), look_up()?)).1.clone());
        };
        let addresses = addresses.clone();
        if since.elapsed() < ADDRESSES_LAST {
            return Ok(addresses);
        }
        // This caller refreshes them. The others, and this one if that fails, go on with the old ones.
        *since = Instant::now();
        drop(known);
        let Ok(fresh) = look_up() else { return Ok(addresses) };
        *self.0.addresses.lock() = Some((Instant::now(), fresh.clone()));
        Ok(fresh)
    }
}

/// For an agent that talks to `url` alone, and reads error replies itself.
pub fn agent_config(url: &Url, timeout: Duration) -> ConfigBuilder<AgentScope> {
    let mut config = Config::builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_global(Some(timeout))
        .user_agent(concat!("viva/", env!("CARGO_PKG_VERSION")));
    if is_loopback(url) {
        config = config.proxy(None);
    }
    if url.scheme() == "https" {
        config = config.tls_config(tls::for_ureq());
    }
    config
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback() || address.is_unspecified(),
        host => host == Some(Host::Domain("localhost")),
    }
}

pub fn setback(error: impl Into<Error>) -> Setback {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    let (cause, retry, detail) = match error.into() {
        Error::Timeout(Timeout::Connect) => (Cause::Unreachable, Retry::Backoff, "cannot connect in time".into()),
        Error::Timeout(_) => (Cause::Timeout, Retry::Never, "no reply within --llm-timeout".into()),
        Error::BodyExceedsLimit(limit) => (Cause::Unreadable, Retry::Never, format!("the reply is over {limit} bytes")),
        Error::Io(error) if error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>()) => {
            (Cause::Unreachable, Retry::Never, format!("TLS failed: {error} (SSL_CERT_FILE sets the trusted roots)"))
        }
        Error::Io(error)
            if matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof) =>
        {
            (Cause::Unreachable, Retry::Reconnect, "the connection closed before the reply was complete".into())
        }
        Error::Io(error) => (Cause::Unreachable, Retry::Backoff, format!("cannot connect: {error}")),
        // Its text can quote what the server sent.
        Error::Protocol(_) => (Cause::Unreachable, Retry::Never, "the reply is not valid HTTP".into()),
        error => (Cause::Unreachable, Retry::Backoff, error.to_string()),
    };
    Setback { failure: Failure::new(cause, detail), retry }
}
