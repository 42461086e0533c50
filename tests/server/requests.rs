//! The contract's errors, repeats and pages.

use serde_json::{Value, json};

use crate::support::{Behaviour, Client, Cluster, at_once};

#[test]
fn a_bad_answer_gets_its_error_and_changes_nothing_on_either_front_end() {
    let cluster = Cluster::start();
    for front in ["tiny-http", "poller"] {
        let node = cluster.node(&["--front", front]);
        let (member, broke) = (node.member(1), node.member(0));
        let (interview, unpaid) = (member.start(2), broke.start(1));
        let (before, path) = (cluster.dump(), format!("{interview}/answers/1"));
        let (long, deep) =
            (json!({"text": "가".repeat(10_001)}).to_string(), format!("{{\"text\":{}", "[".repeat(99_999)));
        for (body, cause) in [
            (&b""[..], "JSON object"),
            (b"[\"text\"]", "JSON object"),
            (b"{\"text\": \"a\"", "not valid JSON"),
            (b"{\"text\": \"a\"} x", "not valid JSON"),
            (b"{\"text\": \"\\ud800\"}", "not valid JSON"),
            (b"{\"text\": \"\xff\"}", "UTF-8"),
            (b"{}", "missing field `text`"),
            (b"{\"text\": null}", "`text`"),
            (b"{\"text\": \"a\", \"txet\": 1}", "txet"),
            (b"{\"text\": \"a\", \"text\": \"b\"}", "duplicate"),
            (b"{\"text\": \"a\\u0000\"}", "NUL"),
            (b"{\"text\": \" \\n\\u3000\"}", "blank"),
            (long.as_bytes(), "10001 characters"),
            (deep.as_bytes(), "`text`"),
        ] {
            let detail = member.send("PUT", &path, body).unwrap().refused(400, "invalid_request");
            assert!(detail.contains(cause), "{cause}: {detail}");
        }
        member.put(&path, json!({"text": "a".repeat(256 << 10)})).refused(413, "too_large");
        for n in ["0", "-1", "one", "99999999999"] {
            member.put(&format!("{interview}/answers/{n}"), json!({"text": "a"})).refused(400, "invalid_request");
        }
        member.answer(&interview, 2, "early").refused(409, "conflict");
        member.answer("/v1/interviews/nonsense", 1, "a").refused(404, "not_found");
        broke.answer(&unpaid, 1, "a").refused(402, "no_tokens");
        member.get(&path).refused(404, "not_found");
        member.get(&format!("{path}?wait=soon")).refused(400, "invalid_request");
        member.get("/v1/nothing").refused(404, "not_found");
        assert_eq!(member.post(&path, json!({})).headers["Allow"], "PUT, GET");
        assert_eq!(cluster.dump(), before);
    }
    assert!(cluster.model.calls().is_empty());
}

#[test]
fn a_bad_interview_member_or_grant_gets_its_error_and_changes_nothing() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let (member, admin) = (node.member(1), node.admin());
    let (before, grants) = (cluster.dump(), format!("/v1/admin/members/{}/grants", member.id));
    let check = |client: &Client, path: &str, body: Value, cause: &str| {
        let detail = client.post(path, body).refused(400, "invalid_request");
        assert!(detail.contains(cause), "{cause}: {detail}");
    };
    for (body, cause) in [
        (json!({"topic": "databases", "questions": 0}), "1 to 20"),
        (json!({"topic": "databases", "questions": 21}), "1 to 20"),
        (json!({"topic": "databases", "questions": "3"}), "`questions`"),
        (json!({"topic": "databases"}), "`questions`"),
        (json!({"topic": "cooking\u{0}", "questions": 1}), "databases"),
        (json!({"questions": 1}), "Give one of `topic`"),
        (json!({"topic": "databases", "custom_topic": "me", "questions": 1}), "Give one of `topic`"),
        (json!({"topic": "databases", "questions": 1, "level": "guru"}), "junior, mid, senior"),
        (json!({"topic": "databases", "questions": 1, "language": "fr"}), "en, ko"),
        (json!({"custom_topic": "a\nb", "questions": 1}), "one line"),
        (json!({"resume": "a\u{0}", "questions": 1}), "NUL"),
        (json!({"job_description": "a".repeat(30_001), "questions": 1}), "30000"),
    ] {
        check(&member, "/v1/interviews", body, cause);
    }
    let keyed = member.with("Idempotency-Key", &"k".repeat(201));
    check(&keyed, "/v1/interviews", json!({"topic": "databases", "questions": 1}), "Idempotency-Key");
    check(&admin, "/v1/admin/members", json!({"name": " ", "tokens": 1}), "blank");
    check(&admin, "/v1/admin/members", json!({"name": "a\u{0}b", "tokens": 1}), "NUL");
    check(&admin, "/v1/admin/members", json!({"name": "a", "tokens": -1}), "`tokens`");
    check(&admin, "/v1/admin/invitations", json!({"people": 0}), "`people`");
    for tokens in [json!(0), json!(-1), json!(1.5), json!(i64::MAX), json!(u64::MAX)] {
        check(&admin, &grants, json!({"tokens": tokens, "reference": "r"}), "`tokens`");
    }
    check(&admin, &grants, json!({"tokens": 1}), "`reference`");
    check(&admin, &grants, json!({"tokens": 1, "reference": "\u{0}"}), "NUL");
    let nobody = format!("/v1/admin/members/{}/grants", uuid::Uuid::new_v4());
    admin.post(&nobody, json!({"tokens": 1, "reference": "r"})).refused(404, "not_found");
    assert_eq!(cluster.dump(), before);
}

