//! The directory of a server's Unix socket.
//!
//! A socket's path has room for about 100 bytes, so it cannot be in the data directory, nor in `$TMPDIR`. The name is
//! random and new at every start, so no other user can have prepared it.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use nix::unistd::geteuid;

use super::files::{Lock, acquired};
use super::home::Home;

const PARENT: &str = "/tmp";
const PREFIX: &str = "viva-socket-";

pub struct SocketDir {
    pub path: PathBuf,
    link: PathBuf,
    owner: u32,
    /// Marks the directory as in use, to systemd-tmpfiles and to a viva that runs on a copy of our data.
    lock: Option<Lock>,
}

impl SocketDir {
    /// Makes a new directory, links it as `socket` in `home`, and removes the one that a killed viva left.
    pub fn create(home: &Home) -> Result<Self> {
        let link = home.path.join("socket");
        let owner = home.account.map_or(geteuid().as_raw(), |account| account.uid);
        if let Ok(old) = fs::read_link(&link) {
            if is_socket_dir(&old) && is_private(&old, owner) && acquired(File::open(&old)?.try_lock())? {
                fs::remove_dir_all(&old)?;
            }
            fs::remove_file(&link)?;
        }
        let private = Permissions::from_mode(0o700);
        let dir = tempfile::Builder::new().prefix(PREFIX).rand_bytes(12).permissions(private).tempdir_in(PARENT);
        let path = dir.with_context(|| format!("the private servers need a writable {PARENT}"))?.keep();
        let mut sockets = Self { path, link, owner, lock: None };
        sockets.claim()?;
        symlink(&sockets.path, &sockets.link).with_context(|| format!("cannot create {}", sockets.link.display()))?;
        Ok(sockets)
    }

    /// Empties the directory for a new run of the server, or makes it again if something removed it.
    pub fn reset(&mut self) -> Result<()> {
        if fs::DirBuilder::new().mode(0o700).create(&self.path).is_ok() {
            self.claim()?;
        }
        ensure!(is_private(&self.path, self.owner), "{} is no longer private; restart viva", self.path.display());
        for entry in fs::read_dir(&self.path)? {
            fs::remove_file(entry?.path())?;
        }
        Ok(())
    }

    fn claim(&mut self) -> Result<()> {
        self.lock = Some(Lock::fresh(File::open(&self.path)?)?);
        Ok(chown(&self.path, Some(self.owner), None)?)
    }
}

impl Drop for SocketDir {
    fn drop(&mut self) {
        if is_private(&self.path, self.owner) {
            let _ = fs::remove_dir_all(&self.path);
        }
        let _ = fs::remove_file(&self.link);
    }
}

/// Whether `path` has the form of a directory made here.
pub fn is_socket_dir(path: &Path) -> bool {
    path.parent() == Some(Path::new(PARENT))
        && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
}

fn is_private(path: &Path, owner: u32) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_dir() && found.uid() == owner && found.mode() & 0o077 == 0)
}
