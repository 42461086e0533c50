//! A child process and all that it starts.

use std::fs::File;
use std::net::SocketAddr;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

const START_LIMIT: Duration = Duration::from_secs(90);

/// Dropping it kills it.
pub struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    /// Returns once it takes connections at `address`. Its output is added to `log`.
    pub async fn start(mut command: Command, address: SocketAddr, log: &Path) -> anyhow::Result<Self> {
        let output = File::options().create(true).append(true).open(log)?;
        command.process_group(0).stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        let child = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
        let (mut process, deadline) = (Self { child, log: log.to_owned() }, Instant::now() + START_LIMIT);
        while tokio::net::TcpStream::connect(address).await.is_err() {
            process.check_alive()?;
            ensure!(
                Instant::now() < deadline,
                "nothing listens on {address} after {START_LIMIT:?}: see {}",
                log.display()
            );
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(process)
    }

    pub fn check_alive(&mut self) -> anyhow::Result<()> {
        let Some(status) = self.child.try_wait()? else { return Ok(()) };
        let log = std::fs::read(&self.log)?;
        let last = viva::text::printable(String::from_utf8_lossy(&log).trim_end().lines().last().unwrap_or_default());
        bail!("the process ended ({status}). {} ends: {last}", self.log.display())
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, signal: Signal) {
        // It fails only if the whole group has already ended.
        let _ = killpg(Pid::from_raw(self.id() as i32), signal);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.signal(Signal::SIGKILL);
        let _ = self.child.wait();
    }
}

/// The program's command, without any setting of viva's from the caller's environment.
pub fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"VIVA_")) {
        command.env_remove(name);
    }
    command.env("NO_PROXY", "127.0.0.1");
    // These measure the server, so they use no weights, whatever this machine has fetched.
    command.env("VIVA_MODELS", "/nonexistent");
    command
}
