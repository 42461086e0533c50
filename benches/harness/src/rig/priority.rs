//! The generator and the mock stand in for other machines. Among thousands of runnable threads they would get a
//! thread's share of this one, and their lateness would void a server's rounds just for having many threads.

use rustix::process::{Pid, getpriority_process, setpriority_process};

const HIGHEST: i32 = -20;

/// While it lasts, this thread, those that it starts and the mock run first.
pub struct Precedence {
    usual: i32,
    mock: Option<Pid>,
}

impl Precedence {
    /// `None` where the system does not allow it.
    pub fn take(mock: Option<u32>) -> Option<Self> {
        let taken = Self { usual: getpriority_process(None).ok()?, mock: Pid::from_raw(mock? as i32) };
        taken.set(HIGHEST).ok().map(|()| taken)
    }

    fn set(&self, nice: i32) -> rustix::io::Result<()> {
        [None, self.mock].into_iter().try_for_each(|process| setpriority_process(process, nice))
    }
}

impl Drop for Precedence {
    fn drop(&mut self) {
        // It fails only if the mock has ended.
        let _ = self.set(self.usual);
    }
}
