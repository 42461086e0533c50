//! Giving up on a call while its thread waits on the socket, which nothing else can interrupt.

use std::cell::RefCell;
use std::io::ErrorKind;
use std::rc::Rc;
use std::time::{Duration, Instant};

use ureq::unversioned::transport::{Buffers, NextTimeout, Transport};
use ureq::{Error, Timeout};

const LOOK_EVERY: Duration = Duration::from_millis(250);

thread_local! {
    static GIVES_UP: RefCell<Option<Rc<dyn Fn() -> bool>>> = const { RefCell::new(None) };
}

/// While it lasts, this thread's reads fail soon after `gives_up` says so.
pub struct Condition;

impl Condition {
    pub fn set(gives_up: impl Fn() -> bool + 'static) -> Self {
        GIVES_UP.set(Some(Rc::new(gives_up)));
        Self
    }
}

impl Drop for Condition {
    fn drop(&mut self) {
        GIVES_UP.set(None);
    }
}

#[derive(Debug)]
pub struct Abandonable(pub Box<dyn Transport>);

impl Transport for Abandonable {
    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        let Some(gives_up) = GIVES_UP.with_borrow(Clone::clone) else { return self.0.await_input(timeout) };
        let started = Instant::now();
        loop {
            let after = timeout.after.saturating_sub(started.elapsed()).into();
            match self.0.await_input(NextTimeout { after, per_read: Some(LOOK_EVERY.into()), ..timeout }) {
                Err(Error::Timeout(Timeout::PerRead)) if gives_up() => {
                    return Err(Error::Io(ErrorKind::ConnectionAborted.into()));
                }
                Err(Error::Timeout(Timeout::PerRead)) => {}
                outcome => return outcome,
            }
        }
    }

    fn buffers(&mut self) -> &mut dyn Buffers {
        self.0.buffers()
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), Error> {
        self.0.transmit_output(amount, timeout)
    }

    fn is_open(&mut self) -> bool {
        self.0.is_open()
    }

    fn is_tls(&self) -> bool {
        self.0.is_tls()
    }
}
