//! Does what `viva serve` does with its settings and its stores, and leaves nothing behind.

use std::io::ErrorKind;

use anyhow::{Context, anyhow, ensure};
use uuid::Uuid;

use super::{budget, serve};
use crate::bank::Bank;
use crate::cache::Cache;
use crate::graders::{Grader, terms};
use crate::interview::NewInterview;
use crate::practice::{KINDS, answer};
use crate::store::jobs::{self, NewJob, Outcome};
use crate::store::target::FOR_REQUESTS;
use crate::store::{Connection, Target, accounts, interviews, members, statuses};
use crate::{http, secret};

pub fn settings(args: &mut serve::Args) -> anyhow::Result<String> {
    budget::fit(args)?;
    args.stores.admin_key()?;
    match http::listen(args.listen) {
        Ok(_) => Ok(format!("the pools fit, and {} is free", args.listen)),
        // As it is whenever the server that is being checked is running.
        Err(error) if error.kind() == ErrorKind::AddrInUse => Ok(format!(
            "the pools fit. {} is in use: a new server must wait for it, or get another --listen",
            args.listen
        )),
        Err(error) => Err(error).with_context(|| format!("cannot listen on {}", args.listen)),
    }
}

pub fn redis(url: &str) -> anyhow::Result<String> {
    let cache = Cache::new(url, &KINDS)?;
    cache.check().map(|()| cache.to_string())
}

/// Opens as many connections as a node does, and takes one answer from its member's making to its charge.
pub fn postgres(args: &serve::Args, target: &Target) -> anyhow::Result<String> {
    let open = |count| {
        target.connect(FOR_REQUESTS).with_context(|| format!("connection {count} of --db-pool {}", args.db_pool))
    };
    let mut connections = (1..=args.db_pool).map(open).collect::<anyhow::Result<Vec<_>>>()?;
    // Loaded first, since Postgres ends a transaction that stands idle.
    let (bank, mut outcome) = (Bank::load(&[])?, Ok(()));
    // An error is what makes it roll back.
    let ended = connections[0].transaction(Some, |connection| {
        outcome = take_an_answer(args, &bank, connection);
        Err::<(), _>(None)
    });
    ended
        .err()
        .flatten()
        .map_or(outcome, |fault| Err(anyhow!(fault)))
        .with_context(|| format!("cannot work in {target}"))?;
    Ok(target.to_string())
}

fn take_an_answer(args: &serve::Args, bank: &Bank, connection: &mut Connection) -> anyhow::Result<()> {
    let holder = args.holder(&Grader::Terms);
    let (member, token) = (crate::accounts::new_member("Rehearsal", 1)?, secret::digest(&secret::generate()));
    let topic = bank.topics().next().map(|(id, _)| id.clone());
    let plan =
        NewInterview { topic, questions: Some(2), ..NewInterview::default() }.plan(Uuid::new_v4(), bank, false)?;
    let request =
        NewJob { key: answer::key(member.id, plan.id, 1), input: "An answer.".into(), streams: false, request: None };

    connection.value(members::create(&member))?;
    connection.run(&accounts::add_token(member.id, token, None))?;
    connection.run(&accounts::remove_expired())?;
    connection.value(interviews::start(
        &interviews::Start { member: member.id, plan: plan.into(), once: None },
        holder.quota,
    ))?;
    let ruling = connection.value(jobs::admit(&answer::KIND, [(&request, true)].into_iter(), holder))?;
    let job = ruling.job.context("a new member's answer was not taken")?.of(&answer::KIND);
    connection.run(&jobs::renew(&[(job.lease, None)], Some(holder)))?;
    let case = answer::case(&job.task);
    let ending = answer::ending(&case, terms::grade(&case, bank));
    connection.value(jobs::commit(&answer::KIND, &[Outcome { job, ending }]))?;
    let status = connection.value(statuses::find(&KINDS, &[request.key.into()]))?;
    ensure!(status.state.as_deref() == Some("completed"), "an answer was not stored");
    Ok(())
}
