//! One server's directory, and the lock that tells whether any of its processes is alive.
//!
//! Every process of a server inherits the directory, locked, as descriptor 9. That has two uses:
//!
//! - The lock is free exactly when all of them are gone, and holding it proves that a process is ours. A pid in a file
//!   proves nothing, since pids are reused.
//! - On Linux `/proc/self/fd/9` leads into the directory even for an account that may not enter its parents.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::files::{Lock, acquired, poll, private_dir, private_file};

const PASS_DIRECTORY: &str = r#"exec "$@" 9<&0 </dev/null"#;

/// Kills the processes whose descriptor 9 is the directory on standard input, and holds its lock.
const KILL_HOLDERS: &str = r#"for p in /proc/[0-9]*; do
    [ "$p/fd/9" -ef /proc/self/fd/0 ] && grep -q '^lock:.*FLOCK.*WRITE' "$p/fdinfo/9" && kill -s KILL "${p#/proc/}"
done"#;

/// How long left-over processes get to finish by themselves, and then to die after each SIGKILL.
const GRACE: Duration = Duration::from_secs(3);
const KILL_ROUNDS: usize = 10;

/// The account that a server runs as, where that is not ours.
#[derive(Clone, Copy)]
pub struct Account {
    pub uid: u32,
    pub gid: u32,
}

/// A command that runs as `account` and sees none of the user's variables, such as `PGDATA` or a missing locale.
pub fn command(program: &Path, account: Option<Account>) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs([("PATH", "/usr/bin:/bin"), ("LC_ALL", "C"), ("TZ", "UTC")]);
    command.envs(std::env::var_os("LD_LIBRARY_PATH").map(|paths| ("LD_LIBRARY_PATH", paths)));
    command.current_dir("/").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    if let Some(Account { uid, gid }) = account {
        command.uid(uid).gid(gid);
    }
    command
}

/// A command that runs a shell script; further arguments become its `$@`.
pub fn shell(script: &str, account: Option<Account>) -> Command {
    let mut command = command(Path::new("/bin/sh"), account);
    command.args(["-c", script, "viva"]);
    command
}

pub struct Home {
    pub path: PathBuf,
    pub account: Option<Account>,
    _owner: Lock,
}

impl Home {
    /// Takes the directory `name` in `parent`, creating both if need be.
    pub fn open(parent: &Path, name: &str) -> Result<Self> {
        let path = private_dir(&parent.join(name))?;
        let lock = path.join("lock");
        let mut entries = fs::read_dir(&path).with_context(|| format!("cannot read {}", path.display()))?.flatten();
        let foreign = entries.any(|entry| entry.file_name() != "data") && !lock.exists();
        ensure!(!foreign, "{} holds files that are not viva's; choose another --data-dir", path.display());
        let owner = Lock::take(&lock, GRACE)?.with_context(|| format!("{} is in use", path.display()))?;
        if path.join("log").exists() {
            fs::rename(path.join("log"), path.join("log.old"))?;
        }
        Ok(Self { path, account: None, _owner: owner })
    }

    /// Runs the server as `account`, which may then pass through the directory but neither list nor change it.
    pub fn admit(&mut self, account: Account) -> Result<()> {
        self.account = Some(account);
        Ok(fs::set_permissions(&self.path, Permissions::from_mode(0o711))?)
    }

    /// The path by which the server's processes reach `name` in the directory.
    pub fn inside(&self, name: &str) -> PathBuf {
        if Path::new("/proc/self/fdinfo").exists() { Path::new("/proc/self/fd/9") } else { &self.path }.join(name)
    }

    /// A command for one of the server's programs. Earlier processes are gone by the time it returns.
    pub fn command(&self, program: &Path) -> Result<Command> {
        let log = private_file(&self.path.join("log"))?;
        let mut command = shell(PASS_DIRECTORY, self.account);
        command.arg(program).stdin(self.vacate()?).stdout(log.try_clone()?).stderr(log);
        Ok(command)
    }

    /// Waits for the server's processes to go, kills those that stay, and returns the locked directory.
    pub fn vacate(&self) -> Result<File> {
        let dir = File::open(&self.path).with_context(|| format!("cannot open {}", self.path.display()))?;
        for _ in 0..KILL_ROUNDS {
            if poll(GRACE, || Ok(acquired(dir.try_lock())?.then_some(())))?.is_some() {
                return Ok(dir);
            }
            log::warn!("killing the processes left over in {}", self.path.display());
            // As their own account: in a container, root may not look at another's descriptors.
            shell(KILL_HOLDERS, self.account).stdin(File::open(&self.path)?).status()?;
        }
        bail!("an earlier server still uses {0}; find it with `lsof {0}` and stop it", self.path.display())
    }

    /// The end of the server's log, for an error message.
    pub fn log_tail(&self) -> String {
        let path = self.path.join("log");
        let log = fs::read(&path).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
        format!("{} ends:\n  {}", path.display(), lines[lines.len().saturating_sub(6)..].join("\n  "))
    }
}
