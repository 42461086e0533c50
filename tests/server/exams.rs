//! Exam mode, cancelled retakes, and the order of a report.

use serde_json::{Value, json};

use crate::support::{Behaviour, Cluster, Model, column};

#[test]
fn an_exam_shows_no_feedback_on_any_route_until_it_is_finished() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(3);
    let interview =
        member.start_with(json!({"topic": "databases", "questions": 3, "exam": true, "answer_seconds": 60}));
    let skipped = member.act(&interview, "turns/1/skip").expect(200);
    assert_eq!((&skipped["turns"][0]["strong_answer"], &skipped["answer_seconds"]), (&Value::Null, &json!(60)));
    let status = member.turn(&interview, 2, "text");
    assert_eq!((&status["state"], &status["held"], &status["next_n"]), (&json!("completed"), &json!(true), &json!(3)));

    // The repeat and the stream read Postgres.
    let mut shown = vec![status.to_string(), member.answer(&interview, 2, "text").text];
    shown.push(member.events(&interview).next().unwrap().to_string());
    let own = ["", "/report", "/export", "/export?format=markdown"].map(|path| format!("{interview}{path}"));
    let general = ["/v1/interviews", "/v1/me/export", "/v1/me/progress", "/v1/me/review"].map(String::from);
    shown.extend(own.iter().chain(&general).map(|path| member.get(path).text));
    for text in shown {
        let secrets = ["On: text", "\"B\"", "No example", "A strong answer", ":10", "+10", "due_at"];
        let text = regardless_of_times(&text);
        assert!(!secrets.iter().any(|secret| text.contains(secret)), "{text}");
    }
    for refused in [
        member.act(&interview, "turns/2/retake"),
        member.put(&format!("{interview}/turns/2/points"), json!({"made": []})),
        member.put(&format!("{interview}/remarks/1"), json!({"turn": 2, "text": "How did I do?"})),
    ] {
        assert_eq!(refused.expect(409)["reason"], "feedback_held");
    }

    member.put(&format!("{interview}/remarks/1"), json!({"turn": 3, "text": "How am I doing?"})).expect(202);
    member.outcome(&format!("{interview}/remarks/1"));
    assert_eq!(column(&Model::record(cluster.model.calls().last().unwrap())["earlier"], "rank"), json!([null, null]));
    assert_eq!(member.put("/v1/me/ranking", json!({"joined": true})).json["ranking"][0]["good_answers"], 0);

    assert_eq!([&member.turn(&interview, 3, "text")["rank"], &member.result(&interview, 2)["rank"]], ["B", "B"]);
    let finished = member.act(&interview, "turns/1/retake").expect(200);
    assert_eq!((column(&finished["turns"], "rank"), &finished["score"]), (json!([null, "B", "B", null]), &json!(20)));
}

/// A time of day can look like a score.
fn regardless_of_times(text: &str) -> String {
    text.split(['"', '\n']).filter(|part| !part.starts_with("20")).collect::<Vec<_>>().join("\"")
}

#[test]
fn the_export_has_the_pages_numbers_order_and_report_and_a_skipped_retake_leaves_no_mark() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(3);
    let interview = member.start(2);
    let grade = |rank: &str, n, answer| {
        let verdict = json!({"rank": rank, "feedback": "**Thin.** See <b>[x](y)\n\n- `a_b`", "gaps": [rank], "next_question": "Next?"});
        cluster.model.behave(Behaviour::Say(verdict.to_string()));
        member.turn(&interview, n, answer);
    };
    grade("F", 1, "One line\n# and *two*\n\n```sql\nselect 1\n```");
    member.act(&interview, "turns/1/retake").expect(200);
    grade("A", 3, "text");
    grade("C", 2, "text");
    member.act(&interview, "turns/2/retake").expect(200);
    member.act(&interview, "turns/4/skip").expect(200);

    let report = member.get(&format!("{interview}/report")).expect(200);
    assert_eq!((&report["skipped"], &report["to_retake"]), (&json!(0), &json!([2])));
    let file = member.get(&format!("{interview}/export?format=markdown")).text;
    let headings: Vec<_> = file.lines().filter(|line| line.starts_with("## ")).collect();
    assert_eq!(headings, ["## Question 1: F", "## Question 1 (retake): A", "## Question 2: C"]);
    for part in [
        "· grade C ·",
        "Your grades were F, A, C,",
        "**What to study**\n\n- C\n",
        "One line\\\n\\# and \\*two\\*\n\n```\nselect 1\n```",
        "**Thin.** See \\<b\\>\\[x\\](y)\n\n- `a_b`",
    ] {
        assert!(file.contains(part), "{part} in {file}");
    }
}

#[test]
fn an_offline_exam_asks_no_follow_up_which_would_show_the_miss() {
    let cluster = Cluster::start();
    let node = cluster.offline_node(&[]);
    let member = node.member(1);
    let interview = member.start_with(json!({"topic": "databases", "questions": 2, "exam": true}));
    member.turn(&interview, 1, "I do not know.");
    assert_eq!(column(&member.get(&interview).json["turns"], "follow_up_of"), json!([null, null]));
}
