//! Writing one reply through tiny_http without waiting for the client.
//!
//! The calling thread writes while the socket has room. No earlier reply can hold it up, since the reply has its
//! connection's [`Turn`], and a full socket costs it one send time-out. From then on a helper thread has the writer.

use std::io::{self, ErrorKind, Write};
use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::intake::run_on;
use super::lanes::Turn;
use crate::http::responder::{BACKLOG_LIMIT, Outlet, Then};
use crate::pool::Pool;

/// More than this is likely to fill even a healthy client's socket.
const INLINE_BYTES: usize = 16 << 10;
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

type Writer = Box<dyn Write + Send>;

pub struct Exchange {
    /// Declared before the turn, so that the writer is released before the next request starts.
    state: Mutex<State>,
    turn: Turn,
    helpers: Pool,
    write_timeout: Duration,
}

struct State {
    /// Absent while a helper has it.
    writer: Option<Writer>,
    backlog: Vec<u8>,
    /// The size of the piece that the helper is writing.
    in_flight: usize,
    is_lost: bool,
}

impl Exchange {
    pub fn new(writer: Writer, turn: Turn, helpers: &Pool, write_timeout: Duration) -> Self {
        let state = State { writer: Some(writer), backlog: Vec::new(), in_flight: 0, is_lost: false };
        Self { state: Mutex::new(state), turn, helpers: helpers.clone(), write_timeout }
    }

    fn catch_up(&self, mut writer: Writer) {
        let mut piece = Vec::new();
        loop {
            let outcome = self.write_patiently(&mut writer, &piece);
            let mut state = self.state.lock();
            state.is_lost |= outcome.is_err();
            piece = take(&mut state.backlog);
            state.in_flight = piece.len();
            if state.is_lost {
                return;
            } else if piece.is_empty() {
                state.writer = Some(writer);
                return;
            }
        }
    }

    fn write_patiently(&self, writer: &mut Writer, mut bytes: &[u8]) -> io::Result<()> {
        let mut moved_at = Instant::now();
        loop {
            let before = bytes.len();
            if write_once(writer, &mut bytes)? {
                return Ok(());
            } else if bytes.len() < before {
                moved_at = Instant::now();
            } else if moved_at.elapsed() > self.write_timeout {
                self.turn.abandon_connection();
                return Err(ErrorKind::TimedOut.into());
            } else {
                std::thread::sleep((moved_at.elapsed() / 4).min(LONGEST_PAUSE));
            }
        }
    }
}

impl Outlet for Exchange {
    fn send(self: Arc<Self>, mut bytes: &[u8], then: Then) -> bool {
        let mut state = self.state.lock();
        if then == Then::More && !state.is_lost && state.backlog.len() + state.in_flight > BACKLOG_LIMIT {
            state.is_lost = true;
            self.turn.abandon_connection();
        }
        if let Some(writer) = state.writer.as_mut().filter(|_| bytes.len() <= INLINE_BYTES) {
            match write_once(writer, &mut bytes) {
                Ok(true) => return true,
                Ok(false) => {}
                Err(_) => (state.is_lost, state.writer) = (true, None),
            }
        }
        if state.is_lost {
            return false;
        }
        state.backlog.extend_from_slice(bytes);
        if let Some(writer) = state.writer.take() {
            let exchange = self.clone();
            run_on(&self.helpers, move || exchange.catch_up(writer));
        }
        true
    }

    fn is_closed(&self) -> bool {
        self.state.lock().is_lost
    }
}

/// Takes what was written off the front of `bytes`. True if all of it, and tiny_http's buffer, reached the socket.
fn write_once(writer: &mut Writer, bytes: &mut &[u8]) -> io::Result<bool> {
    let outcome = writer.write(bytes).and_then(|written| {
        *bytes = &bytes[written..];
        if bytes.is_empty() { writer.flush().map(|()| true) } else { Ok(false) }
    });
    match outcome {
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => Ok(false),
        outcome => outcome,
    }
}
