//! Giving a burst's memory back.

use std::time::Duration;

/// A thread that has had no task for this long, or at most twice that, ends.
pub const TIDY_EVERY: Duration = Duration::from_secs(15);

/// glibc keeps freed memory for as long as anything above it in its heap is in use.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and glibc documents it as safe to call from any thread.
    unsafe {
        nix::libc::malloc_trim(0);
    }
}
