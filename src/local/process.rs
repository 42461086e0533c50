//! A child process that gets no signal meant for viva, yet does not outlive it.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::files::poll;
use super::home::shell;

/// Leads the child's process group. Its input ends when viva dies, however that happens, and it then stops the group.
const GUARD: &str = "trap '' HUP INT TERM; read -r _; kill -s INT 0; kill -s CONT 0";

/// Dropping it kills the process.
pub struct Process {
    child: Child,
    guard: Child,
}

impl Process {
    pub fn spawn(mut command: Command) -> Result<Self> {
        let mut guard =
            shell(GUARD, None).stdin(Stdio::piped()).process_group(0).spawn().context("cannot run /bin/sh")?;
        match command.process_group(guard.id().cast_signed()).spawn() {
            Ok(child) => Ok(Self { child, guard }),
            Err(error) => {
                guard.wait()?;
                Err(error).context("cannot start a process")
            }
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// The exit status, if the process ends within `limit`.
    pub fn wait(&mut self, limit: Duration) -> Result<Option<ExitStatus>> {
        poll(limit, || Ok(self.child.try_wait()?))
    }

    /// Asks the process to stop, even a suspended one. To Postgres, SIGINT is a fast, clean shutdown.
    pub fn interrupt(&self) {
        self.signal(Signal::SIGINT);
        self.signal(Signal::SIGCONT);
    }

    /// The group's id cannot have been reused, because the guard is not reaped before the drop.
    fn signal(&self, signal: Signal) {
        let _ = killpg(Pid::from_raw(self.guard.id().cast_signed()), signal);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.signal(Signal::SIGKILL);
        let _ = self.child.wait();
        let _ = self.guard.wait();
    }
}
