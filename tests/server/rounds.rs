//! Behavioural, design and coding rounds.

use serde_json::{Value, json};

use crate::support::{Cluster, Model, column};

/// The problem and the stage of each turn.
fn stages(interview: &Value) -> Vec<(String, String)> {
    let ids = interview["turns"].as_array().unwrap().iter().map(|turn| turn["question_id"].as_str().unwrap());
    ids.map(|id| id.split_once('/').unwrap_or((id, "")))
        .map(|(problem, stage)| (problem.into(), stage.into()))
        .collect()
}

#[test]
fn a_model_takes_one_problem_through_its_stages_and_the_report_grades_each_part() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(7);
    let interview = member.start_with(json!({"kind": " Design", "questions": 7, "resume": "Ran a queue."}));
    let requirements = member.get(&format!("{interview}/turns/1/requirements")).expect(200)["requirements"].clone();
    assert!(requirements.as_array().unwrap().len() >= 4 && member.tokens() == 7);

    (1..=6).for_each(|n| drop(member.turn(&interview, n, "How many users are there?")));

    let report = member.get(&format!("{interview}/report")).expect(200);
    let (problems, stages): (Vec<_>, Vec<_>) = stages(&report["interview"]).into_iter().unzip();
    assert_eq!(stages, ["", "estimates", "design", "failures", "growth", "operations", ""]);
    assert!(problems[..6].iter().all(|problem| *problem == problems[0]) && problems[6] != problems[0]);
    assert!(report["interview"]["turns"][6]["question"].as_str().unwrap().contains("equirements"));
    assert_eq!(column(&report["parts"], "id"), json!(["requirements", "estimates", "design", "failures"]));
    assert_eq!(column(&report["parts"], "rank"), json!(["B", "B", "B", "B"]));

    let call = &cluster.model.calls()[0];
    let (record, told) = (Model::record(call), call["messages"][0]["content"].as_str().unwrap());
    assert_eq!((&record["requirements"], &record["resume"]), (&requirements, &json!("Ran a queue.")));
    assert!(
        told.contains("system-design interviewer")
            && record["task"].as_str().unwrap().contains("asks for rough figures"),
        "{told}"
    );
}

#[test]
fn without_a_model_the_member_ticks_the_rubric_and_a_skipped_opening_skips_its_problem() {
    let cluster = Cluster::start();
    let node = cluster.offline_node(&[]);
    let member = node.member(6);
    for (kind, last) in [("behavioural", "result"), ("design", "design"), ("coding", "edge-cases")] {
        let interview = member.start_with(json!({"topic": kind, "questions": 4, "language": "ko"}));
        member.act(&interview, "turns/1/skip").expect(200);
        let status = member.turn(&interview, 2, "제 답변입니다.");
        assert!(status["feedback"].as_str().unwrap().contains("직접 체크") && status["strengths"] == json!([]));
        member.act(&interview, "turns/3/skip").expect(200);
        member.turn(&interview, 4, "제 답변입니다.");
        member.put(&format!("{interview}/turns/2/points"), json!({"made": [1, 2]})).expect(200);

        let report = member.get(&format!("{interview}/report")).expect(200);
        let stages = stages(&report["interview"]);
        assert!(stages[0].0 != stages[1].0 && stages[1].0 == stages[3].0 && stages[3].1 == last, "{stages:?}");
        assert_eq!(column(&report["parts"], "rank").as_array().unwrap()[..3], [json!("B"), json!(null), json!(null)]);
        assert_eq!([&report["interview"]["kind"], &report["interview"]["average"]], [&json!(kind), &json!(10.0)]);
    }
}

#[test]
fn only_technical_topics_are_listed_unless_asked_and_a_kind_must_fit_its_topic() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(0);
    let listed = |query: &str| column(&member.get(&format!("/v1/topics{query}")).expect(200)["topics"], "kind");
    assert!(listed("").as_array().unwrap().iter().all(|kind| kind == "technical"));
    assert_eq!(listed("?kind=Coding"), json!(["coding"]));
    assert_eq!(listed("?kind=all").as_array().unwrap().len(), listed("").as_array().unwrap().len() + 3);
    member.get("/v1/topics?kind=poetry").refused(400, "invalid_request");

    for (body, reason) in [
        (json!({"kind": "coding", "topic": "databases", "questions": 1}), "topic_of_other_kind"),
        (json!({"kind": "coding", "custom_topic": "Tries", "questions": 1}), "not_one_subject"),
        (json!({"kind": "technical", "questions": 1}), "not_one_subject"),
    ] {
        assert_eq!(member.post("/v1/interviews", body).expect(400)["reason"], reason);
    }
}

#[test]
fn skipping_never_runs_a_round_out_of_its_problems() {
    let cluster = Cluster::start();
    let node = cluster.offline_node(&[]);
    let member = node.member(0);
    let interview = member.start_with(json!({"kind": "coding", "questions": 20}));
    (1..20).for_each(|n| drop(member.act(&interview, &format!("turns/{n}/skip")).expect(200)));
    assert_eq!(std::collections::HashSet::<_>::from_iter(stages(&member.get(&interview).json)).len(), 20);
}
