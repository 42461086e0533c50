//! A connection to the provider that holds little while it waits. ureq's own keeps four buffers for TLS.

use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::mem::{MaybeUninit, take};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use rustls::ClientConnection;
use socket2::SockRef;
use ureq::unversioned::transport::{Buffers, ConnectionDetails, NextTimeout, Transport};
use ureq::{Error, Timeout};

use super::buffers::LeanBuffers;
use super::handshake;

#[derive(Debug)]
pub struct Socket {
    tcp: Timed,
    tls: Option<Box<ClientConnection>>,
    buffers: LeanBuffers,
    /// ureq hands over a request in pieces, and it is sent in one write once ureq waits for the reply.
    unsent: Vec<u8>,
}

/// Reads and writes fail with `TimedOut` at the deadline.
#[derive(Debug)]
struct Timed {
    stream: TcpStream,
    deadline: Instant,
    /// The socket's time-out for both.
    patience: Duration,
}

impl Socket {
    pub fn open(details: &ConnectionDetails) -> Result<Self, Error> {
        let deadline = Instant::now() + *details.timeout.after;
        let open = || {
            let mut tcp = Timed { stream: dial(&details.addrs, deadline)?, deadline, patience: Duration::ZERO };
            tcp.stream.set_nodelay(true)?;
            let host = details.uri.host().unwrap_or_default().trim_matches(['[', ']']);
            let tls = details.needs_tls().then(|| handshake::with(host, &mut tcp)).transpose()?;
            Ok(Self { tcp, tls, buffers: LeanBuffers::new(details.config.output_buffer_size()), unsent: Vec::new() })
        };
        open().map_err(|error| explain(error, details.timeout.reason))
    }

    fn send(&mut self) -> io::Result<()> {
        let request = take(&mut self.unsent);
        self.buffers.release();
        let Some(tls) = &mut self.tls else { return self.tcp.write_all(&request) };
        let mut stream = rustls::Stream::new(&mut **tls, &mut self.tcp);
        stream.write_all(&request).and_then(|()| stream.flush())
    }

    fn receive(&mut self) -> io::Result<usize> {
        let Some(tls) = &mut self.tls else { return self.tcp.read(self.buffers.input_append_buf()) };
        let mut stream = rustls::Stream::new(&mut **tls, &mut self.tcp);
        // rustls has a buffer of its own to wait with.
        stream.fill_buf()?;
        stream.read(self.buffers.input_append_buf())
    }
}

impl Transport for Socket {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, _: NextTimeout) -> Result<(), Error> {
        self.unsent.extend_from_slice(&self.buffers.output()[..amount]);
        Ok(())
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        let now = Instant::now();
        if !self.unsent.is_empty() {
            self.tcp.deadline = now + *timeout.after;
            self.send().map_err(|error| explain(error, timeout.reason))?;
        }
        let timeout = timeout.for_read();
        self.tcp.deadline = now + *timeout.after;
        let count = self.receive().map_err(|error| explain(error, timeout.reason))?;
        self.buffers.input_appended(count);
        Ok(count > 0)
    }

    fn is_open(&mut self) -> bool {
        let unasked =
            SockRef::from(&self.tcp.stream).recv_with_flags(&mut [MaybeUninit::uninit()], nix::libc::MSG_DONTWAIT);
        unasked.is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }

    fn is_tls(&self) -> bool {
        self.tls.is_some()
    }
}

impl Timed {
    fn persist<T>(&mut self, mut attempt: impl FnMut(&mut TcpStream) -> io::Result<T>) -> io::Result<T> {
        loop {
            let left = self.deadline.saturating_duration_since(Instant::now());
            if left.is_zero() {
                return Err(ErrorKind::TimedOut.into());
            }
            // With room to spare, so that the next call, whose time differs a little, need not set it again.
            if self.patience > left || self.patience < left / 2 {
                self.patience = (left * 7 / 8).max(Duration::from_millis(1));
                self.stream.set_read_timeout(Some(self.patience))?;
                self.stream.set_write_timeout(Some(self.patience))?;
            }
            match attempt(&mut self.stream) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                outcome => return outcome,
            }
        }
    }
}

impl Read for Timed {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.persist(|stream| stream.read(bytes))
    }
}

impl Write for Timed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.persist(|stream| stream.write(bytes))
    }

    fn write_vectored(&mut self, records: &[io::IoSlice]) -> io::Result<usize> {
        self.persist(|stream| stream.write_vectored(records))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// An address that is not the last gets half of the time that is left.
fn dial(addresses: &[SocketAddr], deadline: Instant) -> io::Result<TcpStream> {
    let connect = |address, shares: u32| {
        let time = deadline.saturating_duration_since(Instant::now()) / shares;
        TcpStream::connect_timeout(address, time.max(Duration::from_millis(10)))
    };
    let (last, others) = addresses.split_last().ok_or(ErrorKind::AddrNotAvailable)?;
    others.iter().find_map(|address| connect(address, 2).ok()).map_or_else(|| connect(last, 1), Ok)
}

fn explain(error: io::Error, late: Timeout) -> Error {
    if error.kind() == ErrorKind::TimedOut && error.raw_os_error().is_none() {
        Error::Timeout(late)
    } else {
        Error::Io(error)
    }
}
