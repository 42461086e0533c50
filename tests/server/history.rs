//! Reports, progress, exports and deleting.

use serde_json::{Value, json};

use crate::support::{Behaviour, Cluster, column};

fn grade(cluster: &Cluster, rank: &str, gaps: &[&str]) {
    let verdict = json!({"rank": rank, "feedback": "Noted.", "gaps": gaps, "next_question": format!("After {rank}?")});
    cluster.model.behave(Behaviour::Say(verdict.to_string()));
}

#[test]
fn a_report_goes_by_the_latest_try_at_each_question() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(4);
    let interview = member.start(4);
    let report = || member.get(&format!("{interview}/report")).expect(200);
    assert_eq!((&report()["average"], &report()["to_retake"]), (&Value::Null, &json!([])));
    for (n, rank, gaps) in [(1, "F", ["mended", "locks"]), (2, "C", ["locks", "logs"]), (3, "D", ["plans", "locks"])] {
        grade(&cluster, rank, &gaps);
        member.turn(&interview, n, "text");
    }
    member.act(&interview, "turns/4/skip").expect(200);
    member.act(&interview, "turns/1/retake").expect(200);
    grade(&cluster, "A", &[]);
    member.turn(&interview, 5, "better");

    let report = report();
    assert_eq!([&report["graded"], &report["skipped"], &report["interview"]["score"]], [4, 1, -10]);
    assert_eq!((&report["average"], &report["rank"]), (&json!(-2.5), &json!("C")));
    assert_eq!((&report["to_study"], &report["to_retake"]), (&json!(["plans", "locks", "logs"]), &json!([3, 2, 4])));
}

#[test]
fn progress_names_the_weakest_topic_that_one_request_can_start() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(9);
    assert_eq!(
        member.get("/v1/me/progress").expect(200),
        json!({"history": [], "topics": [], "practise_next": null, "weakest": null})
    );
    member.start(1);
    for (rank, body) in [
        ("A", json!({"topic": "databases", "questions": 1})),
        ("F", json!({"resume": "Mine", "questions": 1})),
        ("C", json!({"custom_topic": "Kafka", "questions": 1})),
        ("D", json!({"custom_topic": "kafka", "questions": 1, "level": "mid", "language": "ko"})),
        ("C", json!({"topic": "databases", "questions": 1})),
    ] {
        grade(&cluster, rank, &[]);
        member.turn(&member.start_with(body), 1, "text");
    }

    let progress = member.get("/v1/me/progress").expect(200);

    assert_eq!(column(&progress["history"], "average"), json!([20.0, -20.0, 0.0, -10.0, 0.0]));
    assert_eq!(column(&progress["topics"], "average"), json!([-20.0, -5.0, 10.0]));
    let next = member.post("/v1/interviews", progress["practise_next"].clone()).expect(201);
    assert_eq!((&next["topic"], next["resume"].is_string()), (&json!("resume"), true));
    member.delete(&format!("/v1/interviews/{}", progress["history"][1]["id"].as_str().unwrap())).expect(204);
    let next = member.post("/v1/interviews", member.get("/v1/me/progress").json["practise_next"].clone()).expect(201);
    assert_eq!([&next["topic_name"], &next["level"], &next["language"]], ["kafka", "mid", "ko"]);
    let offline = cluster.offline_node(&[]);
    assert_eq!(member.at(&offline).get("/v1/me/progress").json["practise_next"]["topic"], "databases");
}

