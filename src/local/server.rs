//! What the two servers share: starting, stopping, and starting again on the same address.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::files::poll;
use super::home::Home;
use super::process::Process;
use super::sockets::SocketDir;

/// Long enough for Postgres to replay its log after a crash, on a slow disk.
pub const START_LIMIT: Duration = Duration::from_secs(300);
const STOP_LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Also listen on this port of 127.0.0.1, with no password. For tests and benchmarks only.
    pub tcp_port: Option<u16>,
    /// Further settings of the server, as names and values. They override viva's.
    pub settings: Vec<(String, String)>,
}

/// What differs between Postgres and Redis.
pub trait Program: Sized {
    const NAME: &str;

    /// Finds the installed program and readies `home` for it.
    fn prepare(home: &mut Home) -> Result<Self>;
    fn command(&self, home: &Home, sockets: &Path, options: &Options) -> Result<Command>;
    fn is_ready(home: &Home, url: &str) -> bool;
    fn url(sockets: &Path, options: &Options) -> String;
    fn tcp_url(port: u16) -> String;
}

/// A private server. Dropping it stops it, and so does the death of this process.
pub struct Server<P: Program> {
    program: P,
    options: Options,
    process: Option<Process>,
    sockets: SocketDir,
    home: Home,
}

impl<P: Program> Server<P> {
    /// Starts the server with its files in a subdirectory of `dir`, and returns once it takes connections.
    pub fn start(dir: &Path, options: Options) -> Result<Self> {
        let mut home = Home::open(dir, &P::NAME.to_lowercase())?;
        let program = P::prepare(&mut home)?;
        home.vacate()?;
        let mut server = Self { program, options, process: None, sockets: SocketDir::create(&home)?, home };
        server.restart()?;
        Ok(server)
    }

    /// The URL of its Unix socket.
    pub fn url(&self) -> String {
        P::url(&self.sockets.path, &self.options)
    }

    /// The URL of its TCP port, if it was given one.
    pub fn tcp_url(&self) -> Option<String> {
        self.options.tcp_port.map(P::tcp_url)
    }

    /// The id of its main process, unless it was stopped.
    pub fn pid(&self) -> Option<u32> {
        self.process.as_ref().map(Process::id)
    }

    pub fn is_running(&mut self) -> bool {
        self.process.as_mut().is_some_and(|process| matches!(process.wait(Duration::ZERO), Ok(None)))
    }

    /// Shuts it down cleanly, and returns once all its processes are gone.
    pub fn stop(&mut self) -> Result<()> {
        if let Some(process) = &mut self.process {
            process.interrupt();
            if process.wait(STOP_LIMIT)?.is_none() {
                log::warn!("the private {} did not stop within {STOP_LIMIT:?}; killing it", P::NAME);
            }
        }
        self.kill()
    }

    /// Ends it as a crash would, and returns once all its processes are gone.
    pub fn kill(&mut self) -> Result<()> {
        if self.process.take().is_some() {
            self.home.vacate()?;
        }
        Ok(())
    }

    /// Starts it again on the same address, stopping it first if it runs.
    pub fn restart(&mut self) -> Result<()> {
        self.stop()?;
        self.sockets.reset()?;
        let url = self.url();
        let command = self.program.command(&self.home, &self.sockets.path, &self.options)?;
        let process = self.process.insert(Process::spawn(command)?);
        let ready = poll(START_LIMIT, || match process.wait(Duration::ZERO)? {
            Some(status) => bail!("the private {} failed to start ({status}). {}", P::NAME, self.home.log_tail()),
            None => Ok(P::is_ready(&self.home, &url).then_some(())),
        })?;
        ready.with_context(|| {
            format!("the private {} is not ready after {START_LIMIT:?}. {}", P::NAME, self.home.log_tail())
        })
    }
}

impl<P: Program> Drop for Server<P> {
    fn drop(&mut self) {
        if let Err(error) = self.stop() {
            log::warn!("stopping the private {}: {error:#}", P::NAME);
        }
    }
}
