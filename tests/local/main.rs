//! The private Postgres and Redis, on the installed programs.

mod servers;
mod stores;
mod support;
