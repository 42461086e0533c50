//! Nodes that die or freeze.

use std::time::Instant;

use serde_json::json;

use super::rig::*;
use crate::support::{Behaviour, Cluster, reserve_port, wait_until};

#[test]
fn fifty_pending_answers_survive_sigkill_and_a_restart() {
    let cluster = Cluster::start();
    cluster.model.behave(Behaviour::Hold);
    let node = cluster.node(&[]);
    let answers = Answer::submit_many(&node, 50);
    cluster.model.wait_for_calls(50);
    let killed = Instant::now();
    drop(node);
    // What bounds the wait, however slow this machine is.
    assert_eq!(cluster.value("select bool_and(lease_until <= now() + '15s') from jobs"), true);

    cluster.model.behave(Behaviour::Grade);
    let node = cluster.node(&[]);
    assert_charged_once(&cluster, &node, &answers);
    println!("all 50 were complete {:.1?} after the kill", killed.elapsed());
    assert_eq!(cluster.model.calls().len(), 100);
}

#[test]
fn a_node_takes_over_the_answers_of_a_dead_one_and_no_others() {
    let cluster = Cluster::start();
    cluster.model.behave(Behaviour::Hold);
    let (doomed, survivor) = (cluster.node(&[SHORT_LEASE, "--llm-workers=2"]), cluster.node(&[SHORT_LEASE]));
    let mut answers = Answer::submit_many(&doomed, 5);
    answers.push(Answer::submit(&survivor));
    cluster.model.wait_for_calls(3);
    wait_for_renewals(&cluster, LEASE);
    assert_eq!(survivor.metric("viva_takeovers_total"), 0.0);

    drop(doomed);
    cluster.model.wait_for_calls(8);
    cluster.model.behave(Behaviour::Grade);
    assert_charged_once(&cluster, &survivor, &answers);
    assert_eq!((cluster.model.calls().len(), survivor.metric("viva_takeovers_total")), (8, 5.0));
}

