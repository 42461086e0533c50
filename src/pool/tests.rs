use std::time::Duration;

use crossbeam_channel::{bounded, unbounded};

use super::*;

#[test]
fn work_past_the_workers_and_the_queue_is_refused() {
    let pool = Pool::new("test", 2, 1);
    let (release, gate) = bounded::<()>(0);
    let (report, started) = unbounded();
    for _ in 0..3 {
        let (gate, report) = (gate.clone(), report.clone());
        pool.reserve().unwrap().run(move |_| {
            report.send(()).unwrap();
            let _ = gate.recv();
        });
    }
    started.iter().take(2).count();
    assert!(pool.reserve().is_none());
    let stats = pool.stats();
    assert_eq!((stats.threads, stats.busy, stats.queued, stats.refused), (2, 2, 1, 1));
    drop(release);
    started.recv().unwrap();
}

#[test]
fn no_task_waits_behind_one_that_blocks() {
    for round in 0..300 {
        let (pool, start) = (Pool::new("test", 4, 4), std::sync::Barrier::new(2));
        let (_release, gate) = bounded::<()>(0);
        let (report, started) = unbounded();
        // Some threads are then new, some resting, and some about to rest.
        (0..round % 5).for_each(|_| pool.reserve().unwrap().run(drop));
        std::thread::scope(|callers| {
            for _ in 0..2 {
                callers.spawn(|| {
                    start.wait();
                    for (gate, report) in vec![(gate.clone(), report.clone()); 2] {
                        pool.reserve().unwrap().run(move |_| {
                            report.send(()).unwrap();
                            let _ = gate.recv();
                        });
                    }
                });
            }
        });
        (0..4).for_each(|_| started.recv_timeout(Duration::from_secs(60)).unwrap());
    }
}

#[test]
fn an_unused_place_is_given_back() {
    let pool = Pool::new("test", 1, 0);
    drop(pool.reserve().unwrap());
    assert_eq!((pool.room(), pool.stats().threads), (1, 0));
}

#[test]
fn a_request_id_follows_its_task_and_ends_with_it_even_in_a_panic() {
    let pool = Pool::new("test", 1, 2);
    let (report, seen) = unbounded();
    let first = report.clone();
    {
        let _scope = RequestId(7).enter();
        pool.reserve().unwrap().run(move |_| {
            first.send(RequestId::current()).unwrap();
            panic!("on purpose");
        });
    }
    pool.reserve().unwrap().run(move |_| report.send(RequestId::current()).unwrap());
    assert_eq!(seen.iter().take(2).collect::<Vec<_>>(), [Some(RequestId(7)), None]);
    assert_eq!(pool.stats().panics, 1);
}

#[test]
fn only_the_threads_that_have_had_no_task_are_retired() {
    let pool = Pool::new("test", 3, 0);
    let keep_busy = |threads: usize| {
        let all = std::sync::Arc::new(std::sync::Barrier::new(threads + 1));
        for all in vec![all.clone(); threads] {
            pool.reserve().unwrap().run(move |_| _ = all.wait());
        }
        all.wait();
        while pool.room() < 3 {
            std::thread::yield_now();
        }
    };
    let retire_down_to = |threads: usize, between: &dyn Fn()| {
        let reached = (0..5000).any(|_| {
            between();
            pool.retire_unused();
            std::thread::sleep(Duration::from_millis(2));
            pool.stats().threads <= threads
        });
        assert!(reached);
    };
    keep_busy(3);
    pool.retire_unused();
    assert_eq!(pool.stats().threads, 3);
    retire_down_to(1, &|| keep_busy(1));
    retire_down_to(0, &|| ());
    keep_busy(3);
}
