//! The real pool. A run ends only when every thread has, so each scenario also shows that a dropped pool ends them.

#[allow(dead_code)]
#[path = "../../src/pool/bounded.rs"]
mod bounded;
#[path = "../../src/pool/workers.rs"]
mod workers;

use std::sync::Arc;

use bounded::Pool;
use shuttle::thread;
pub use viva::pool::{Budget, Party, RequestId, Scope, Share, Shortage};

use crate::check;
use crate::primitives::{FAILING_STARTS, Watched};

#[derive(Clone, Default)]
struct Count(Arc<Watched<usize>>);

impl Count {
    fn add(&self) {
        self.0.change(|count| *count += 1);
    }

    fn wait_for(&self, wanted: usize) {
        self.0.when(|&count| count >= wanted, |_| ());
    }

    /// Queues a task that counts itself, and then blocks until the count is `wanted`.
    fn run_on(&self, pool: &Pool, wanted: usize) {
        let count = self.clone();
        pool.run(move || {
            count.add();
            count.wait_for(wanted);
        });
    }
}

#[test]
fn a_task_is_seen_by_a_thread_that_is_about_to_rest() {
    check(|| {
        let (pool, done) = (Pool::unbounded("test", 1), Count::default());
        for n in 1..=3 {
            done.run_on(&pool, 0);
            done.wait_for(n);
        }
    });
}

#[test]
fn no_task_waits_behind_one_that_blocks() {
    check(|| {
        let (pool, started) = (Pool::unbounded("test", 3), Count::default());
        // A thread is then new, resting, or about to rest.
        pool.run(|| ());
        let (other_pool, other_started) = (pool.clone(), started.clone());
        thread::spawn(move || other_started.run_on(&other_pool, 3));
        (0..2).for_each(|_| started.run_on(&pool, 3));
        started.wait_for(3);
        assert_eq!(pool.stats().threads, 3);
    });
}

#[test]
fn a_dropped_pool_finishes_its_queue() {
    check(|| {
        let (pool, done) = (Pool::unbounded("test", 2), Count::default());
        (0..3).for_each(|_| done.run_on(&pool, 0));
        drop(pool);
        done.wait_for(3);
    });
}

#[test]
fn a_thread_that_fails_to_start_strands_no_task() {
    check(|| {
        let (pool, done) = (Pool::unbounded("test", 2), Count::default());
        FAILING_STARTS.set(0);
        done.run_on(&pool, 0);
        done.wait_for(1);
        FAILING_STARTS.set(usize::MAX);
        let (other_pool, other_done) = (pool.clone(), done.clone());
        thread::spawn(move || other_done.run_on(&other_pool, 0));
        done.run_on(&pool, 0);
        done.wait_for(3);
    });
}

#[test]
fn retiring_threads_strands_no_task() {
    check(|| {
        let (pool, started) = (Pool::unbounded("test", 2), Count::default());
        (0..2).for_each(|_| started.run_on(&pool, 2));
        started.wait_for(2);
        let tidied = pool.clone();
        thread::spawn(move || (0..3).for_each(|_| tidied.retire_unused()));
        (0..2).for_each(|_| started.run_on(&pool, 4));
        started.wait_for(4);
    });
}
