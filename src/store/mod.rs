//! Postgres, which holds the truth.
//!
//! Each module of queries only describes them, as [`Query`] values. [`Db`] runs them.

pub mod accounts;
pub mod answers;
pub mod audit;
pub mod connection;
mod db;
pub mod interviews;
pub mod members;
pub mod migrate;
mod query;

pub use connection::Target;
pub use db::{Db, DbStats, Pools, Session};
pub use query::{DOWN, Page, Query, failure};
