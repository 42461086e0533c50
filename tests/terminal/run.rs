use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::thread::JoinHandle;

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::pty::{Winsize, openpty};
use parking_lot::Mutex;

use crate::support::wait_until;

/// A running command that a test types into and reads.
pub struct Run {
    pub process: Child,
    keys: Option<File>,
    output: Arc<Mutex<Vec<u8>>>,
    reader: Option<JoinHandle<()>>,
    /// How much of the output has been expected.
    seen: usize,
}

impl Run {
    pub fn piped(command: Command) -> Self {
        let ((stdin, keys), (screen, stdout)) = (std::io::pipe().unwrap(), std::io::pipe().unwrap());
        Self::start(command, [stdin.into(), stdout.into(), keys.into(), screen.into()])
    }

    pub fn on_terminal(mut command: Command) -> Self {
        let pty = openpty(&Winsize { ws_row: 40, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
        for end in [&pty.slave, &pty.master] {
            fcntl(end, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC)).unwrap();
        }
        command.env("TERM", "xterm");
        Self::start(command, [pty.slave.try_clone().unwrap(), pty.slave, pty.master.try_clone().unwrap(), pty.master])
    }

    fn start(mut command: Command, [stdin, stdout, keys, screen]: [OwnedFd; 4]) -> Self {
        let process = command.stdin(stdin).stderr(stdout.try_clone().unwrap()).stdout(stdout).spawn().unwrap();
        let (output, mut screen) = (Arc::<Mutex<Vec<u8>>>::default(), File::from(screen));
        let sink = output.clone();
        let reader = std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = screen.read(&mut buffer) {
                sink.lock().extend(&buffer[..count]);
            }
        });
        Self { process, keys: Some(keys.into()), output, reader: Some(reader), seen: 0 }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.keys.as_ref().unwrap().write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Waits for `text`, after whatever was expected before.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> &mut Self {
        wait_until(&format!("it prints {text:?}"), || {
            let has_ended = self.reader.as_ref().is_none_or(JoinHandle::is_finished);
            let found = memchr::memmem::find(&self.output.lock()[self.seen..], text.as_bytes());
            assert!(found.is_some() || !has_ended, "it ended without printing {text:?}");
            found.map(|start| self.seen += start + text.len()).is_some()
        });
        self
    }

    /// Waits until the terminal no longer echoes, as when an editor or a password prompt has it.
    #[track_caller]
    pub fn ready(&mut self) -> &mut Self {
        use nix::sys::termios::{LocalFlags, tcgetattr};
        let echoes = || tcgetattr(self.keys.as_ref().unwrap()).unwrap().local_flags.contains(LocalFlags::ECHO);
        wait_until("it reads the terminal", || !echoes());
        self
    }

    /// Ends the input, and gives all that was printed.
    #[track_caller]
    pub fn finish(&mut self) -> (ExitStatus, String) {
        self.keys = None;
        wait_until("it exits", || self.process.try_wait().unwrap().is_some());
        self.reader.take().unwrap().join().unwrap();
        (self.process.wait().unwrap(), String::from_utf8(self.output.lock().clone()).unwrap())
    }

    #[track_caller]
    pub fn succeed(&mut self) -> String {
        let (status, output) = self.finish();
        assert!(status.success());
        output
    }

    pub fn signal(&self, signal: nix::sys::signal::Signal) {
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(self.process.id() as i32), signal).unwrap();
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if let Ok(None) = self.process.try_wait() {
            // Unlike SIGKILL, this lets it stop a server of its own.
            self.signal(nix::sys::signal::SIGTERM);
            let _ = self.process.wait();
        }
        if std::thread::panicking() {
            eprintln!("it printed:\n{}", String::from_utf8_lossy(&self.output.lock()));
        }
    }
}
