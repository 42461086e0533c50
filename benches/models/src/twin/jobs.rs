//! Admit, call and commit, with a task for each call.

use std::sync::{Arc, Weak};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use viva::cache::{Snapshot, commands};
use viva::error::{Error, Result};
use viva::jobs::TICK;
use viva::jobs::admission::{Admission, Applicant, Decided};
use viva::practice::{Practice, answer};
use viva::store::jobs::{self, Committed, Holder, Job, NewJob, Outcome};

use super::batch::{Batcher, Item};
use super::statuses::Statuses;
use super::stores::Db;
use super::streams::Narrator;
use crate::model::Model;

type Request = Applicant<OwnedSemaphorePermit, oneshot::Sender<Result<Snapshot>>>;

pub struct Jobs {
    pub holder: Holder,
    pub statuses: Arc<Statuses>,
    /// A permit for each job that is admitted, whether it is in a call or waiting for one.
    pub places: Arc<Semaphore>,
    pub practice: Practice,
    model: Model,
    results: Db,
    requests: Batcher<Request>,
    outcomes: Batcher<Outcome>,
}

impl Jobs {
    pub fn start(
        holder: Holder,
        statuses: Arc<Statuses>,
        results: Db,
        model: Model,
        practice: Practice,
        capacity: Option<usize>,
    ) -> Arc<Self> {
        let capacity = capacity.unwrap_or(Semaphore::MAX_PERMITS);
        Arc::new_cyclic(|jobs: &Weak<Self>| {
            let get = |jobs: Weak<Self>| move || jobs.upgrade().expect("it outlives its batches");
            let (admitting, committing) = (get(jobs.clone()), get(jobs.clone()));
            let requests = Batcher::lingering(capacity.max(1024), move |batch| admitting().take(batch));
            let outcomes = Batcher::lingering(capacity.max(1024), move |batch| committing().commit(batch));
            let places = Arc::new(Semaphore::new(capacity));
            Self { holder, statuses, places, practice, model, results, requests, outcomes }
        })
    }

    pub async fn submit(&self, job: NewJob) -> Result<Snapshot> {
        let (sender, result) = oneshot::channel();
        self.requests.offer(Applicant::new(job, sender)).or(Err(Error::AnswerQueueFull))?;
        result.await.unwrap_or(Err(Error::Internal))
    }

    /// Gives the job's pending status. It must then be passed to [`call`](Self::call).
    pub fn hold(&self, &Job { lease, ref status, .. }: &Job) -> Snapshot {
        let pending = Snapshot::pending(lease.key, lease.version, status.get(), None);
        self.statuses.leased.lock().insert(lease.key, (lease, pending.clone()));
        pending
    }

    pub async fn call(self: Arc<Self>, job: Job, _place: OwnedSemaphorePermit) {
        let narrator = job.streams.then(|| Narrator::new(&self.statuses, job.lease));
        self.outcomes.push(Outcome { ending: self.model.grade(&self.practice, &job, narrator).await, job }).await;
    }

    /// A failed send means that the client has left.
    async fn take(self: Arc<Self>, batch: Vec<Request>) {
        let members: Vec<_> = batch.iter().map(|request| request.job.key.member).collect();
        let tries = self.statuses.cache.invoke(commands::count_tries(&members)).await;
        let mut admission = Admission::new(batch, tries.unwrap_or_else(|| vec![0; members.len()]), self.holder);
        loop {
            let Decided { taken, repeats, refused, postponed } = admission.decided();
            let pending: Vec<_> = taken.iter().map(|(job, ..)| self.hold(job)).collect();
            self.statuses.announce(&pending).await;
            for ((job, place, sender), snapshot) in taken.into_iter().zip(pending) {
                tokio::spawn(self.clone().call(job, place));
                drop(sender.send(Ok(snapshot)));
            }
            refused.into_iter().for_each(|(error, request)| drop(request.reply.send(Err(error))));
            self.statuses
                .read_from_postgres(repeats.into_iter().map(|(input, sender)| Item { input, sender }).collect())
                .await;
            postponed.into_iter().for_each(|request| self.requests.push_after(TICK, request));

            let Some((query, _)) = admission.next_query(|| self.places.clone().try_acquire_owned().ok()) else {
                return;
            };
            admission.rule(self.statuses.db.all(query).await);
        }
    }

    async fn commit(self: Arc<Self>, outcomes: Vec<Outcome>) {
        let rows = loop {
            match self.results.all(jobs::commit(&answer::KIND, &outcomes)).await {
                Err(error) if error.is_unavailable() => tokio::time::sleep(TICK).await,
                result => break result.unwrap_or_default(),
            }
        };
        let (mut outcomes, mut snapshots): (Vec<_>, _) = (outcomes.into_iter().map(Some).collect(), Vec::new());
        for Committed { index, version } in rows {
            let outcome = outcomes[index].take().expect("each outcome has one row at most");
            match version {
                Some(version) => snapshots.push(Snapshot::ended(outcome, version)),
                None => self.outcomes.push_after(TICK, outcome),
            }
        }
        self.statuses.announce(&snapshots).await;
        for lost in outcomes.into_iter().flatten() {
            self.statuses.leased.lock().retain(|_, (lease, _)| *lease != lost.job.lease);
        }
    }
}
