//! Threads and the room on them: the bounded pool that serves HTTP, LLM calls and chat, and what is built on it.

mod batch;
mod bounded;
mod budget;
mod context;
mod fair;
mod memory;
mod periodic;
mod workers;

pub use batch::{Batcher, LARGEST_BATCH, LINGER, is_worth_lingering};
pub use bounded::{Place, Pool, Stats};
pub use budget::{Budget, Party, Share, Shortage};
pub use context::{RequestId, Scope};
pub use fair::{FairPool, Seat};
pub use memory::{TIDY_EVERY, release_free_memory};
pub use periodic::repeat;

#[cfg(test)]
mod tests;
