//! viva: a blocking server for work that waits seconds on an LLM.
//!
//! Imports point one way, from the top of this list to the bottom:
//!
//! - [`cli`]: commands and settings
//! - [`chat`]: live chat
//! - [`llm`], [`local`]: the model, and the private stores
//! - [`http`], [`pool`], [`prompt`], [`text`], [`tls`], [`logging`]: parts that know nothing of interviews

pub mod chat;
pub mod cli;
pub mod http;
pub mod llm;
pub mod local;
pub mod logging;
pub mod pool;
pub mod prompt;
pub mod text;
pub mod tls;
