//! `viva chat`, as a process, against fake platforms and a model that each test controls.

mod analysis;
mod bot;
mod connections;
mod fake;
mod parsers;
mod reading;
mod replay;
mod rig;
