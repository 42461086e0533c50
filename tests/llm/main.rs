//! The model clients against scripted servers on loopback, and the mock provider as a process.

mod faults;
mod https;
mod mock;
mod retries;
mod settings;
mod support;
mod text;
mod wire;
