//! Model providers, and a mock of them.
//!
//! [`Settings`] makes a [`Client`], which blocks for a call. [`wire`] is the part of it that does no IO.

mod aws;
mod client;
mod failure;
pub mod mock;
mod settings;
mod transport;
pub mod wire;

pub use client::Client;
pub use failure::{Cause, Failure};
pub use settings::{Provider, Settings};
pub use transport::{agent_config, is_loopback};

/// Looks up an environment variable.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Debug)]
pub struct Reply {
    /// The JSON object that the model gave, without fences, thoughts or NULs. Not checked against the schema.
    pub json: serde_json::Value,
    pub usage: Usage,
}

/// Zero where the provider does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
}
