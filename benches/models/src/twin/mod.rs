//! The async twin: the interview API on tokio and axum.
//!
//! It makes the same round trips as viva, with the same SQL, Redis scripts, batches and pool sizes.
//! What differs is that a task waits where viva parks a thread or a callback.

mod batch;
mod jobs;
mod leases;
mod routes;
mod statuses;
mod stores;
mod streams;

use std::sync::Arc;

use anyhow::Context;
use axum::serve::ListenerExt;
use tokio::signal::unix::{SignalKind, signal};
use uuid::Uuid;
use viva::accounts::RecentLogins;
use viva::api::AdminKey;
use viva::cli::budget;
use viva::cli::serve::Args;
use viva::error::{Error, Result};
use viva::interview::Interview;
use viva::statuses::READ_QUEUE;
use viva::store::interviews::{self, Start};
use viva::store::members::{self, Member};

use self::batch::Batcher;
use self::jobs::Jobs;
use self::statuses::Statuses;
use self::stores::{Cache, Db};
use crate::model::Model;

struct App {
    db: Db,
    statuses: Arc<Statuses>,
    jobs: Arc<Jobs>,
    lookups: Batcher<batch::Item<Uuid, Member>>,
    starts: Batcher<batch::Item<Start, Option<Interview>>>,
    logins: RecentLogins,
    admin_key: AdminKey,
}

pub fn run(mut args: Args, unbounded: bool) -> anyhow::Result<()> {
    budget::fit(&mut args)?;
    let open = args.stores.start()?;
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    // In a task, so that accepting runs on the workers and not on one more thread.
    let (database, redis_url) = (open.stores.database_url.clone(), open.stores.redis_url.clone());
    runtime.block_on(runtime.spawn(serve(args, unbounded, database, redis_url)))?
}

async fn serve(args: Args, unbounded: bool, database_url: String, redis_url: String) -> anyhow::Result<()> {
    let practice = args.practice()?;
    let holder = args.holder(&practice.grader);
    let db = Db::open(&database_url, args.db_pool.saturating_sub(2).max(1)).await?;
    let statuses = Statuses::start(db.clone(), Cache::open(&redis_url).await?, holder.node);
    let capacity = (!unbounded).then_some(args.llm.llm_workers + args.llm.llm_queue);
    let results = Db::open(&database_url, 1).await?;
    let jobs = Jobs::start(holder, statuses.clone(), results, Model::new(&args.llm)?, practice, capacity);
    tokio::spawn(leases::keep(jobs.clone(), Db::open(&database_url, 1).await?));
    tokio::spawn(async {
        loop {
            tokio::time::sleep(viva::pool::TIDY_EVERY).await;
            tokio::task::spawn_blocking(viva::pool::release_free_memory);
        }
    });
    let lookups = Batcher::start(READ_QUEUE, {
        let db = db.clone();
        move |batch| look_up(db.clone(), batch)
    });
    let starts = Batcher::lingering(READ_QUEUE, {
        let (db, jobs) = (db.clone(), jobs.clone());
        move |batch| start_each(db.clone(), jobs.clone(), batch)
    });
    let admin_key = AdminKey::new(&args.stores.admin_key()?);
    let app = App { db, statuses, jobs, lookups, starts, logins: RecentLogins::default(), admin_key };

    let listener = viva::http::listen(args.listen).with_context(|| format!("cannot listen on {}", args.listen))?;
    listener.set_nonblocking(true)?;
    let mut terminate = signal(SignalKind::terminate())?;
    println!("listening on http://{}", listener.local_addr()?);
    let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|socket| socket.set_nodelay(true).unwrap_or(()));
    tokio::select! {
        served = axum::serve(listener, routes::router(app).into_make_service()) => Ok(served?),
        _ = terminate.recv() => Ok(()),
        _ = tokio::signal::ctrl_c() => Ok(()),
    }
}

async fn look_up(db: Db, batch: Vec<batch::Item<Uuid, Member>>) {
    let found = db.all(members::find(batch.iter().map(|item| item.input).collect())).await;
    for item in batch {
        let member = found.as_ref().map(|found| found.iter().find(|member| member.id == item.input).cloned());
        item.reply(member.map_err(Clone::clone).and_then(|member| member.ok_or(Error::WrongKey)));
    }
}

async fn start_each(db: Db, jobs: Arc<Jobs>, batch: Vec<batch::Item<Start, Option<Interview>>>) {
    let stored = async {
        let requests = recalling(&db, &jobs, Vec::from_iter(batch.iter().map(|item| &item.input))).await?;
        Ok::<_, Error>((db.all(interviews::start_each(requests.iter(), jobs.holder.quota)).await?, requests))
    };
    let stored = stored.await;
    for (index, item) in batch.into_iter().enumerate() {
        item.reply(stored.as_ref().map_err(Clone::clone).map(|(rows, requests)| {
            Some(requests[index].plan.started(rows.iter().find(|row| row.index == index)?.started_at?))
        }));
    }
}

async fn recalling(db: &Db, jobs: &Jobs, requests: Vec<&Start>) -> Result<Vec<Start>> {
    let recalls = db.all(interviews::recall(requests.iter().copied(), true)).await?;
    Ok(requests
        .iter()
        .zip(recalls)
        .map(|(request, recall)| request.recalling(recall, &jobs.practice.bank.get()))
        .collect())
}
