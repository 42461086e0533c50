//! What this node's calls have used and is not stored yet, and how much of the budget is left.

use std::collections::HashMap;

use parking_lot::Mutex;
use uuid::Uuid;

use crate::llm::Usage;
use crate::store::bill::{Spent, Terms};

#[derive(Default)]
pub struct Tab(Mutex<State>);

#[derive(Default)]
struct State {
    unstored: HashMap<Uuid, Spent>,
    terms: Terms,
    /// By all nodes as last read, and by this one since.
    month: Spent,
}

impl Tab {
    pub(super) fn add(&self, member: Uuid, Usage { input_tokens, output_tokens }: Usage, has_failed: bool) {
        // A provider's figure can be anything, and one that Postgres refused would hold up the rest.
        let [input_tokens, output_tokens] = [input_tokens, output_tokens].map(|count| count.min(u32::MAX.into()));
        let (spent, mut state) =
            (Spent { calls: 1, failed: has_failed.into(), input_tokens, output_tokens }, self.0.lock());
        *state.unstored.entry(member).or_default() += spent;
        state.month += spent;
    }

    pub(super) fn is_spent(&self) -> bool {
        let state = self.0.lock();
        state.terms.is_spent(state.month)
    }

    /// Has `store` keep what is new. If that fails, it is offered again next time.
    pub fn store<E>(&self, store: impl FnOnce(&HashMap<Uuid, Spent>) -> Result<(), E>) -> Result<(), E> {
        let taken = std::mem::take(&mut self.0.lock().unstored);
        let stored = if taken.is_empty() { Ok(()) } else { store(&taken) };
        stored.inspect_err(|_| {
            let unstored = &mut self.0.lock().unstored;
            taken.into_iter().for_each(|(member, spent)| *unstored.entry(member).or_default() += spent);
        })
    }

    /// `month` is what is stored.
    pub fn update(&self, terms: Terms, mut month: Spent) {
        let mut state = self.0.lock();
        state.unstored.values().for_each(|&spent| month += spent);
        (state.terms, state.month) = (terms, month);
    }
}
