use serde_json::{Value, json};

use super::overview;
use crate::support::{Behaviour, Cluster, column, secret_of};

#[test]
fn the_owners_session_leads_and_neither_their_key_nor_another_members_session_does() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let owner = node.browser().sign_in(json!({"link": secret_of(&cluster.output(&["admin", "sign-in"]))}));
    let link =
        secret_of(owner.post("/v1/admin/invitations", json!({"people": 2})).expect(201)["url"].as_str().unwrap());
    let member = node.browser().join(&link, "Member", "a good password");
    let key = cluster.output(&["admin", "access-token"]);
    for client in [&member.client, &node.with_key(&key), &node.browser().with("Cookie", &format!("viva_session={key}"))]
    {
        client.get("/v1/admin/group").refused(401, "unauthorized");
    }
    owner
        .with("Origin", "http://elsewhere.test")
        .delete(&format!("/v1/admin/members/{}", member.id))
        .refused(403, "forbidden");
    assert_eq!(
        node.with_key(&key).put("/v1/me/password", json!({"password": "a good password"})).expect(403)["reason"],
        "owners_password_needs_session"
    );
    owner.put("/v1/me/password", json!({"password": "a good password"})).expect(204);
    assert_eq!(owner.delete("/v1/me/account").expect(409)["reason"], "owner_stays");

    node.invitation(json!({"days": 9}));
    let open = owner.get("/v1/admin/invitations").expect(200)["invitations"].clone();
    let id = open[0]["id"].as_str().unwrap();
    assert!(column(&open, "people") == json!([1, 1]) && cluster.output(&["admin", "invites"]).contains(id));
    owner.delete(&format!("/v1/admin/invitations/{id}")).expect(204);
    node.browser().post("/v1/links/check", json!({"link": link})).refused(404, "not_found");
    assert_eq!(cluster.output(&["admin", "cancel-invites"]), "invitations closed: 1");
}

#[test]
fn removing_a_member_erases_their_texts_frees_their_name_and_keeps_their_charges() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.browser().join(&node.invitation(json!({})), "PRIVATE", "a good password");
    let interview = member.start_with(json!({"resume": "PRIVATE", "questions": 3}));
    member.turn(&interview, 1, "PRIVATE");
    (0..101).for_each(|_| drop(member.start_with(json!({"custom_topic": "PRIVATE", "questions": 1}))));
    cluster.model.behave(Behaviour::Hold);
    member.answer(&interview, 2, "PRIVATE").expect(202);
    assert!(cluster.failure(&["admin", "remove", "private"]).contains("--yes"));

    cluster.output(&["admin", "remove", "private", "--yes"]);

    // The node may still know the session.
    member.post("/v1/interviews", json!({"custom_topic": "PRIVATE", "questions": 1})).refused(401, "unauthorized");
    cluster.model.behave(Behaviour::Grade);
    assert!(!cluster.dump().to_uppercase().contains("PRIVATE"));
    assert_eq!(cluster.output(&["audit"]), "1 members, 1 charges, 0 answers pending: 0 faults");
    assert_eq!(overview(&node)["members"], json!([]));
    node.admin().delete(&format!("/v1/admin/members/{}", member.id)).refused(404, "not_found");
    node.browser().join(&node.invitation(json!({})), "PRIVATE", "a good password");
}

#[test]
fn an_export_imports_once_reads_the_same_and_earns_nothing() {
    let cluster = Cluster::start();
    let node = cluster.node(&["--member-quota", "1"]);
    let (member, moved) = (node.member(3), node.member(1));
    let interview = member.start(2);
    member.turn(&interview, 1, "First");
    member.put(&format!("{interview}/remarks/1"), json!({"turn": 1, "text": "Why?"})).expect(202);
    member.outcome(&format!("{interview}/remarks/1"));
    member.turn(&interview, 2, "Second");
    member.start(1);
    let exam = member.start_with(json!({"topic": "databases", "questions": 1, "exam": true}));
    let mut export = member.get("/v1/me/export").json;
    member.delete(&exam).expect(204);
    let import = |body: &Value| moved.post("/v1/me/import", body.clone());
    assert_eq!(import(&export).expect(200), json!({"imported": 2, "present": 0, "held": 1}));
    export["interviews"].as_array_mut().unwrap().remove(0);
    assert_eq!(import(&export["interviews"][1]).expect(200), json!({"imported": 0, "present": 1, "held": 0}));
    assert_eq!(member.post("/v1/me/import", export.clone()).expect(200)["imported"], 0);

    let mut copy = moved.get("/v1/interviews").json["interviews"][1].clone();
    let path = format!("/v1/interviews/{}", copy["id"].as_str().unwrap());
    assert_eq!(copy["imported"], true);
    (copy["id"], copy["imported"]) = (export["interviews"][1]["id"].clone(), false.into());
    assert_eq!(copy, export["interviews"][1]);
    assert_eq!(moved.act(&path, "turns/1/retake").expect(409)["reason"], "imported");
    assert_eq!((moved.tokens(), &moved.get("/v1/me/group").json["streak"]), (1, &json!(0)));
    assert_eq!(cluster.output(&["audit"]), "2 members, 3 charges, 0 answers pending: 0 faults");

    let edited = |index: u128, pointer: &str, value: Value| {
        let mut edited = export["interviews"][1].clone();
        edited["id"] = json!(uuid::Uuid::from_u128(index));
        *edited.pointer_mut(pointer).unwrap() = value;
        edited
    };
    let before = cluster.value("select count(*) from turns");
    for (pointer, value) in
        [("/turns/1/retake_of", json!(2)), ("/turns/0/n", json!(7)), ("/summary", json!("a\0")), ("/turns", json!([]))]
    {
        let interviews = [edited(1, "/score", json!(1)), edited(2, pointer, value)];
        assert_eq!(import(&json!({"interviews": interviews})).expect(400)["reason"], "not_an_export");
    }
    let large = Vec::from_iter((1..40).map(|index| edited(index, "/resume", json!("a".repeat(30_000)))));
    import(&json!({"interviews": large})).refused(409, "storage_full");
    assert_eq!(cluster.value("select count(*) from turns"), before);

    let first_release: Value = serde_json::from_str(include_str!("../data/0.1.0.json")).unwrap();
    assert_eq!(import(&first_release["replies"]["/v1/me/export"]).expect(200)["imported"], 5);
    moved.delete("/v1/me/account").expect(204);
    assert_eq!(cluster.value(&format!("select stored from members where id = '{}'", moved.id)), 0);
    cluster.assert_audit_is_clean();
}
