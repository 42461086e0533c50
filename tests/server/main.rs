//! The real `viva` binary, on real Postgres, Redis and sockets.

mod answers;
mod faults;
mod support;
