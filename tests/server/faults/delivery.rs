//! Long polls and event streams, across nodes.

use viva::local::{Options, Redis};

use super::rig::*;
use crate::support::{Behaviour, Cluster, Node};

const WAITERS: usize = 10;

#[test]
fn redis_alone_wakes_the_waits_on_another_node_and_they_hold_no_worker() {
    let cluster = Cluster::start();
    let (grading, mut sql) = (cluster.node(&[]), cluster.sql());
    sql.batch_execute("create role watcher superuser").unwrap();
    for front in FRONTS {
        sql.batch_execute("alter role watcher login").unwrap();
        let mut serve = cluster.serve(&[front, "--http-workers=1", "--queue-timeout=60s"]);
        serve.env("DATABASE_URL", cluster.postgres.url().replace("user=viva", "user=watcher"));
        let watching = Node::start(serve);
        // Without Postgres, the node has no other way to learn of the result.
        wait_across(&cluster, &grading, &watching, || {
            sql.batch_execute("alter role watcher nologin").unwrap();
            cluster.value("select count(pg_terminate_backend(pid)) from pg_stat_activity where usename = 'watcher'");
            wait_for_log(&watching, "not permitted to log in");
            super::redis::wait_for_subscribers(&cluster, 2);
        });
    }
}

#[test]
fn a_lost_message_only_delays_a_result() {
    let (cluster, dir) = (Cluster::start(), tempfile::tempdir().unwrap());
    // Both nodes have a sound Redis, but no message reaches the other.
    let (other_redis, mut serve) = (Redis::start(dir.path(), Options::default()).unwrap(), cluster.serve(&[]));
    serve.env("REDIS_URL", other_redis.url());
    wait_across(&cluster, &cluster.node(&[]), &Node::start(serve), || ());
}

#[test]
fn a_wait_that_runs_out_gives_the_pending_status() {
    let cluster = Cluster::start();
    cluster.model.behave(Behaviour::Hold);
    let nodes = [cluster.node(&[]), cluster.node(&[])];
    let answer = Answer::submit(&nodes[0]);
    for node in &nodes {
        assert_eq!(answer.member.at(node).get(&format!("{}?wait=1", answer.path())).expect(200)["state"], "pending");
        wait_for_metric(node, "viva_watchers", 0);
    }
}

/// `once_parked` runs before the verdict comes.
fn wait_across(cluster: &Cluster, grading: &Node, watching: &Node, once_parked: impl FnOnce()) {
    cluster.model.behave(Behaviour::Hold);
    let answer = Answer::submit(grading);
    let member = answer.member.at(watching);
    let mut streams: Vec<_> = (0..WAITERS).map(|_| member.events(&answer.interview)).collect();
    streams.iter_mut().for_each(|events| assert_eq!(events.next().unwrap()["state"], "pending"));
    std::thread::scope(|scope| {
        let poll = || member.get(&format!("{}?wait=55", answer.path()));
        let polls: Vec<_> = (0..WAITERS).map(|_| scope.spawn(poll)).collect();
        wait_for_metric(watching, "viva_watchers", 2 * WAITERS);
        // Reads are served in order, so each poll has had its own by now.
        assert_eq!(member.get(&answer.path()).expect(200)["state"], "pending");
        once_parked();
        cluster.model.behave(Behaviour::Grade);
        polls.into_iter().for_each(|poll| assert_eq!(poll.join().unwrap().expect(200)["state"], "completed"));
    });
    streams.iter_mut().for_each(|events| assert_eq!(events.next().unwrap()["state"], "completed"));
}