#[test]
fn a_thawed_node_is_fenced_and_makes_no_call_for_its_queue() {
    let cluster = Cluster::start();
    cluster.model.behave(Behaviour::Hold);
    let (sleeper, other) = (cluster.node(&[SHORT_LEASE, "--llm-workers=2"]), cluster.node(&[SHORT_LEASE]));
    let answers = Answer::submit_many(&sleeper, 6);
    cluster.model.wait_for_calls(2);
    let frozen = Frozen::new(sleeper.process.id());
    cluster.model.behave(Behaviour::Grade);
    cluster.model.behave(Behaviour::Hold);
    cluster.model.wait_for_calls(8);

    // The answers are still pending when the late verdicts arrive, so only the attempt number stops them.
    // With Postgres frozen, the sleeper reaches its queue before it can learn what it has lost.
    let postgres = Frozen::new(cluster.postgres.pid().unwrap());
    drop(frozen);
    wait_for_metric(&sleeper, "viva_llm_call_seconds_count", 2);
    wait_until("the queue moves", || sleeper.metric(r#"viva_pool_tasks_total{pool="llm"}"#) >= 4.0);
    drop(postgres);
    wait_for_metric(&sleeper, "viva_answers_pending", 0);
    wait_for_metric(&sleeper, r#"viva_batch_queued{batch="finish"}"#, 0);
    wait_for_metric(&sleeper, r#"viva_db_in_use{pool="results"}"#, 0);
    assert_eq!(cluster.value("select count(*) from turns where state = 'pending'"), 6);

    cluster.model.behave(Behaviour::Grade);
    assert_charged_once(&cluster, &sleeper, &answers);
    wait_for_metric(&sleeper, r#"viva_pool_busy{pool="llm"}"#, 0);
    assert_eq!(cluster.model.calls().len(), 8);
    wait_for_metric(&other, r#"viva_answers_total{state="completed"}"#, 6);
}

#[cfg(target_os = "linux")]
#[test]
fn a_node_that_freezes_in_the_middle_of_a_takeover_does_not_keep_the_rows_locked() {
    let port = reserve_port();
    let cluster = Cluster::start_with(Some(port));
    cluster.model.behave(Behaviour::Hold);
    let answer = Answer::submit(&cluster.node(&["--lease=3600s"]));
    let mut serve = cluster.serve(&[]);
    serve.env("DATABASE_URL", format!("postgres://viva@127.0.0.1:{port}/postgres"));
    let (sleeper, mut sql) = (crate::support::Node::start(serve), cluster.sql());
    let is_waiting = |event: &str, kind: &str| {
        let query =
            "select count(*) from pg_stat_activity where query like '%with abandoned%' and pid <> pg_backend_pid()";
        cluster.value(&format!("{query} and wait_event = '{event}' and query like '%kind = ''{kind}%'")) == 1
    };
    // Until then the statement is not prepared, and would stop short of running.
    wait_until("the node has looked for work", || is_waiting("ClientRead", "question"));
    // One job, as large as a few hundred together, so that the result overflows the socket's buffers.
    let hand_over =
        "lock table interviews; update jobs set node = null; update turns set question = repeat('x', 8000000)";
    let lock = loop {
        let mut lock = sql.transaction().unwrap();
        lock.batch_execute(hand_over).unwrap();
        wait_until("the takeover has begun", || is_waiting("relation", ""));
        // The node looks for each kind of job in turn.
        if is_waiting("relation", "answer") {
            break lock;
        }
        drop(lock);
        wait_until("it has gone on", || !is_waiting("relation", ""));
    };
    let _frozen = Frozen::new(sleeper.process.id());
    lock.commit().unwrap();
    wait_until("its result is stuck", || is_waiting("ClientWrite", "answer"));

    sql.batch_execute("set lock_timeout = '60s'; update jobs set node = null; update turns set question = 'Why?'")
        .unwrap();
    cluster.model.behave(Behaviour::Grade);
    assert_charged_once(&cluster, &cluster.node(&[]), &[answer]);
}

#[test]
fn a_node_never_takes_an_answer_that_it_holds() {
    let cluster = Cluster::start();
    cluster.model.behave(Behaviour::Hold);
    let (node, mut sql) = (cluster.node(&[SHORT_LEASE]), cluster.sql());
    let expire_at_once = "
        create function expire() returns trigger language plpgsql as
            $$ begin new.lease_until = new.lease_until - interval '1 hour'; return new; end $$;
        create trigger expire before insert or update on jobs for each row execute function expire()";
    sql.batch_execute(expire_at_once).unwrap();
    let answers = Answer::submit_many(&node, 2);
    cluster.model.wait_for_calls(2);
    // The node loses the second. Taking that back shows that it has passed over the first.
    let steal = "update jobs set attempt = 2 where member::text = $1";
    sql.execute(steal, &[&answers[1].member.id]).unwrap();
    cluster.model.wait_for_calls(3);
    assert_eq!(cluster.value("select array_agg(attempt order by attempt) from jobs"), json!([1, 3]));
    cluster.model.behave(Behaviour::Grade);
    assert_charged_once(&cluster, &node, &answers);
}

#[test]
fn an_offline_node_never_takes_an_answer_meant_for_a_model() {
    let cluster = Cluster::start();
    cluster.model.behave(Behaviour::Hold);
    let (doomed, offline) = (cluster.node(&[SHORT_LEASE]), cluster.offline_node(&[SHORT_LEASE]));
    let answers = Answer::submit_many(&doomed, 2);
    cluster.model.wait_for_calls(2);
    drop(doomed);
    // The second, now fit for any node, shows when the offline node has passed over the first.
    let relax = "update jobs set needs = case when member::text = $1 then 'terms' else needs end, lease_until = now()";
    cluster.sql().execute(relax, &[&answers[1].member.id]).unwrap();
    assert_eq!(answers[1].result(&offline)["state"], "completed");
    assert_eq!(cluster.value("select attempt from jobs"), 1);

    cluster.model.behave(Behaviour::Grade);
    let _with_model = cluster.node(&[SHORT_LEASE]);
    assert_charged_once(&cluster, &offline, &answers);
    assert_eq!(answers[0].result(&offline)["feedback"], format!("On: {TEXT}"));
    assert_eq!(cluster.model.calls().len(), 3);
}

#[test]
fn a_clock_that_was_put_back_delays_neither_a_takeover_nor_a_member() {
    let cluster = Cluster::start();
    cluster.model.behave(Behaviour::Hold);
    let doomed = cluster.node(&[SHORT_LEASE]);
    let (answer, failed) = (Answer::submit(&doomed), Answer::prepare(&doomed));
    drop(doomed);
    let ahead = "update jobs set leased_at = leased_at + '9h', lease_until = lease_until + '9h';
                 update members set failures = array_fill(now() + '9h', array[5]);
                 insert into sign_in_tries values ('someone', 99, now() + '9h')";
    cluster.sql().batch_execute(ahead).unwrap();

    cluster.model.behave(Behaviour::Grade);
    let node = cluster.node(&[SHORT_LEASE]);
    failed.member.at(&node).answer(&failed.interview, 1, TEXT).expect(202);
    node.browser().post("/v1/session", json!({"name": "Someone", "password": "a guess"})).refused(401, "unauthorized");
    assert_charged_once(&cluster, &node, &[answer, failed]);
}
