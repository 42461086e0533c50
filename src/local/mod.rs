//! The private Postgres and Redis that `viva serve` runs when it is given none.

use std::path::Path;

/// The servers that this process uses. Dropping it stops those that it started.
pub struct Stores {
    pub database_url: String,
    pub redis_url: String,
}

impl Stores {
    /// For `serve`: starts a private server in place of each URL that is `None`. Fails if another `serve` holds the directory.
    pub fn start(_data_dir: &Path, _database_url: Option<String>, _redis_url: Option<String>) -> anyhow::Result<Self> {
        unimplemented!()
    }
    /// For other commands: uses the private servers of a running `serve`, or else runs them until dropped.
    pub fn attach(_data_dir: &Path, _database_url: Option<String>, _redis_url: Option<String>) -> anyhow::Result<Self> {
        unimplemented!()
    }
}

/// The admin key in the data directory, generated on first use with mode 0600.
pub fn admin_key(_data_dir: &Path) -> anyhow::Result<String> {
    unimplemented!()
}
