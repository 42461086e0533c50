//! The jobs that this node holds in memory. Only these have their leases renewed.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::cache::Snapshot;
use crate::store::JobKey;
use crate::store::jobs::{Job, Lease};

pub struct LeasedJobs(Mutex<State>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Queued,
    Running,
    /// Its outcome waits to be stored.
    Done,
}

struct State {
    jobs: HashMap<JobKey, Entry>,
    tickets: u64,
    /// Tickets up to this one have reached a worker, since the queue is served in order.
    served: u64,
}

struct Entry {
    lease: Lease,
    stage: Stage,
    ticket: u64,
    /// With no place in the queue.
    status: Snapshot,
    let_go: Arc<AtomicBool>,
}

impl LeasedJobs {
    pub fn new(workers: usize) -> Self {
        Self(Mutex::new(State { jobs: HashMap::new(), tickets: 0, served: workers as u64 }))
    }

    /// Gives the job's pending status. The job must then be dispatched.
    pub fn hold(&self, &Job { lease, ref status, .. }: &Job) -> Snapshot {
        let status = Snapshot::pending(lease.key, lease.version, status.get(), None);
        let mut state = self.0.lock();
        state.tickets += 1;
        let entry = Entry {
            lease,
            stage: Stage::Queued,
            ticket: state.tickets,
            status: status.clone(),
            let_go: Arc::default(),
        };
        let position = entry.position(state.served);
        state.jobs.insert(lease.key, entry);
        drop(state);
        at_position(status, position)
    }

    /// Gives what is set once the job is no longer held. `None` if that is so already, and it must not be run.
    pub fn start(&self, lease: Lease) -> Option<Arc<AtomicBool>> {
        let mut state = self.0.lock();
        let is_held = state.advance(lease, Stage::Running);
        state.served += u64::from(!is_held);
        is_held.then(|| state.jobs[&lease.key].let_go.clone())
    }

    /// A started job has freed its thread for the next in the queue.
    pub fn finish(&self, lease: Lease) {
        let mut state = self.0.lock();
        state.advance(lease, Stage::Done);
        state.served += 1;
    }

    pub fn status(&self, key: JobKey) -> Option<Snapshot> {
        let state = self.0.lock();
        let (status, position) =
            state.jobs.get(&key).map(|entry| (entry.status.clone(), entry.position(state.served)))?;
        drop(state);
        Some(at_position(status, position))
    }

    pub fn contains(&self, key: JobKey) -> bool {
        self.0.lock().jobs.contains_key(&key)
    }

    /// Lets go of the jobs that these statuses have outdated.
    pub fn settle(&self, snapshots: &[Snapshot]) {
        let mut state = self.0.lock();
        for snapshot in snapshots {
            state.remove_if(snapshot.key, |lease| lease.version < snapshot.version);
        }
    }

    /// Whether it was still held.
    pub fn release(&self, lease: Lease) -> bool {
        self.0.lock().remove_if(lease.key, |held| held == lease)
    }

    /// The leases of the jobs at the chosen stages, each with its place in the queue.
    pub fn leases(&self, choose: impl Fn(Stage) -> bool) -> Vec<(Lease, Option<u32>)> {
        let state = self.0.lock();
        let chosen = state.jobs.values().filter(|entry| choose(entry.stage));
        chosen.map(|entry| (entry.lease, entry.position(state.served))).collect()
    }

    /// Like [`leases`](Self::leases), and lets go of them.
    pub fn take(&self, choose: impl Fn(Stage) -> bool) -> Vec<(Lease, Option<u32>)> {
        self.0.lock().jobs.extract_if(|_, entry| choose(entry.stage)).map(|(_, entry)| (entry.lease, None)).collect()
    }

    pub fn shrink(&self) {
        self.0.lock().jobs.shrink_to_fit();
    }

    pub fn count(&self) -> usize {
        self.0.lock().jobs.len()
    }
}

impl State {
    fn advance(&mut self, lease: Lease, stage: Stage) -> bool {
        self.jobs.get_mut(&lease.key).filter(|entry| entry.lease == lease).map(|entry| entry.stage = stage).is_some()
    }

    fn remove_if(&mut self, key: JobKey, applies: impl Fn(Lease) -> bool) -> bool {
        self.jobs.get(&key).is_some_and(|entry| applies(entry.lease)) && self.jobs.remove(&key).is_some()
    }
}

impl Entry {
    fn position(&self, served: u64) -> Option<u32> {
        (self.stage == Stage::Queued && self.ticket > served).then(|| (self.ticket - served) as u32)
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.let_go.store(true, Relaxed);
    }
}

fn at_position(status: Snapshot, position: Option<u32>) -> Snapshot {
    if position.is_none() { status } else { Snapshot::pending(status.key, status.version, &status.json, position) }
}
