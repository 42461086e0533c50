//! Model providers, and a mock of them.
//!
//! [`Settings`] makes a [`Client`], which blocks for a call. [`wire`] is the part of it that does no IO, and
//! [`reading`] finds the reply in what the model wrote.

mod aws;
mod client;
mod failure;
pub mod mock;
mod pace;
pub mod reading;
mod settings;
mod transport;
pub mod wire;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use client::Client;
pub use failure::{Cause, Failure};
pub use pace::next_showing;
pub use settings::{Provider, Settings};
pub use transport::{agent_config, is_loopback};

/// Looks up an environment variable.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Whoever reads a reply as it is written.
pub trait Audience {
    /// All of the text so far, which is never empty. It starts again if the model is asked again.
    fn show(&self, text: &str);
    /// Set once nobody wants the reply, which closes the call.
    fn departure(&self) -> Arc<AtomicBool>;
}

#[derive(Debug)]
pub struct Reply {
    /// The schema's fields that the model gave, without NULs. Their values are not checked against it.
    pub json: serde_json::Value,
    pub usage: Usage,
}

/// Zero where the provider does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Usage {
    fn add(&mut self, more: Self) {
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
    }
}
