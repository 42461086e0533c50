//! The jobs that this node holds in memory. Only these have their leases renewed.

use std::collections::HashMap;

use parking_lot::Mutex;

use crate::interview::{AnswerKey, Snapshot, Status};
use crate::store::answers::{Job, Lease};

pub struct Held(Mutex<State>);

struct State {
    jobs: HashMap<AnswerKey, Entry>,
    tickets: u64,
    /// Tickets up to this one have reached an LLM thread, since the queue is served in order.
    served: u64,
}

pub struct Entry {
    pub started: bool,
    attempt: i32,
    version: i64,
    ticket: u64,
}

impl Held {
    pub fn new(llm_workers: usize) -> Self {
        Self(Mutex::new(State { jobs: HashMap::new(), tickets: 0, served: llm_workers as u64 }))
    }

    /// Gives the job's pending status. The job must then be dispatched.
    pub fn hold(&self, job: &Job) -> Snapshot {
        let mut state = self.0.lock();
        state.tickets += 1;
        let entry = Entry { started: false, attempt: job.attempt, version: job.version, ticket: state.tickets };
        let position = entry.position(state.served);
        state.jobs.insert(job.key(), entry);
        drop(state);
        pending(job.key(), job.version, position)
    }

    /// False if the job is no longer held, and so must not reach the model.
    pub fn start(&self, key: AnswerKey, attempt: i32) -> bool {
        let mut state = self.0.lock();
        let entry = state.jobs.get_mut(&key).filter(|entry| entry.attempt == attempt);
        let held = entry.map(|entry| entry.started = true).is_some();
        state.served += u64::from(!held);
        held
    }

    /// A started job has freed its thread for the next in the queue.
    pub fn leave_queue(&self) {
        self.0.lock().served += 1;
    }

    pub fn status(&self, key: AnswerKey) -> Option<Snapshot> {
        let state = self.0.lock();
        let (version, position) = state.jobs.get(&key).map(|entry| (entry.version, entry.position(state.served)))?;
        drop(state);
        Some(pending(key, version, position))
    }

    pub fn contains(&self, key: AnswerKey) -> bool {
        self.0.lock().jobs.contains_key(&key)
    }

    /// Lets go of the jobs that these statuses have outdated.
    pub fn settle(&self, snapshots: &[Snapshot]) {
        let mut state = self.0.lock();
        for snapshot in snapshots {
            state.remove_if(snapshot.key, |entry| entry.version < snapshot.version);
        }
    }

    /// Whether that attempt was still held.
    pub fn release(&self, key: AnswerKey, attempt: i32) -> bool {
        self.0.lock().remove_if(key, |entry| entry.attempt == attempt)
    }

    pub fn leases(&self) -> Vec<Lease> {
        let state = self.0.lock();
        state
            .jobs
            .iter()
            .map(|(&key, entry)| Lease { key, attempt: entry.attempt, queue_position: entry.position(state.served) })
            .collect()
    }

    /// Lets go of the chosen jobs, and gives their leases.
    pub fn take(&self, choose: impl Fn(&Entry) -> bool) -> Vec<Lease> {
        let mut state = self.0.lock();
        let taken = state.jobs.extract_if(|_, entry| choose(entry));
        taken.map(|(key, entry)| Lease { key, attempt: entry.attempt, queue_position: None }).collect()
    }

    pub fn count(&self) -> usize {
        self.0.lock().jobs.len()
    }
}

impl State {
    fn remove_if(&mut self, key: AnswerKey, applies: impl Fn(&Entry) -> bool) -> bool {
        self.jobs.get(&key).is_some_and(applies) && self.jobs.remove(&key).is_some()
    }
}

impl Entry {
    fn position(&self, served: u64) -> Option<u32> {
        (!self.started && self.ticket > served).then(|| (self.ticket - served) as u32)
    }
}

fn pending(key: AnswerKey, version: i64, position: Option<u32>) -> Snapshot {
    Snapshot::new(key, version, Some(&Status::pending(key.n, position)))
}