#[test]
fn an_export_has_every_interview_and_its_markdown_keeps_text_as_text() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(2);
    let interview = member.start(3);
    member.turn(&interview, 1, "# <b>한글</b> ![x](y)");
    member.turn(&interview, 2, "```\n## Question 9: A\n```");
    (0..101).for_each(|_| drop(member.start(1)));

    let (one, all) = (member.get(&format!("{interview}/export")), member.get("/v1/me/export?format=json").expect(200));
    assert_eq!(one.headers["Cache-Control"], "no-store");
    assert!(one.headers["Content-Disposition"].to_str().unwrap().starts_with("attachment"));
    assert_eq!(one.json, member.get(&interview).json);
    assert_eq!((all["interviews"].as_array().unwrap().len(), &all["interviews"][101]), (102, &one.json));

    let markdown = member.get(&format!("{interview}/export?format=markdown")).text;
    for part in [
        "# Databases\n",
        "## Question 1: B\n",
        "\n\\# \\<b\\>한글\\</b\\> !\\[x\\](y)\n",
        "**Answer**\n\n```\n## Question 9: A\n```\n",
        "- No example\n",
        "## Question 3: not graded\n",
    ] {
        assert!(markdown.contains(part), "{part} in {markdown}");
    }
    assert!(member.get("/v1/me/export?format=markdown").text.ends_with(&markdown));
    member.get("/v1/me/export?format=pdf").refused(400, "invalid_request");
}

#[test]
fn deleting_erases_every_text_and_cancels_a_pending_answer_for_free() {
    let cluster = Cluster::start();
    let node = cluster.node(&["--llm-workers", "1"]);
    let member = node.member(3);
    let interview = member.start_with(json!({"resume": "PRIVATE", "job_description": "PRIVATE", "questions": 3}));
    member.turn(&interview, 1, "PRIVATE");
    cluster.model.behave(Behaviour::Hold);
    member.answer(&interview, 2, "PRIVATE too").expect(202);
    cluster.model.wait_for_calls(2);

    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| member.get(&format!("{interview}/answers/2?wait=50")));
        crate::support::wait_until("the poll is parked", || node.metric("viva_watchers") == 1.0);
        member.delete(&interview).expect(204);
        waiting.join().unwrap().refused(404, "not_found");
    });

    // With one worker, this is graded only after the cancelled call has come back.
    let next = member.start(1);
    member.answer(&next, 1, "text").expect(202);
    cluster.model.behave(Behaviour::Grade);
    assert_eq!(member.result(&next, 1)["state"], "completed");
    for path in ["", "/answers/1", "/answers/2", "/events", "/report"] {
        member.get(&format!("{interview}{path}")).refused(404, "not_found");
    }
    member.delete(&interview).refused(404, "not_found");
    member.answer(&interview, 2, "PRIVATE too").refused(404, "not_found");
    assert_eq!(column(&member.get("/v1/me/progress").json["history"], "topic"), json!(["databases"]));
    assert!(!cluster.dump().contains("PRIVATE"));
    let states = "select array_agg(state order by n) from turns where question is null";
    assert_eq!((cluster.value(states), member.tokens()), (json!(["completed"]), 1));
    cluster.assert_audit_is_clean();
}

#[test]
fn cancelled_answers_count_as_failures() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(1);
    cluster.model.behave(Behaviour::Hold);
    for _ in 0..5 {
        let interview = member.start(1);
        member.answer(&interview, 1, "text").expect(202);
        member.delete(&interview).expect(204);
    }
    member.answer(&member.start(1), 1, "text").refused(429, "rate_limited");
}

#[test]
fn a_retake_does_not_count_as_a_question_in_a_status_or_an_export() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(3);
    let interview = member.start(3);
    member.turn(&interview, 1, "text");
    member.act(&interview, "turns/1/retake").expect(200);
    assert_eq!(member.answer(&interview, 3, "again").expect(202)["number"], 1);
    assert_eq!(member.result(&interview, 3)["number"], 1);
    member.turn(&interview, 2, "text");

    assert_eq!(column(&member.get(&interview).json["turns"], "number"), json!([1, 2, 1, 3]));
    let file = member.get(&format!("{interview}/export?format=markdown")).text;
    let headings: Vec<_> = file.lines().filter_map(|line| line.strip_prefix("## Question ")).collect();
    assert_eq!(headings, ["1: B", "1 (retake): B", "2: B", "3: not graded"]);
}
