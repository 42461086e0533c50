//! Storing new interviews. Those that arrive together share their statements and a commit.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::Practice;
use crate::error::{Error, Result};
use crate::interview::Interview;
use crate::pool::{Batcher, LARGEST_BATCH};
use crate::store::Db;
use crate::store::interviews::{self, Start};

/// Behind a batch that has taken this long, a request is quicker alone.
const SLOW: Duration = Duration::from_millis(100);

pub struct Starts {
    store: Store,
    batches: Batcher<Waiting>,
}

#[derive(Clone)]
struct Store {
    db: Db,
    practice: Practice,
    quota: i64,
}

/// Its result is `None` if it must be tried alone. Waiting on a channel would spin, on cores that Postgres needs.
struct Waiting(Start, Arc<OnceLock<Option<Result<Interview>>>>);

impl Drop for Waiting {
    fn drop(&mut self) {
        self.1.get_or_init(|| None);
    }
}

impl Starts {
    pub fn new(db: Db, practice: Practice, quota: i64) -> std::io::Result<Self> {
        let store = Store { db, practice, quota };
        let shared = store.clone();
        let batches = Batcher::lingering("start", LARGEST_BATCH, move |batch: Vec<Waiting>| shared.batch(&batch))?;
        Ok(Self { store, batches })
    }

    /// Waits for the commit. A repeat gives the interview that it started before.
    pub fn start(&self, request: Start) -> Result<Interview> {
        let result = Arc::new(OnceLock::new());
        let is_shared =
            !self.batches.is_stuck(SLOW) && self.batches.offer(Waiting(request.clone(), result.clone())).is_ok();
        is_shared.then(|| result.wait().clone()).flatten().unwrap_or_else(|| self.store.alone(&request))
    }
}

impl Store {
    fn batch(&self, batch: &[Waiting]) {
        let stored = self.recalling(batch.iter().map(|waiting| &waiting.0)).and_then(|requests| {
            let rows = self.db.all(interviews::start_each(requests.iter(), self.quota))?.into_iter();
            Ok(rows
                .filter_map(|row| Some((row.index, Ok(requests[row.index].plan.started(row.started_at?)))))
                .collect())
        });
        let results = match stored {
            Ok(results) => results,
            // Alone, only the one that Postgres refused will fail.
            Err(Error::Internal) => Vec::new(),
            Err(error) => (0..batch.len()).map(|index| (index, Err(error.clone()))).collect(),
        };
        for (index, result) in results {
            batch[index].1.get_or_init(|| Some(result));
        }
    }

    fn alone(&self, request: &Start) -> Result<Interview> {
        let request = self.recalling([request].into_iter())?.pop().ok_or(Error::Internal)?;
        let started = self.db.first(interviews::start(&request, self.quota))?.ok_or(Error::Internal)?;
        let interview = match (started.started_at, request.once) {
            (Some(started_at), _) => Some(request.plan.started(started_at)),
            (None, Some(once)) => self.db.first(interviews::started_by(request.member, once))?,
            (None, None) => None,
        };
        interview.ok_or_else(|| started.refusal(self.quota))
    }

    fn recalling<'a>(&self, requests: impl Iterator<Item = &'a Start> + Clone) -> Result<Vec<Start>> {
        let recalls = self.db.all(interviews::recall(requests.clone(), self.practice.has_model()))?;
        Ok(requests
            .zip(recalls)
            .map(|(request, recall)| request.recalling(recall, &self.practice.bank.get()))
            .collect())
    }
}
