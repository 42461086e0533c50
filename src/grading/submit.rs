//! Taking a batch of answers: reserve a place, lock, store, tell, and only then reply.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::board::Read;
use super::dispatch::Dispatcher;
use super::{DRAINING, FULL, Reply};
use crate::error::{Error, Result};
use crate::interview::{AnswerKey, Decision, Snapshot};
use crate::pool::{Place, Scope};
use crate::store::answers::{self, Answer};

/// An acceptable answer is passed over only if its member changed in that instant, so a few rounds are plenty.
const ROUNDS: usize = 4;

pub struct Submission {
    answer: Answer,
    reply: Reply<Snapshot>,
    place: Option<Place>,
    locked: bool,
}

impl Submission {
    pub fn new(answer: Answer, reply: Reply<Snapshot>) -> Self {
        Self { answer, reply, place: None, locked: false }
    }

    pub fn refuse(self, error: Error) {
        let _scope = Scope::new(self.answer.request);
        (self.reply)(Err(error));
    }
}

pub fn take(dispatcher: &Arc<Dispatcher>, mut batch: Vec<Submission>) {
    let cache = &dispatcher.board.cache;
    let mut ready = admit(dispatcher, &mut batch);
    let mut unlock = Vec::new();
    let mut leave = |submission: &Submission| unlock.extend(submission.locked.then_some(submission.answer.key));
    // From here `batch` holds the doubtful: those that a read-only query must explain.
    let mut cause = FULL;
    for _ in 0..ROUNDS {
        let round = store(dispatcher, &mut ready).and_then(|()| {
            batch.append(&mut ready);
            explain(dispatcher, &mut batch, &mut leave)
        });
        match round {
            Ok(again) => ready = again,
            Err(error) => {
                cause = error;
                break;
            }
        }
    }
    batch.append(&mut ready);
    batch.iter().for_each(leave);
    cache.unlock(&unlock);
    // One answer that Postgres refuses must not take the others with it.
    if cause == Error::Internal && batch.len() > 1 {
        batch.into_iter().for_each(|one| take(dispatcher, vec![Submission::new(one.answer, one.reply)]));
    } else {
        batch.into_iter().for_each(|submission| submission.refuse(cause.clone()));
    }
}

/// Moves out the submissions that got both a place in the LLM pool and their member's lock.
fn admit(dispatcher: &Dispatcher, batch: &mut Vec<Submission>) -> Vec<Submission> {
    batch.iter_mut().for_each(|submission| submission.place = dispatcher.reserve());
    let keys: Vec<AnswerKey> = batch.iter().filter(|one| one.place.is_some()).map(|one| one.answer.key).collect();
    let locks = dispatcher.board.cache.lock(&keys);
    for (submission, locked) in batch.iter_mut().filter(|one| one.place.is_some()).zip(locks) {
        submission.locked = locked;
    }
    batch.extract_if(.., |submission| submission.locked).collect()
}

/// Stores what it can of `ready`, and leaves the rest there.
fn store(dispatcher: &Arc<Dispatcher>, ready: &mut Vec<Submission>) -> Result<()> {
    if ready.is_empty() {
        return Ok(());
    }
    let board = &dispatcher.board;
    let _scope = Scope::new(ready[0].answer.request.filter(|_| ready.len() == 1));
    let jobs = board.db.all(answers::submit(ready.iter().map(|one| &one.answer), dispatcher.holder))?;
    let pending: Vec<_> = jobs.iter().map(|job| board.held.hold(job)).collect();
    board.announce(&pending);
    let mut slots: Vec<_> = ready.drain(..).map(Some).collect();
    let mut calls = Vec::with_capacity(jobs.len());
    for (job, snapshot) in jobs.into_iter().zip(pending) {
        let Some(Submission { reply, place: Some(place), .. }) = slots[job.index].take() else {
            unreachable!("each job is one of the ready answers, and those have a place");
        };
        let _scope = Scope::new(job.request);
        reply(Ok(snapshot));
        calls.push((place, job));
    }
    calls.into_iter().for_each(|(place, job)| dispatcher.dispatch(place, job));
    ready.extend(slots.into_iter().flatten());
    Ok(())
}

/// Replies to each doubtful submission that cannot be taken, and gives back those that can after all.
fn explain(
    dispatcher: &Dispatcher,
    doubtful: &mut Vec<Submission>,
    leave: &mut impl FnMut(&Submission),
) -> Result<Vec<Submission>> {
    if doubtful.is_empty() {
        return Ok(Vec::new());
    }
    let _scope = Scope::new(doubtful[0].answer.request.filter(|_| doubtful.len() == 1));
    let standings = dispatcher.board.db.all(answers::standing(doubtful.iter().map(|one| &one.answer)))?;
    let (mut again, mut repeats) = (Vec::new(), Vec::new());
    for (mut submission, standing) in doubtful.drain(..).zip(standings) {
        let decision = standing.decide(submission.answer.key.n);
        if decision == Ok(Decision::Take) && submission.place.is_none() && dispatcher.pool.room() > 0 {
            submission.place = dispatcher.reserve();
        }
        match decision {
            Ok(Decision::Take) if submission.place.is_some() => again.push(submission),
            Ok(Decision::Repeat) => {
                leave(&submission);
                let Submission { answer, reply, .. } = submission;
                repeats.push(Read { key: answer.key, request: answer.request, reply });
            }
            refused => {
                leave(&submission);
                submission.refuse(refused.err().unwrap_or(if dispatcher.draining.load(Relaxed) {
                    DRAINING
                } else {
                    FULL
                }));
            }
        }
    }
    dispatcher.board.read_from_postgres(repeats);
    Ok(again)
}
