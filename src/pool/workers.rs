//! A pool's threads, and when one more is woken.
//!
//! Waking a thread costs more than most requests do. So only one is called at a time, and as it takes a task it calls
//! the next if more are waiting. No task waits behind one that blocks, yet a run of quick ones needs few wake-ups.
//! Only a long queue has several called at once.

use std::sync::atomic::Ordering::SeqCst;

use crate::primitives::{AtomicUsize, Mutex, Parker, Unparker};

const TASKS_A_CALL: usize = 32;

pub struct Workers {
    most: usize,
    /// Threads that have been called and have not yet looked at the queue.
    called: AtomicUsize,
    roster: Mutex<Roster>,
}

#[derive(Default)]
struct Roster {
    threads: usize,
    /// The last to rest is the first called: its stack and its connection are still warm.
    resting: Vec<Unparker>,
    /// The fewest that have rested at once since the last [`Workers::retire_unused`].
    unused: usize,
    /// How many threads are to end rather than rest.
    surplus: usize,
    dismissed: bool,
}

impl Workers {
    pub fn new(most: usize) -> Self {
        Self { most, called: 0.into(), roster: Mutex::default() }
    }

    pub fn threads(&self) -> usize {
        self.roster.lock().threads
    }

    /// Calls a thread if `queued` tasks need one more. `start` gives false if it could not start one.
    pub fn call(&self, queued: usize, start: impl FnOnce() -> bool) {
        let are_enough_called = || self.called.load(SeqCst) * TASKS_A_CALL >= queued;
        if are_enough_called() {
            return;
        }
        let mut roster = self.roster.lock();
        let is_anyone_free = !roster.resting.is_empty() || roster.threads < self.most;
        if !is_anyone_free || are_enough_called() {
            return;
        }
        self.called.fetch_add(1, SeqCst);
        let resting = roster.resting.pop();
        roster.unused = roster.unused.min(roster.resting.len());
        roster.threads += usize::from(resting.is_none());
        drop(roster);
        match resting {
            Some(thread) => thread.unpark(),
            None if start() => {}
            None => self.excuse(),
        }
    }

    /// A called thread says so before it looks at the queue.
    pub fn arrive(&self) {
        self.called.fetch_sub(1, SeqCst);
    }

    /// Returns when there may be work, or with false once there will be no more.
    pub fn rest(&self, parker: &Parker, has_work: impl Fn() -> bool) -> bool {
        let mut roster = self.roster.lock();
        // Under the lock, so a caller either finds this thread resting or has its task found here.
        let has_work = has_work();
        if has_work || roster.dismissed {
            return has_work;
        }
        if roster.surplus > 0 {
            (roster.surplus, roster.threads) = (roster.surplus - 1, roster.threads - 1);
            return false;
        }
        roster.resting.push(parker.unparker().clone());
        drop(roster);
        parker.park();
        self.arrive();
        true
    }

    /// Ends the threads that have had no task since the last time.
    pub fn retire_unused(&self) {
        let mut roster = self.roster.lock();
        let unused = roster.unused.min(roster.resting.len());
        let retiring: Vec<_> = roster.resting.drain(..unused).collect();
        (roster.unused, roster.surplus) = (roster.resting.len(), roster.surplus + unused);
        self.called.fetch_add(unused, SeqCst);
        drop(roster);
        retiring.into_iter().for_each(|thread| thread.unpark());
    }

    pub fn dismiss(&self) {
        let mut roster = self.roster.lock();
        roster.dismissed = true;
        self.called.fetch_add(roster.resting.len(), SeqCst);
        roster.resting.drain(..).for_each(|thread| thread.unpark());
    }

    /// Undoes a call to a thread that never started. Tasks queued meanwhile counted on it, so another looks instead.
    fn excuse(&self) {
        let mut roster = self.roster.lock();
        roster.threads -= 1;
        match roster.resting.pop() {
            Some(thread) => thread.unpark(),
            None => self.arrive(),
        }
    }
}
