//! Remarks, and questions that the model writes.

use serde_json::{Value, json};

use crate::support::{Behaviour, Cluster, Member, Model, column};

fn remark(member: &Member, interview: &str, n: u32, turn: u32, text: &str) -> Value {
    let path = format!("{interview}/remarks/{n}");
    member.put(&path, json!({"turn": turn, "text": text})).expect(202);
    member.outcome(&path)
}

fn write(member: &Member, interview: &str, n: u32) -> Value {
    let path = format!("{interview}/questions/{n}");
    member.send("PUT", &path, b"").unwrap().expect(202);
    member.outcome(&path)
}

#[test]
fn a_remark_costs_one_token_uses_no_question_and_informs_the_grade() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(3);
    let interview = member.start_with(json!({"kind": "design", "questions": 4}));

    assert_eq!(remark(&member, &interview, 1, 1, "How many users?")["reply"], "About: How many users?");
    let again = |text| member.put(&format!("{interview}/remarks/1"), json!({"turn": 1, "text": text}));
    assert_eq!(again("How many users?").expect(200)["state"], "completed");
    assert_eq!(again("Other").expect(409)["reason"], "remark_taken");
    let open = member.get(&interview).expect(200);
    assert_eq!((&open["current"], &open["turns"][0]["state"], member.tokens()), (&json!(1), &Value::Null, 2));
    member.turn(&interview, 1, "A million, as you said.");
    remark(&member, &interview, 2, 1, "Why not A?");

    let [before, graded, after] = &cluster.model.calls().iter().map(Model::record).collect::<Vec<_>>()[..] else {
        panic!()
    };
    assert!(before["requirements"].is_array() && before["grade"].is_null());
    assert_eq!(graded["conversation"], json!([{"remark": "How many users?", "reply": "About: How many users?"}]));
    assert_eq!((&after["grade"]["rank"], &after["answer"]), (&json!("B"), &json!("A million, as you said.")));
    let ledger = member.get("/v1/me/ledger").expect(200);
    assert_eq!(column(&ledger["entries"], "reason"), json!(["remark", "answer", "remark", "grant"]));
    member.put(&format!("{interview}/remarks/3"), json!({"turn": 1, "text": "More?"})).refused(402, "no_tokens");
    assert!(member.get(&format!("{interview}/export?format=markdown")).text.contains("About: Why not A?"));

    member.delete(&interview).expect(204);
    assert!(!cluster.dump().contains("users") && cluster.value("select stored from members") == 0);
    cluster.assert_audit_is_clean();
}

#[test]
fn an_aside_takes_the_pending_place_survives_its_node_and_counts_towards_the_failures() {
    let cluster = Cluster::start();
    let node = cluster.node(&["--lease=1s"]);
    let member = node.member(5);
    let interview = member.start_with(json!({"custom_topic": "Kafka", "questions": 3}));
    cluster.model.behave(Behaviour::Hold);
    member.put(&format!("{interview}/remarks/1"), json!({"turn": 1, "text": "1 2\n'three'"})).expect(202);
    member.answer(&interview, 1, "text").refused(409, "answer_in_progress");
    member.act(&interview, "turns/1/skip").refused(409, "answer_in_progress");
    cluster.model.wait_for_calls(1);
    drop(node);
    cluster.model.behave(Behaviour::Grade);
    let node = cluster.node(&["--lease=1s"]);
    let member = member.at(&node);
    assert_eq!(member.outcome(&format!("{interview}/remarks/1"))["reply"], "About: 1 2\n'three'");

    cluster.model.behave(Behaviour::Fail(400));
    for _ in 0..2 {
        assert_eq!(remark(&member, &interview, 2, 1, "Again?")["error_reason"], "model_rejected_request");
        assert_eq!(write(&member, &interview, 1)["state"], "failed");
    }
    member.turn(&interview, 1, "text");
    member.put(&format!("{interview}/remarks/2"), json!({"turn": 1, "text": "Again?"})).refused(429, "rate_limited");
    assert_eq!(member.tokens(), 4);
    cluster.assert_audit_is_clean();
}

#[test]
fn the_model_writes_an_opening_and_the_question_after_a_skip_only_on_request() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(9);
    let interview =
        member.start_with(json!({"topic": "databases", "job_description": "Payments lead", "questions": 4}));
    let refusal = |interview: &str, n| {
        member.send("PUT", &format!("{interview}/questions/{n}"), b"").unwrap().json["reason"].clone()
    };
    assert_eq!((member.get(&interview).json["turns"][0]["writable"].as_bool(), member.tokens()), (Some(true), 9));

    assert_eq!(write(&member, &interview, 1)["reply"], "Written 1?");
    assert_eq!(member.get(&format!("{interview}/turns/1/hint")).json["hint"], "The written hint");
    member.turn(&interview, 1, "text");
    assert_eq!(refusal(&interview, 2), "not_writable");
    member.act(&interview, "turns/2/skip").expect(200);
    cluster.model.behave(Behaviour::Say(json!({"question": "written  1", "hint": ""}).to_string()));
    assert_eq!(write(&member, &interview, 3)["error_reason"], "model_unreadable");
    cluster.model.behave(Behaviour::Grade);
    write(&member, &interview, 3);

    let turns = member.get(&interview).json["turns"].clone();
    assert_eq!(column(&turns, "question"), json!(["Written 1?", "Follow-up 1?", "Written 3?"]));
    assert_eq!((column(&turns, "question_id"), member.tokens()), (json!([null, null, null]), 6));
    assert_eq!(Model::record(&cluster.model.calls()[0])["job_description"], "Payments lead");
    assert_eq!(refusal(&member.start(1), 1), "not_writable");

    let story = member.start_with(json!({"kind": "behavioural", "resume": "Ran a queue.", "questions": 3}));
    write(&member, &story, 1);
    member.turn(&story, 1, "text");
    assert!(member.get(&story).json["turns"][1]["question_id"].as_str().unwrap().ends_with("/actions"));
    cluster.assert_audit_is_clean();
}

#[test]
fn a_remark_that_cannot_be_answered_is_refused_by_its_cause() {
    let cluster = Cluster::start();
    let (node, offline) = (cluster.node(&[]), cluster.offline_node(&[]));
    let member = node.member(1);
    let interview = member.start(2);
    for (member, n, turn, text, reason) in [
        (&member.at(&offline), 1, 1, "Why?", "talk_needs_model"),
        (&member, 1, 2, "Why?", "no_such_turn"),
        (&member, 1, -1, "Why?", "bad_turn_number"),
        (&member, 101, 1, "Why?", "too_many_remarks"),
        (&member, 1, 1, " ", "blank"),
        (&member, 1, 1, &"a".repeat(2001), "too_long"),
    ] {
        let reply = member.put(&format!("{interview}/remarks/{n}"), json!({"turn": turn, "text": text}));
        assert_eq!(reply.json["reason"], reason);
    }
    assert!(cluster.model.calls().is_empty());
}
