//! A member's data reaches nobody else, and no log.

use serde_json::{Value, json};

use crate::support::{ADMIN_KEY, Behaviour, Cluster, Node, wait_until};

/// Each operation of the API as its method, its path and its description, so that a new one is not missed.
fn operations(node: &Node) -> Vec<(String, String, Value)> {
    let document = node.anonymous().get("/openapi.json").expect(200);
    let paths = document["paths"].as_object().unwrap().iter();
    let operations = paths.flat_map(|(path, methods)| {
        methods.as_object().unwrap().iter().map(|(method, about)| (method.to_uppercase(), path.clone(), about.clone()))
    });
    operations.collect()
}

#[test]
fn only_the_listed_routes_are_open_and_each_other_needs_its_own_kind_of_key() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let (member, wrong) = (node.member(1), node.with_key("wrong"));
    let (before, mut open) = (cluster.dump(), Vec::new());
    for (method, path, about) in operations(&node) {
        if about["security"] == json!([]) {
            open.push(path);
            continue;
        }
        let other_kind =
            if path.contains("/admin/") || path == "/metrics" { member.client.clone() } else { node.admin() };
        for client in [&node.anonymous(), &wrong, &other_kind] {
            let path = path.replace("{id}", &member.id).replace("{n}", "1");
            client.send(&method, &path, b"{}").unwrap().refused(401, "unauthorized");
        }
    }
    assert_eq!(open, ["/healthz", "/openapi.json", "/readyz", "/v1/links/check", "/v1/members", "/v1/session"]);
    assert_eq!(cluster.dump(), before);
}

#[test]
fn another_members_interview_is_not_found_on_any_route() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let (member, other) = (node.member(2), node.member(2));
    let interview = member.start(3);
    member.turn(&interview, 1, "mine");
    cluster.model.behave(Behaviour::Hold);
    member.answer(&interview, 2, "mine").expect(202);
    let before = member.get(&interview).expect(200);
    let routes: Vec<_> = operations(&node).into_iter().filter(|route| route.1.starts_with("/v1/interviews/")).collect();
    assert!(routes.len() >= 11);

    for (method, path, _) in routes {
        for n in ["1", "2"] {
            let ask = |interview: &str| {
                let path = path.replace("/v1/interviews/{id}", interview).replace("{n}", n) + "?wait=20";
                let body = match () {
                    () if path.contains("/points") => r#"{"made": [1]}"#,
                    () if path.contains("/remarks") => r#"{"turn": 1, "text": "mine"}"#,
                    () => r#"{"text": "mine"}"#,
                };
                other.send(&method, &path, body.as_bytes()).unwrap().refused(404, "not_found")
            };
            assert_eq!(ask(&interview), ask(&format!("/v1/interviews/{}", uuid::Uuid::new_v4())));
        }
    }

    for path in ["/v1/interviews", "/v1/me/export"] {
        assert_eq!(other.get(path).expect(200), json!({"interviews": [], "next": null}));
    }
    assert_eq!(other.get("/v1/me/progress").expect(200)["history"], json!([]));
    assert_eq!(member.get(&interview).json, before);
}

#[test]
fn no_secret_answer_or_resume_is_logged_even_at_trace_and_no_secret_is_stored() {
    let cluster = Cluster::start();
    for front in ["tiny-http", "poller"] {
        let mut command = cluster.serve(&["--front", front]);
        command.env("RUST_LOG", "trace").env("VIVA_LLM_KEY", "SECRET-provider-key");
        let node = Node::start(command);
        let link = node.invitation(json!({}));
        let member = node.browser().join(&link, front, "SECRET-password");
        let key = cluster.output(&["admin", "access-token", front]);
        node.with_key(&key).get("/v1/me?key=SECRET-query").expect(200);
        node.browser().post("/v1/session", json!({"name": front, "password": "SECRET-wrong"})).expect(401);
        member.send("POST", "/v1/documents", b"%PDF-1.4 SECRET-file").unwrap().expect(400);
        let interview = member.start_with(json!({"resume": "PRIVATE resume", "questions": 3}));
        member.put(&format!("{interview}/answers/1"), json!({"text": ["PRIVATE"]})).expect(400);
        for behaviour in [Behaviour::Fail(400), Behaviour::Say("PRIVATE reply".into()), Behaviour::Grade] {
            cluster.model.behave(behaviour);
            member.turn(&interview, 1, "PRIVATE answer");
        }
        // Postgres quotes the whole row when it refuses one.
        cluster.sql().batch_execute("alter table turns add constraint never check (answer <> 'PRIVATE row')").unwrap();
        member.answer(&interview, 2, "PRIVATE row").refused(500, "internal");
        cluster.sql().batch_execute("alter table turns drop constraint never").unwrap();

        wait_until("the log has caught up", || node.log().contains("Postgres 23514"));
        let (log, stored) = (node.log(), cluster.dump());
        assert!(log.contains("DEBUG") && !log.contains("PRIVATE"), "{log}");
        for secret in ["SECRET", ADMIN_KEY, &link, &key, member.header("Cookie").split_once('=').unwrap().1] {
            assert!(!log.contains(secret) && !stored.contains(secret), "{secret}");
        }
    }
}
