//! viva, with the model called where it must not be: on the HTTP worker, and perhaps in a transaction.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Sender, bounded};
use parking_lot::Mutex;
use uuid::Uuid;
use viva::api::{self, Api, decode};
use viva::cache::Snapshot;
use viva::cli::serve::{self, Args};
use viva::error::{Error, JobFailure, Result};
use viva::http::{Handler, Request, Responder};
use viva::jobs::{Runner, Running};
use viva::practice::answer;
use viva::store::Query;

/// As long as HikariCP waits for a connection by default.
const POOL_WAIT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub enum Mistake {
    InTransaction,
    OnRequestThread,
}

/// For each interview, the HTTP worker that is waiting to make its call.
#[derive(Clone, Default)]
struct Workers(Arc<Mutex<HashMap<Uuid, Sender<Running>>>>);

struct Blocking {
    api: Api,
    workers: Workers,
    mistake: Mistake,
}

pub fn run(args: Args, mistake: Mistake) -> anyhow::Result<()> {
    let workers = Workers::default();
    let runner = Box::new(workers.clone());
    serve::run_with(args, |_| runner, |api| Arc::new(Blocking { api, workers, mistake }))
}

impl Runner for Workers {
    /// A job that no worker waits for is dropped, and so fails.
    fn run(&self, job: Running) {
        if let Some(worker) = self.0.lock().get(&job.job().lease.key.subject) {
            let _ = worker.try_send(job);
        }
    }
}

impl Handler for Blocking {
    fn handle(&self, request: Request, responder: Responder) {
        let segments: Vec<_> = request.path().split('/').collect();
        let ("PUT", ["", "v1", "interviews", id, "answers", n]) = (request.method(), &segments[..]) else {
            return self.api.handle(request, responder);
        };
        responder.send(api::submit_reply(self.answer(&request, id, n)));
    }
}

impl Blocking {
    fn answer(&self, request: &Request, id: &str, n: &str) -> Result<Snapshot> {
        let app = self.api.app();
        let member = app.accounts.authenticate(decode::bearer(request.header("Authorization"))?)?;
        let key = answer::key(member, decode::id(id, Error::NoSuchInterview)?, decode::turn_number(n)?);
        let answer = decode::answer(key, &request.body)?;
        let ((give_job, job), (reply, replied)) = (bounded(1), bounded(1));
        // A repeat finds the first request's entry, and leaves the call to it.
        let is_first =
            self.workers.0.lock().entry(key.subject).or_insert_with(|| give_job.clone()).same_channel(&give_job);
        app.jobs.submit(answer, Box::new(move |result| reply.send(result).unwrap_or(())));
        let result = replied.recv().unwrap_or(Err(Error::Internal));
        if is_first {
            let job = result.as_ref().is_ok_and(|status| status.pending).then(|| job.recv_timeout(POOL_WAIT).ok());
            job.flatten().into_iter().for_each(|job| self.call(job));
            self.workers.0.lock().remove(&key.subject);
        }
        result
    }

    fn call(&self, job: Running) {
        let app = self.api.app();
        let case = answer::case(&job.job().task);
        let grade = || app.practice.grader.grade(&case, &app.practice.bank.get());
        let verdict = match self.mistake {
            Mistake::OnRequestThread => grade(),
            Mistake::InTransaction => {
                let started = std::time::Instant::now();
                loop {
                    let held = app.pools.requests.transaction(|session| {
                        session.all(Query::<()>::new("set local idle_in_transaction_session_timeout = 0"))?;
                        Ok(grade())
                    });
                    match held {
                        Ok(verdict) => break verdict,
                        Err(_) if started.elapsed() > POOL_WAIT => break Err(JobFailure::ServerFault),
                        Err(_) => std::thread::sleep(Duration::from_millis(5)),
                    }
                }
            }
        };
        job.finish(answer::ending(&case, verdict));
    }
}
