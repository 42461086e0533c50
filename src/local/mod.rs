//! The private Postgres and Redis that `viva serve` runs when it is given none.
//!
//! [`Stores`] decides who runs them and keeps them running. [`Postgres`] and [`Redis`] are the servers themselves.

mod admin_key;
mod files;
mod home;
mod ports;
mod postgres;
mod process;
mod programs;
mod redis;
mod server;
mod sockets;
mod stores;
mod supervisor;

pub use self::admin_key::admin_key;
pub use self::files::private_dir;
pub use self::ports::reserve_address;
pub use self::postgres::Postgres;
pub use self::redis::Redis;
pub use self::server::{Options, Program, Server};
pub use self::stores::{Stores, is_served};
