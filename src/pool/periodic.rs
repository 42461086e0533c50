//! Housekeeping threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

/// Runs `work` again and again with `pause` before each turn, for as long as anything else holds `owner`.
pub fn repeat<T: Send + Sync + 'static>(
    name: &str,
    pause: Duration,
    owner: &Arc<T>,
    mut work: impl FnMut(&Arc<T>) + Send + 'static,
) -> std::io::Result<()> {
    let owner = Arc::downgrade(owner);
    let turns = move || {
        std::thread::sleep(pause);
        while let Some(owner) = owner.upgrade() {
            // The panic hook has logged it, and the next turn must still come.
            let _ = catch_unwind(AssertUnwindSafe(|| work(&owner)));
            drop(owner);
            std::thread::sleep(pause);
        }
    };
    std::thread::Builder::new().name(name.into()).spawn(turns).map(drop)
}
