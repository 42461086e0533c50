mod client;
mod cluster;
#[path = "../../common/mod.rs"]
mod common;
mod model;
mod node;

pub use client::{Client, Member, Reply};
pub use cluster::{ADMIN_KEY, Cluster};
pub use common::{PATIENCE, reserve_port, signal, try_signal, wait_until};
pub use model::{Behaviour, Model};
pub use node::Node;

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
