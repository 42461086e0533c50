//! `viva chat`, as a process, against fake platforms and a model that each test controls.

mod analysis;
mod bot;
#[path = "../common/mod.rs"]
mod common;
mod connections;
mod fake;
mod guard;
mod highlights;
mod logs;
mod markers;
mod moderation;
mod parsers;
mod reading;
mod replay;
mod rig;
mod stream;
mod words;
mod writers;
