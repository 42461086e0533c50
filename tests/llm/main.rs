//! The model clients against scripted servers on loopback, and the mock provider as a process.

#[path = "../common/mod.rs"]
mod common;
mod dialects;
mod envelopes;
mod faults;
mod https;
mod mistakes;
mod mock;
mod retries;
mod settings;
mod streams;
mod support;
mod text;
mod verdicts;
mod wire;
