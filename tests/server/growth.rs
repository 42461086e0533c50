//! Plans are kept, so one made on tiny tables must not read through them once they have grown.

use serde_json::{Value, json};
use viva::practice::KINDS;
use viva::store::jobs;
use viva::store::target::FOR_REQUESTS;

use crate::support::{Behaviour, Cluster, Member, Node, column, wait_until};

const SEEDED_MEMBERS: u32 = 3000;

#[test]
fn no_statement_reads_more_as_the_tables_grow() {
    for analysed_while_tiny in [false, true] {
        let cluster = Cluster::start();
        cluster.sql().batch_execute("alter system set autovacuum = off").unwrap();
        cluster.sql().batch_execute("select pg_reload_conf()").unwrap();
        // One connection makes every plan, and a short lease has it renewed during a call.
        let node = cluster.node(&["--db-pool", "1", "--lease", "2s"]);
        let veteran = node.member(10);
        use_everything(&cluster, &node, &veteran);
        // With a row or two, any plan is as good as another. Autovacuum's next analysis replaces those.
        if analysed_while_tiny {
            seed(&cluster, &veteran, 30);
            cluster.sql().batch_execute("vacuum analyze").unwrap();
            use_everything(&cluster, &node, &veteran);
        }
        seed(&cluster, &veteran, SEEDED_MEMBERS);
        let (most, reads) = reads_of(&cluster, node, |node| use_everything(&cluster, node, &veteran));
        assert!((1..SEEDED_MEMBERS.into()).contains(&most), "analysed while tiny: {analysed_while_tiny}, {reads}");
    }
}

#[test]
fn a_veteran_among_many_newcomers_is_found_by_name_and_sees_their_assignments_by_index() {
    let cluster = Cluster::start();
    let token = cluster.output(&["admin", "add", "Veteran"]);
    let rows = format!(
        "insert into assignments select gen_random_uuid(), 'databases', 'Databases', 1, '2999-01-01' from generate_series(1, 2);
        insert into members (id, name, folded_name, tokens)
        select gen_random_uuid(), 'Guest', 'guest', 0 from generate_series(1, {SEEDED_MEMBERS});
        insert into interviews (id, member, topic, topic_name, questions, language, assignment)
        select gen_random_uuid(), id, 'databases', 'Databases', 1, 'en', (select id from assignments limit 1)
        from members where name <> 'Veteran' union all
        select gen_random_uuid(), id, 'databases', 'Databases', 1, 'en', null
        from members, generate_series(1, 300) where name = 'Veteran';
        analyze"
    );
    cluster.sql().batch_execute(&rows).unwrap();
    let (most, reads) = reads_of(&cluster, cluster.node(&[]), |node| {
        assert_eq!(
            column(&node.with_key(&token).get("/v1/me/group").json["assignments"], "finished"),
            json!([false, false])
        );
        cluster.output(&["admin", "grant", "veteran", "1"]);
    });
    assert!((1..300).contains(&most), "{reads}");
}

#[test]
fn jobs_are_found_by_key_although_their_table_was_analysed_while_empty() {
    let cluster = Cluster::start();
    let member = cluster.node(&[]).member(1);
    let mut sql = cluster.sql();
    let job = "insert into jobs (member, kind, subject, n, version, needs, leased_at, lease_until)
               select id, 'answer', id, 1, 1, 'model', now(), now() from members";
    sql.batch_execute(&format!("{job} where id = '{}'; delete from jobs", member.id)).unwrap();
    sql.batch_execute("vacuum (analyze, truncate false) jobs").unwrap();
    for (name, value) in FOR_REQUESTS {
        sql.batch_execute(&format!("set {name} = '{value}'")).unwrap();
    }
    let commits = KINDS.all.iter().map(|&kind| (jobs::commit(kind, &[]).sql, "'[]'"));
    for (statement, values) in commits.chain([(jobs::renew(&[], None).sql, "'[]', null, 0")]) {
        sql.batch_execute(&format!("deallocate all; prepare planned as {statement}")).unwrap();
        let plan: Vec<String> = sql
            .query(&format!("explain execute planned({values})"), &[])
            .unwrap()
            .iter()
            .map(|row| row.get(0))
            .collect();
        let mut scans =
            plan.windows(2).filter(|lines| lines[0].contains("Scan") && lines[0].contains(" on jobs")).peekable();
        assert!(scans.peek().is_some() && scans.all(|lines| lines[1].contains("Index Cond")), "{}", plan.join("\n"));
    }
}

/// The rows that `work` read from each table and index, with the largest count first.
fn reads_of(cluster: &Cluster, node: Node, work: impl FnOnce(&Node)) -> (u64, Value) {
    // A backend reports its counts at the latest as it ends.
    let others = "from pg_stat_activity where backend_type = 'client backend' and pid <> pg_backend_pid()";
    let count = |condition| cluster.value(&format!("select count(*) {others} and {condition}"));
    wait_until("the seeding backend is gone", || count("application_name <> 'viva'") == 0);
    cluster.sql().batch_execute("select pg_stat_reset()").unwrap();
    work(&node);
    drop(node);
    wait_until("the node's backend is gone", || count("true") == 0);
    let reads = cluster.value(
        "select json_object_agg(name, reads) from (
            select indexrelname as name, idx_tup_read as reads from pg_stat_user_indexes
            union all select relname, seq_tup_read from pg_stat_user_tables
        ) counts",
    );
    (reads.as_object().unwrap().values().map(|count| count.as_u64().unwrap()).max().unwrap(), reads)
}

fn use_everything(cluster: &Cluster, node: &Node, member: &Member) {
    let interview = member.start(3);
    cluster.model.behave(Behaviour::Hold);
    member.answer(&interview, 1, "An index.").expect(202);
    member.answer(&interview, 1, "An index.").expect(202);
    let lease = || cluster.value("select max(lease_until) from jobs");
    let first = lease();
    wait_until("the lease is renewed", || lease() != first);
    cluster.model.behave(Behaviour::Grade);
    assert_eq!(member.result(&interview, 1)["state"], "completed");
    member.events(&interview).next().unwrap();
    for action in ["turns/2/skip", "turns/1/retake", "end"] {
        member.act(&interview, action).expect(200);
    }
    for path in ["/v1/me", "/v1/me/ledger", "/v1/interviews", &interview] {
        member.get(path).expect(200);
    }
    // These do read all of a member's own interviews.
    let newcomer = node.member(0);
    for path in ["/v1/me/progress", "/v1/me/export"] {
        newcomer.get(path).expect(200);
    }
    let grant = json!({"tokens": 1, "reference": "once"});
    node.admin().post(&format!("/v1/admin/members/{}/grants", member.id), grant).expect(200);
    member.send("DELETE", &interview, b"").unwrap().expect(204);
}

/// Adds members, and as many interviews of `veteran`'s.
fn seed(cluster: &Cluster, veteran: &Member, members: u32) {
    let rows = format!(
        "with m as (insert into members (id, name, tokens)
                select gen_random_uuid(), 'Seeded', 0 from generate_series(1, {members}) returning id),
            keys as (insert into access_tokens (hash, member) select uuid_send(id), id from m),
            l as (insert into ledger (member, delta, reason) select id, 0, 'grant' from m),
            i as (insert into interviews (id, member, topic, topic_name, questions, language)
                select id, '{0}', 'databases', 'Databases', 1, 'en' from m)
        insert into turns (interview, member, n, number, question) select id, '{0}', 1, 1, 'Why?' from m",
        veteran.id
    );
    cluster.sql().batch_execute(&rows).unwrap();
}
