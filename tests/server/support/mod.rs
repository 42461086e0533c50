mod client;
mod cluster;
mod model;
mod node;

use std::time::{Duration, Instant};

pub use client::{Client, Member, Reply};
pub use cluster::{ADMIN_KEY, Cluster};
pub use model::{Behaviour, Model};
pub use node::Node;

/// Far above any wait that a working server needs, even on a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// One field of each object in an array.
pub fn column(rows: &serde_json::Value, field: &str) -> serde_json::Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

/// The secret in an invitation or a sign-in link.
pub fn secret_of(link: &str) -> String {
    link.rsplit_once('=').unwrap().1.into()
}

/// Runs `work` on `count` threads that start together, and gives the results in order.
pub fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let start = std::sync::Barrier::new(count);
    std::thread::scope(|scope| {
        let (start, work) = (&start, &work);
        let spawn = |index| {
            scope.spawn(move || {
                start.wait();
                work(index)
            })
        };
        (0..count).map(spawn).collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
