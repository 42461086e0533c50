//! Follows, analyses and answers live chat. Imports point one way, down this list:
//!
//! - `run` joins the rest: a channel takes each event to its parts, on the clock or on recorded time.
//! - `output` prints, records and writes the files.
//! - `analysis` counts windows and finds highlights. `bot` decides which questions are answered. Neither prints.
//! - [`logs`] reads a file of past chat, whichever tool wrote it.
//! - [`platform`] speaks to Twitch and CHZZK, and hands what it reads to a listener.
//! - The files beside this one are what they all share.

mod analysis;
mod bot;
pub mod event;
pub mod logs;
mod model;
mod output;
mod phrases;
pub mod platform;
mod quote;
mod rate_limit;
mod run;
mod settings;
pub mod source;
mod spelling;
mod stop;
mod video;

pub use bot::chat_line;
pub use run::run;
pub use settings::Settings;
