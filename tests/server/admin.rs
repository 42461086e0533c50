//! The owner's commands, and upgrades.

use serde_json::json;

use crate::support::{Behaviour, Cluster, secret_of, wait_until};

#[test]
fn members_are_added_listed_and_granted_tokens_by_name_or_id() {
    let cluster = Cluster::start();
    let key = cluster.output(&["admin", "add", " 김 Zoë ", "--tokens", "3"]);
    let node = cluster.node(&[]);
    let me = node.with_key(&key).get("/v1/me").expect(200);
    let id = me["id"].as_str().unwrap();
    assert_eq!((&me["name"], &me["tokens"]), (&json!("김 Zoë"), &json!(3)));

    assert_eq!(cluster.output(&["admin", "grant", "김  ZOE\u{308}", "2"]), "김 Zoë has 5 tokens");
    for _ in 0..2 {
        assert_eq!(cluster.output(&["admin", "grant", id, "4", "--reference", "May"]), "김 Zoë has 9 tokens");
    }
    let listed = cluster.output(&["admin", "members"]);
    assert_eq!(listed.lines().nth(1).unwrap().split_whitespace().collect::<Vec<_>>(), [id, "9", "김", "Zoë"]);
    assert_eq!(node.with_key(&cluster.output(&["admin", "access-token", id])).get("/v1/me").json["id"], id);
    node.with_key(&cluster.output(&["admin", "key"])).get("/v1/admin/members").expect(200);

    // As an earlier version stored it.
    cluster.sql().batch_execute("update members set folded_name = null").unwrap();
    assert!(cluster.failure(&["admin", "grant", "Zoë", "1"]).contains("no member is named"));
    cluster.output(&["admin", "add", "김 zoë"]);
    assert!(cluster.failure(&["admin", "grant", "김 Zoë", "1"]).contains("several members"));
    assert!(cluster.failure(&["admin", "grant", "nobody", "1"]).contains("no member is named"));
    assert!(cluster.failure(&["admin", "grant", id, "0"]).contains("from 1"));
    cluster.assert_audit_is_clean();
}

#[test]
fn resetting_a_password_ends_every_way_in_and_keeps_the_members_work() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.browser().join(&node.invitation(json!({})), "Member", "old password");
    let (interview, key) = (member.start(1), node.with_key(&cluster.output(&["admin", "access-token", "member"])));
    let old_link = secret_of(&cluster.output(&["admin", "sign-in", "member"]));

    let link = secret_of(&cluster.output(&["admin", "reset-password", "member"]));

    for old in [json!({"name": "Member", "password": "old password"}), json!({"link": old_link})] {
        node.browser().post("/v1/session", old).refused(401, "unauthorized");
    }
    key.get("/v1/me").refused(401, "unauthorized");
    wait_until("the session has ended", || member.get("/v1/me").status == 401);
    node.browser()
        .sign_in(json!({"link": link}))
        .put("/v1/me/password", json!({"password": "new password"}))
        .expect(204);
    node.browser().sign_in(json!({"name": "Member", "password": "new password"})).get(&interview).expect(200);
}

#[test]
fn the_audit_finds_each_kind_of_tampering() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let (member, other) = (node.member(5), node.member(5));
    member.turn(&member.start(2), 1, "text");
    drop(node);
    let mut sql = cluster.sql();
    let copy = "create table good_ledger as table ledger; create table good_turns as table turns;
                drop index one_charge_a_job";
    sql.batch_execute(copy).unwrap();
    let balance = "update members m set tokens = (select sum(delta) from ledger where member = m.id)";
    let restore = "truncate ledger, turns; insert into turns table good_turns;
                   insert into ledger overriding system value table good_ledger";
    let (charge, other) = ("where reason = 'answer'", &other.id);
    let copy_charge =
        "insert into ledger (member, delta, reason, interview, n) select member, delta, reason, interview";
    for (tampering, fault) in [
        ("update members set tokens = tokens + 1".into(), "but a ledger that sums to"),
        ("update turns set interview = gen_random_uuid() where n = 2".into(), "has no interview"),
        ("update ledger set member = gen_random_uuid() where reason = 'grant'".into(), "does not exist"),
        ("delete from ledger where reason = 'grant'".into(), "but a ledger that sums to"),
        (format!("delete from ledger {charge}; {balance}"), "is completed but was not charged"),
        (format!("update ledger set delta = -2 {charge}; {balance}"), "was charged 2 tokens"),
        (format!("update ledger set delta = 0 {charge}; {balance}"), "was charged 0 tokens"),
        (format!("{copy_charge}, n from ledger {charge}; {balance}"), "was charged 2 tokens"),
        (format!("{copy_charge}, 2 from ledger {charge}; {balance}"), "was charged but is not completed"),
        (format!("update ledger set member = '{other}' {charge}; {balance}"), "was charged to another member"),
        (format!("update ledger set reason = 'grant' {charge}"), "which is not a job"),
        (
            format!("delete from ledger {charge}; update turns set state = 'failed'; {balance}"),
            "has a grade but is not",
        ),
        ("update turns set state = 'pending' where n = 2".into(), "is pending but has no job"),
        ("update turns set rank = null".into(), "is completed but has no grade"),
        (
            format!("update turns set member = '{other}'; update ledger set member = '{other}' {charge}; {balance}"),
            "is not by the interview's member",
        ),
    ] {
        sql.batch_execute(&tampering).unwrap();
        let report = cluster.failure(&["audit"]);
        assert!(report.contains(fault), "{tampering}: {report}");
        sql.batch_execute(&format!("{restore}; {balance}")).unwrap();
    }
    assert_eq!(cluster.output(&["audit"]), "2 members, 1 charges, 0 answers pending: 0 faults");
}

