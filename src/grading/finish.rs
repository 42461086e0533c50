//! Storing a batch of outcomes, each with its charge, in one commit.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::board::Board;
use super::dispatch::FAULT;
use crate::error::Error;
use crate::interview::{AnswerState, Snapshot, Status};
use crate::pool::Scope;
use crate::store::Db;
use crate::store::answers::{self, Outcome};

const RETRY_PAUSE: Duration = Duration::from_millis(200);

pub fn store(db: &Db, board: &Board, mut outcomes: Vec<Outcome>) {
    let stored = loop {
        let _scope = Scope::new(outcomes[0].request.filter(|_| outcomes.len() == 1));
        match db.all(answers::finish(&mut outcomes)) {
            Ok(stored) => break stored,
            // These verdicts are paid for at the provider, so they wait for as long as Postgres is away.
            // Sending them again is safe: one that was stored is no longer pending.
            Err(Error::Unavailable(_)) => std::thread::sleep(RETRY_PAUSE),
            // One outcome that Postgres refuses must not take the others with it.
            Err(_) if outcomes.len() > 1 => return outcomes.into_iter().for_each(|one| store(db, board, vec![one])),
            // Left pending, it would be taken over, and paid for at the provider, again and again.
            Err(_) if outcomes[0].status.state == AnswerState::Completed => {
                let status = &mut outcomes[0].status;
                *status =
                    Status { state: AnswerState::Failed, error: Some(FAULT.into()), ..Status::pending(status.n, None) };
            }
            Err(_) => break Vec::new(),
        }
    };
    let snapshots: Vec<_> = stored
        .iter()
        .map(|stored| {
            let outcome = &outcomes[stored.index];
            let (key, state) = (outcome.key(), outcome.status.state);
            let _scope = Scope::new(outcome.request);
            log::debug!("answer {} of interview {} is {state:?}", key.n, key.interview);
            if state == AnswerState::Completed { &board.completed } else { &board.failed }.fetch_add(1, Relaxed);
            Snapshot::new(key, stored.version, Some(&outcome.status))
        })
        .collect();
    board.announce(&snapshots);
    // What is still held was not stored. If it is still pending, its lease will expire.
    for outcome in outcomes.iter().filter(|outcome| board.held.release(outcome.key(), outcome.attempt)) {
        let _scope = Scope::new(outcome.request);
        log::info!(
            "attempt {} at interview {} is no longer this node's to store",
            outcome.attempt,
            outcome.key().interview
        );
    }
}
