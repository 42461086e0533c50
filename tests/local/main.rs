//! The private Postgres and Redis, on the installed programs.

mod binary;
mod servers;
mod stores;
mod support;
