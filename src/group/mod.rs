//! Leading a group. The page, the API and `viva admin` all come here.

mod assignments;
mod bill;
mod misses;
mod overview;
mod tables;
mod topics;
mod upload;

use std::sync::Arc;

pub use assignments::NewAssignment;
pub use bill::{Bill, Month};
pub use misses::Misses;
pub use overview::Overview;
use parking_lot::Mutex;
pub use tables::Table;
pub use topics::{ImportedTopic, Preview};
use uuid::Uuid;

use crate::bank::LiveBank;
use crate::cache::Snapshot;
use crate::error::{Error, Result};
use crate::graders::model::Tab;
use crate::practice::moves;
use crate::store::{Db, Target, interviews, members};

pub struct Group {
    db: Db,
    /// For the statement that reads a whole week, and outlasts a request's deadline.
    database: Target,
    bank: Arc<LiveBank>,
    /// That of the imported topics in `bank`.
    version: Mutex<String>,
    settling: Mutex<()>,
}

impl Group {
    /// Adds the imported topics to `bank`.
    pub fn open(db: Db, database: Target, bank: Arc<LiveBank>) -> Result<Self> {
        let group = Self { db, database, bank, version: Mutex::default(), settling: Mutex::default() };
        group.read_topics().map(|()| group)
    }

    /// Stores this node's usage, and takes up what other nodes and commands have changed.
    pub fn keep_in_step(&self, tab: Option<&Tab>) -> Result<()> {
        tab.map(|tab| self.settle(tab)).transpose()?;
        self.read_topics()
    }

    /// Erases every interview of a member who has been removed.
    pub fn erase(&self, member: Uuid, announce: impl Fn(&[Snapshot])) -> Result<()> {
        while let ids @ [_, ..] = &self.db.all(interviews::ids(member))?[..] {
            for &id in ids {
                match moves::delete(&self.db, member, id) {
                    Ok(gone) => announce(&gone),
                    // Another node is doing the same.
                    Err(Error::NoSuchInterview) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(())
    }

    /// Finishes any removal that was cut short, and works out the figures that are due.
    pub fn tidy(&self, announce: impl Fn(&[Snapshot])) -> Result<()> {
        self.db.all(members::half_removed())?.into_iter().try_for_each(|member| self.erase(member, &announce))?;
        self.periods().map(drop)
    }
}
