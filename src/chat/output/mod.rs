//! What leaves a run: `printer` writes the screen and the recording as it goes, and `export` writes the files.

mod chart;
mod clock;
pub mod export;
mod markers;
mod outbox;
mod printer;
mod report;
mod results;
mod sink;
mod table;
mod view;

pub use outbox::Outbox;
pub use printer::Printer;
pub use results::Ranking;
