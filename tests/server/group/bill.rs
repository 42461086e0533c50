use serde_json::json;

use crate::support::{Behaviour, Cluster, Model, column, wait_until};

#[test]
fn every_call_is_billed_and_none_starts_on_any_node_past_the_budget() {
    let cluster = Cluster::start();
    let (node, other) = (cluster.node(&[]), cluster.node(&[]));
    let member = node.member(9);
    let interview = member.start(5);
    let terms = |terms| node.admin().put("/v1/admin/bill/terms", terms);
    assert_eq!(terms(json!({"budget": 1})).expect(400)["reason"], "needs_both_prices");
    terms(json!({"input_price": 1000, "output_price": 10000, "budget": 0.7})).expect(200);
    member.turn(&interview, 1, "text");
    cluster.model.behave(Behaviour::Say("Unreadable, and so asked twice".into()));
    member.turn(&interview, 2, "text");
    cluster.model.behave(Behaviour::Grade);
    member.turn(&interview, 2, "text");

    let bill = node.admin().get("/v1/admin/bill").expect(200);
    assert_eq!(bill["total"], json!({"calls": 3, "failed": 1, "input_tokens": 400, "output_tokens": 40}));
    assert_eq!((column(&bill["members"], "cost"), column(&bill["days"], "cost")), (json!([0.8]), json!([0.8])));
    other.admin().get("/v1/admin/bill").expect(200);
    for member in [&member, &member.at(&other)] {
        assert_eq!(member.turn(&interview, 3, "Kept")["error_reason"], "budget_spent");
    }
    assert_eq!((member.tokens(), cluster.model.calls().len()), (7, 4));
    assert_eq!(member.get(&interview).json["turns"][2]["answer"], "Kept");

    assert!(cluster.output(&["admin", "budget", "--budget", "5"]).ends_with("3 calls, 440 tokens, costing 0.80"));
    node.admin().get("/v1/admin/bill").expect(200);
    cluster.model.behave(Behaviour::Begin);
    member.put(&format!("{interview}/answers/3"), json!({"text": "text", "stream": true})).expect(202);
    member.all_events(&interview).find(|(name, _)| name == "feedback");
    member.delete(&interview).expect(204);
    wait_until("the closed call is stored", || cluster.value("select sum(failed) from usage") == 2);
    assert!(cluster.value("select sum(input_tokens) from usage").as_i64() > Some(600));
    assert_eq!(node.admin().get("/v1/admin/bill?month=2001-01").expect(200)["days"], json!([]));
}

#[test]
fn a_prompt_is_bounded_whatever_is_sent_and_starts_alike_through_an_interview() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(13);
    let document = "résumé ".repeat(4200);
    let interview = member.start_with(json!({"resume": document, "job_description": document, "questions": 12}));
    let answers = Vec::from_iter((1..=12).map(|n| if n % 3 == 1 { "Short".into() } else { "가".repeat(10_000) }));
    (1..).zip(&answers).for_each(|(n, answer)| assert_eq!(member.turn(&interview, n, answer)["state"], "completed"));

    let calls = cluster.model.calls();
    let texts = |call: &serde_json::Value| {
        [0, 1].map(|index| call["messages"][index]["content"].as_str().unwrap().to_owned()).concat()
    };
    for (call, answer) in calls.iter().zip(answers) {
        // The schema's description comes on top.
        assert!(texts(call).chars().count() < 33_000 && Model::record(call)["answer"] == answer);
    }
    let noisy = member.start(1);
    member.turn(&noisy, 1, &"\u{1}".repeat(10_000));
    assert!(texts(cluster.model.calls().last().unwrap()).len() < 5000);
    let start = |call| texts(call).split_once("\"earlier\"").unwrap().0.to_owned();
    assert!(calls.iter().all(|call| start(call) == start(&calls[0])) && start(&calls[0]).len() > 12_000);
}

#[test]
fn a_provider_that_counts_nothing_is_billed_by_estimate() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(1);
    let interview = member.start(1);
    cluster.model.behave(Behaviour::Begin);
    member.put(&format!("{interview}/answers/1"), json!({"text": "text", "stream": true})).expect(202);
    cluster.model.wait_for_calls(1);
    cluster.model.behave(Behaviour::Grade);
    member.result(&interview, 1);
    let total = node.admin().get("/v1/admin/bill").json["total"].clone();
    assert!(total["input_tokens"].as_i64() > Some(300) && total["output_tokens"].as_i64() > Some(30), "{total}");
}