#[test]
fn a_pending_answer_can_be_repeated_but_not_changed_or_joined_by_another() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(5);
    let (interview, other) = (member.start(2), member.start(2));
    cluster.model.behave(Behaviour::Hold);
    let status = member.answer(&interview, 1, "mine").expect(202);
    assert_eq!((&status["n"], &status["state"]), (&json!(1), &json!("pending")));
    assert!(["rank", "feedback", "next_question", "error"].iter().all(|field| status.get(field) == Some(&Value::Null)));

    member.answer(&interview, 1, "mine").expect(202);
    member.answer(&interview, 1, "changed").refused(409, "conflict");
    member.answer(&other, 1, "mine").refused(409, "answer_in_progress");
    assert_eq!(member.get(&format!("{interview}/answers/1?wait=1")).expect(200)["state"], "pending");

    cluster.model.behave(Behaviour::Grade);
    member.result(&interview, 1);
    member.answer(&interview, 1, "changed").refused(409, "conflict");
    assert_eq!((cluster.model.calls().len(), member.tokens()), (1, 4));
}

#[test]
fn an_idempotency_key_gives_one_interview_and_belongs_to_one_member() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let [member, other] = [0, 0].map(|tokens| node.member(tokens).with("Idempotency-Key", "reload"));
    let body = json!({"topic": "databases", "questions": 3});

    let started = at_once(12, |_| member.post("/v1/interviews", body.clone()).expect(201));

    assert!(started.iter().all(|interview| *interview == started[0]));
    assert_eq!(member.get("/v1/interviews").json["interviews"], json!([started[0]]));
    let respelt =
        member.send("POST", "/v1/interviews", b"\xef\xbb\xbf{ \"questions\": 3,\r\n\"topic\": \"databases\" }");
    assert_eq!(respelt.unwrap().expect(201), started[0]);
    member.post("/v1/interviews", json!({"topic": "databases", "questions": 4})).refused(409, "conflict");
    assert_ne!(other.post("/v1/interviews", body).expect(201)["id"], started[0]["id"]);
    assert!(cluster.model.calls().is_empty());
}

#[test]
fn a_reference_grants_once_and_belongs_to_one_member() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let (member, other) = (node.member(1), node.member(0));
    let grant = |id: &str, tokens: i64, reference: &str| {
        node.admin().post(&format!("/v1/admin/members/{id}/grants"), json!({"tokens": tokens, "reference": reference}))
    };

    assert_eq!(at_once(6, |_| grant(&member.id, 5, "결제 \"1\"").expect(200)), vec![json!({"tokens": 6}); 6]);

    grant(&member.id, 7, "결제 \"1\"").refused(409, "conflict");
    assert_eq!(grant(&other.id, 7, "결제 \"1\"").expect(200)["tokens"], 7);
    assert_eq!(grant(&member.id, 5, "another").expect(200)["tokens"], 11);
    cluster.assert_audit_is_clean();
}

#[test]
fn pages_give_each_row_once_while_more_arrive() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let (member, admin) = (node.member(1), node.admin());
    let grants = format!("/v1/admin/members/{}/grants", member.id);
    for count in 1..=6 {
        member.start(count);
        admin.post(&grants, json!({"tokens": count + 1, "reference": count.to_string()})).expect(200);
        node.member(count.into());
    }
    let walk = |client: &Client, path: &str, list: &str, field: &str| {
        let (mut pages, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(from) = cursor {
            let page = client.get(&format!("{path}?limit=3&cursor={from}")).expect(200);
            pages.push(page[list].as_array().unwrap().iter().map(|row| row[field].clone()).collect::<Value>());
            cursor = page["next"].as_str().map(str::to_owned);
            member.start(20);
        }
        for bad in ["limit=0", "limit=-1", "limit=many", "cursor=nonsense"] {
            client.get(&format!("{path}?{bad}")).refused(400, "invalid_request");
        }
        Value::from(pages)
    };
    assert_eq!(walk(&member, "/v1/interviews", "interviews", "questions"), json!([[6, 5, 4], [3, 2, 1]]));
    assert_eq!(walk(&member, "/v1/me/ledger", "entries", "delta"), json!([[7, 6, 5], [4, 3, 2], [1]]));
    assert_eq!(walk(&admin, "/v1/admin/members", "members", "tokens"), json!([[28, 1, 2], [3, 4, 5], [6]]));
    let entry = &member.get("/v1/me/ledger?limit=1000").expect(200)["entries"][0];
    assert_eq!(entry["reason"], "grant");
    entry["at"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
}
