//! Private files, file locks and waiting on them.

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// Creates `dir` with mode 0700 unless it exists, and returns its absolute path.
pub fn private_dir(dir: &Path) -> Result<PathBuf> {
    let created = DirBuilder::new().recursive(true).mode(0o700).create(dir);
    created.and_then(|()| dir.canonicalize()).with_context(|| format!("cannot use {} as a directory", dir.display()))
}

/// Opens `path` for appending, creating it with mode 0600.
pub fn private_file(path: &Path) -> Result<File> {
    let file = File::options().append(true).create(true).mode(0o600).open(path);
    file.with_context(|| format!("cannot write {}", path.display()))
}

/// Whether an attempt to lock a file got the lock.
pub fn acquired(attempt: Result<(), TryLockError>) -> Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error).context("the data directory's file system cannot lock files"),
    }
}

/// Repeats `attempt` until it gives a value, or returns `None` after `limit`.
pub fn poll<T>(limit: Duration, mut attempt: impl FnMut() -> Result<Option<T>>) -> Result<Option<T>> {
    let started = Instant::now();
    loop {
        let value = attempt()?;
        if value.is_some() || started.elapsed() >= limit {
            return Ok(value);
        }
        std::thread::sleep(Duration::from_millis(3));
    }
}

/// An exclusive lock that ends when it is dropped or this process dies.
pub struct Lock(File);

impl Lock {
    /// Locks the file at `path`, or returns `None` if another holds it for all of `patience`.
    pub fn take(path: &Path, patience: Duration) -> Result<Option<Self>> {
        let file = private_file(path)?;
        let locked = poll(patience, || Ok(acquired(file.try_lock())?.then_some(())))?;
        Ok(locked.map(|()| Self(file)))
    }

    /// Locks a file that nobody else knows yet.
    pub fn fresh(file: File) -> Result<Self> {
        file.try_lock()?;
        Ok(Self(file))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough: a child that another thread has just forked shares the lock until its exec.
        let _ = self.0.unlock();
    }
}
