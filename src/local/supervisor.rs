//! Starts a private server again when it dies.

use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::Result;
use crossbeam_channel::{RecvTimeoutError, Sender, bounded};

use super::server::{Program, Server};

const CHECK_EVERY: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Owns a server on a thread of its own. Dropping it stops the server.
pub struct Supervisor {
    stop: Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Supervisor {
    pub fn watch<P: Program + Send + 'static>(mut server: Server<P>) -> Result<Self> {
        let (stop, stopped) = bounded(1);
        let thread = thread::Builder::new().name(format!("watch-{}", P::NAME.to_lowercase())).spawn(move || {
            let mut pause = CHECK_EVERY;
            while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                if server.is_running() {
                    pause = CHECK_EVERY;
                    continue;
                }
                log::warn!("the private {} has stopped; starting it again", P::NAME);
                if let Err(error) = server.restart() {
                    log::error!("{error:#}");
                }
                pause = LONGEST_PAUSE.min(pause * 2);
            }
        })?;
        Ok(Self { stop, thread: Some(thread) })
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
