//! Changes to one member that meet at the member's row. Redis is stopped, so only Postgres keeps them apart.

use serde_json::json;

use super::rig::*;
use crate::support::{Behaviour, Cluster, Member, Node};

#[test]
fn two_submits_that_both_saw_the_last_token_spend_it_once() {
    let (cluster, nodes) = two_nodes_without_redis();
    let member = nodes[0].member(1);
    let interviews = [member.start(1), member.start(1)];
    let submit = |index: usize| settled(|| member.at(&nodes[index]).answer(&interviews[index], 1, TEXT)).status;
    let statuses = behind_the_row(&cluster, 2, &[&|| submit(0), &|| submit(1)], || ());
    assert!(matches!(statuses[..], [202, 402 | 409] | [402 | 409, 202]), "{statuses:?}");
    member.result(&interviews[usize::from(statuses[1] == 202)], 1);
    assert_eq!((member.tokens(), cluster.model.calls().len()), (0, 1));
    cluster.assert_audit_is_clean();
}

#[test]
fn a_grant_and_a_charge_both_count() {
    let (cluster, nodes) = two_nodes_without_redis();
    cluster.model.behave(Behaviour::Hold);
    let answer = Answer::submit(&nodes[0]);
    let grant = |node| grant(node, &answer.member);
    let statuses = behind_the_row(&cluster, 3, &[&|| grant(&nodes[0]), &|| grant(&nodes[1])], || {
        cluster.model.behave(Behaviour::Grade)
    });
    assert_eq!((statuses, &answer.result(&nodes[1])["state"]), (vec![200, 200], &json!("completed")));
    assert_eq!(answer.member.tokens(), 3 + 10 - 1);
    cluster.assert_audit_is_clean();
}

#[test]
fn a_verdict_or_a_submit_behind_a_delete_changes_nothing() {
    let (cluster, nodes) = two_nodes_without_redis();
    cluster.model.behave(Behaviour::Hold);
    let delete = |answer: &Answer| settled(|| answer.member.at(&nodes[1]).delete(&answer.interview));

    let pending = Answer::submit(&nodes[0]);
    let verdict = || cluster.model.behave(Behaviour::Grade);
    assert_eq!(behind_the_row(&cluster, 2, &[&|| delete(&pending).status], verdict), [204]);
    wait_for_metric(&nodes[0], "viva_answers_pending", 0);

    let open = Answer::prepare(&nodes[0]);
    let submit = || settled(|| open.member.answer(&open.interview, 1, TEXT)).status;
    assert_eq!(behind_the_row(&cluster, 2, &[&|| delete(&open).status, &submit], || ()), [204, 404]);
    assert_eq!(cluster.value("select count(*) from turns where coalesce(answer, feedback, question) is not null"), 0);
    assert_eq!([&pending.member, &open.member].map(Member::tokens), [3, 3]);
    cluster.assert_audit_is_clean();
}

#[test]
fn a_late_verdict_of_a_failed_try_is_not_taken_for_the_next() {
    let (cluster, nodes) = two_nodes_without_redis();
    cluster.model.behave(Behaviour::Hold);
    let answer = Answer::submit(&nodes[0]);
    cluster.model.wait_for_calls(1);
    let frozen = Frozen::new(nodes[0].process.id());
    cluster.model.behave(Behaviour::Grade);
    cluster.model.behave(Behaviour::Hold);
    cluster.sql().batch_execute("update turns set state = 'failed', node = null").unwrap();
    answer.member.at(&nodes[1]).answer(&answer.interview, 1, "Second thoughts").expect(202);

    drop(frozen);
    wait_for_metric(&nodes[0], r#"viva_db_checkouts_total{pool="results"}"#, 1);
    wait_for_metric(&nodes[0], r#"viva_db_in_use{pool="results"}"#, 0);
    cluster.model.behave(Behaviour::Grade);
    assert_eq!(answer.result(&nodes[1])["feedback"], "On: Second thoughts");
    assert_charged_once(&cluster, &nodes[1], &[answer]);
}

fn two_nodes_without_redis() -> (Cluster, [Node; 2]) {
    let mut cluster = Cluster::start();
    cluster.redis.stop().unwrap();
    let nodes = [cluster.node(&[]), cluster.node(&[])];
    (cluster, nodes)
}

fn grant(node: &Node, member: &Member) -> u16 {
    let path = format!("/v1/admin/members/{}/grants", member.id);
    settled(|| node.admin().post(&path, json!({"tokens": 10, "reference": "once"}))).status
}

/// Queues `requests` in order, and then `last`, behind a lock on every member. Lets go once `waiting` statements wait.
fn behind_the_row(
    cluster: &Cluster,
    waiting: u64,
    requests: &[&(dyn Fn() -> u16 + Sync)],
    last: impl Fn(),
) -> Vec<u16> {
    let mut sql = cluster.sql();
    std::thread::scope(|scope| {
        let mut lock = sql.transaction().unwrap();
        lock.batch_execute("select from members for no key update").unwrap();
        let mut replies = Vec::new();
        for request in requests {
            replies.push(scope.spawn(request));
            wait_for_blocked_statements(cluster, replies.len() as u64);
        }
        last();
        wait_for_blocked_statements(cluster, waiting);
        drop(lock);
        replies.into_iter().map(|reply| reply.join().unwrap()).collect()
    })
}
