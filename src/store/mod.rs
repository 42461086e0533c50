//! Postgres, which holds the truth.
//!
//! Each module of queries only describes them, as [`Query`] values. [`Db`] runs them.

pub mod accounts;
pub mod audit;
pub mod backup;
pub mod bill;
mod connection;
mod db;
pub mod group;
pub mod interviews;
pub mod jobs;
mod kind;
pub mod members;
pub mod migrate;
mod query;
pub mod statuses;
pub mod target;
pub mod topics;
mod url;

pub use connection::Connection;
pub use db::{Db, DbStats, Pools, Session, whole_tables};
pub use kind::{Definition, Ending, JobKey, Kind, Kinds};
pub use query::{Page, Query, failure};
pub use target::Target;