#[test]
fn the_audit_does_not_pass_a_database_that_viva_has_never_used() {
    let cluster = Cluster::start();
    assert!(cluster.failure(&["audit"]).contains("has no data: check DATABASE_URL"));
    assert_eq!(cluster.value("select to_regclass('members')"), json!(null));
}

#[test]
fn check_says_what_will_grade_and_names_what_is_wrong() {
    let cluster = Cluster::start();
    let passed = cluster.output(&["check"]);
    assert!(
        passed.lines().all(|line| line.starts_with("ok "))
            && passed.contains("word matching, which cannot tell right from wrong"),
        "{passed}"
    );

    let with_model = ["check", "--llm", "openai", "--llm-model", "test", "--llm-url", &cluster.model.url];
    for (behaviour, cause) in [
        (Behaviour::Grade, "good answers B, B, B, B and false ones B, B, B, B"),
        (Behaviour::Fail(401), "provider's complaint"),
        (Behaviour::Say(json!({"rank": "S"}).to_string()), "`rank`"),
    ] {
        cluster.model.behave(behaviour);
        let report = cluster.failure(&with_model);
        assert!(report.contains(cause) && report.contains("--llm-workers"), "{report}");
    }
    for (variable, scheme, failed) in
        [("REDIS_URL", "unix://", "FAILED Redis"), ("DATABASE_URL", "host=", "FAILED stores")]
    {
        let nowhere = format!("{scheme}{}/nothing", cluster.dir.path().display());
        let output = cluster.command(&["check"]).env(variable, nowhere).output().unwrap();
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stdout).contains(failed), "{output:?}");
    }
}

#[test]
fn check_fails_wherever_serve_would_and_leaves_nothing_behind() {
    let cluster = Cluster::start();
    cluster.output(&["check"]);
    let before = cluster.dump();
    let limited = "create role limited login connection limit 5; grant select, update, delete on all tables in schema public to limited";
    cluster.sql().batch_execute(limited).unwrap();
    let mut redis = redis::Client::open(cluster.redis.url()).unwrap().get_connection().unwrap();
    redis::cmd("ACL")
        .arg(&["SETUSER", "reader", "on", ">p", "~*", "&*", "+@all", "-@scripting"])
        .exec(&mut redis)
        .unwrap();
    let as_limited = cluster.postgres.url().replace("user=viva", "user=limited");
    for (variable, value, flag, cause) in [
        ("VIVA_ADMIN_KEY", "", "--db-pool=3", "set VIVA_ADMIN_KEY"),
        ("VIVA_HTTP_WORKERS", "5000000", "--db-pool=3", "--http-workers"),
        ("DATABASE_URL", &as_limited, "--db-pool=10", "too many connections"),
        ("DATABASE_URL", &as_limited, "--db-pool=3", "permission denied"),
        ("REDIS_URL", &format!("{}?user=reader&pass=p", cluster.redis.url()), "--db-pool=3", "NOPERM"),
    ] {
        let output = cluster.command(&["check", flag]).env(variable, value).output().unwrap();
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stdout).contains(cause), "{output:?}");
    }
    assert_eq!(cluster.dump(), before);
    assert_eq!(cluster.value("select count(*) from members"), 0);
}
