//! The private Postgres and Redis, on the installed programs.

mod stores;
mod support;
