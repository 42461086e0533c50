//! What a member's past does to their next interview.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::{Behaviour, Cluster, Member, Model, column};

/// Skips through a new interview, and gives its turns.
fn skip_through(member: &Member, body: Value) -> Value {
    let path = member.start_with(body);
    let mut interview = member.get(&path).json;
    while let Some(n) = interview["current"].as_i64() {
        interview = member.act(&path, &format!("turns/{n}/skip")).expect(200);
    }
    interview["turns"].clone()
}

fn texts(turns: &Value, field: &str) -> Vec<String> {
    serde_json::from_value(column(turns, field)).unwrap()
}

fn grade(rank: &str, next_question: &str) -> Behaviour {
    Behaviour::Say(
        json!({"rank": rank, "feedback": "So.", "gaps": ["Fsync"], "next_question": next_question}).to_string(),
    )
}

#[test]
fn unseen_questions_come_first_in_any_language_and_then_the_longest_unseen() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(0);
    let in_order = skip_through(&node.member(0), json!({"topic": "databases", "in_order": true}));
    let all = texts(&in_order, "question_id");
    let file = viva::bank::Edition::parse(include_str!("../../questions/databases.en.toml")).unwrap();
    assert!(file.questions.iter().map(|question| question.id.as_ref().unwrap()).eq(&all));

    let round = |language| skip_through(&member, json!({"topic": "databases", "questions": 4, "language": language}));
    let asked = ["en", "ko"].into_iter().cycle().take(10).flat_map(|language| texts(&round(language), "question_id"));
    let asked: Vec<_> = asked.collect();
    assert_eq!(asked[..all.len()].iter().collect::<HashSet<_>>().len(), all.len());
    assert_eq!(asked[all.len()..all.len() + 4], asked[..4]);

    for subject in ["custom_topic", "resume"] {
        let round = |_| texts(&skip_through(&member, json!({subject: "Kafka", "questions": 5})), "question");
        assert_eq!((0..4).flat_map(round).collect::<HashSet<_>>().len(), 20);
    }
}

#[test]
fn no_question_is_asked_twice_though_the_model_repeats_it_or_the_topic_runs_out() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(40);
    for subject in ["topic", "custom_topic"] {
        let interview = member.start_with(json!({subject: "security", "questions": 20}));
        for n in 1..20 {
            cluster.model.behave(grade("B", ["What is it?", "what  IS it"][n as usize % 2]));
            member.turn(&interview, n, "text");
        }
        let asked = texts(&member.get(&interview).json["turns"], "question");
        assert_eq!(asked.iter().collect::<HashSet<_>>().len(), 20);
        assert!(!asked.contains(&"What is it?".into()));
    }
}

#[test]
fn a_miss_comes_back_and_a_success_puts_it_off() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(9);
    assert_eq!(member.post("/v1/interviews", json!({"review": true})).expect(409)["reason"], "nothing_to_review");
    let (first, second) = (member.start(4), member.start_with(json!({"topic": "security", "questions": 2})));
    for (n, rank) in [(1, "F"), (2, "A"), (3, "C")] {
        cluster.model.behave(grade(rank, &format!("The model's {n}?")));
        member.turn(&first, n, "text");
    }
    member.act(&second, "turns/1/skip").expect(200);
    member.act(&second, "end").expect(200);
    let personal = member.start_with(json!({"topic": "testing", "resume": "At Acme.", "questions": 2}));
    for (n, rank) in [(1, "A"), (2, "F")] {
        cluster.model.behave(grade(rank, "Why, at Acme?"));
        member.turn(&personal, n, "text");
    }
    let review = || member.get("/v1/me/review?language=ko").expect(200);
    assert_eq!((review()["due"].as_i64(), review()["questions"].as_array().unwrap().len()), (Some(0), 3));

    cluster.sql().batch_execute("update turns set closed_at = closed_at - interval '25 hours'").unwrap();
    let due = review();
    assert_eq!(column(&due["questions"], "topic_name"), json!(["데이터베이스", "보안", "데이터베이스"]));
    assert_eq!((&due["due"], &due["questions"][2]["question"]), (&json!(2), &json!("The model's 2?")));
    let again = member.start_with(json!({"review": true, "language": "ko"}));
    cluster.model.behave(grade("A", "Never asked?"));
    (1..=2).for_each(|n| drop(member.turn(&again, n, "text")));

    let done = member.get(&again).json;
    assert_eq!(texts(&done["turns"], "question"), texts(&due["questions"], "question")[..2]);
    assert_eq!(
        (&done["state"], &done["topic_name"], &review()["due"]),
        (&json!("finished"), &json!("복습"), &json!(0))
    );
    assert!(Model::record(cluster.model.calls().last().unwrap())["key_points"].is_array());
    [first, second].iter().for_each(|interview| drop(member.delete(interview).expect(204)));
    assert_eq!(review()["questions"], json!([]));
}

#[test]
fn the_model_is_told_recent_questions_and_weak_points_until_their_interview_is_deleted() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let (member, other) = (node.member(9), node.member(1));
    let first = member.start(2);
    cluster.model.behave(grade("D", "What is a WAL?"));
    member.turn(&first, 1, "text");
    let (second, strangers) = (member.start(2), other.start(2));
    cluster.model.behave(Behaviour::Grade);
    let told = |member: &Member, interview: &str, n| {
        member.turn(interview, n, "text");
        Model::record(cluster.model.calls().last().unwrap())
    };

    let record = told(&member, &second, 1);
    assert_eq!((&record["recent_questions"][1], &record["weak_points"]), (&json!("What is a WAL?"), &json!(["Fsync"])));
    assert!(told(&other, &strangers, 1)["recent_questions"].is_null());
    member.delete(&first).expect(204);
    assert!(told(&member, &second, 2)["weak_points"].is_null() && !cluster.dump().contains("What is a WAL?"));
}

#[test]
fn mixed_topics_take_turns_and_each_is_graded_against_its_own_points() {
    let cluster = Cluster::start();
    let node = cluster.offline_node(&[]);
    let member = node.member(4);
    let interview = member.start_with(json!({"topics": ["Security ", "databases", "security"], "questions": 4}));
    (1..=4).for_each(|n| assert_eq!(member.turn(&interview, n, "I do not know.")["state"], "completed"));
    let mixed = member.get(&interview).json;
    assert_eq!(column(&mixed["turns"], "topic"), json!(["databases", "security", "databases", "security"]));
    assert_eq!([&mixed["topic"], &mixed["topic_name"]], ["databases/security", "Databases, Security"]);
    member.put(&format!("{interview}/turns/1/points"), json!({"made": []})).expect(200);
    let next = member.get("/v1/me/progress").json["practise_next"].clone();
    assert_eq!(member.post("/v1/interviews", next).expect(201)["topic"], mixed["topic"]);

    for (body, reason) in [
        (json!({"topics": ["databases", "coding"], "questions": 2}), "topic_does_not_mix"),
        (json!({"topics": ["databases", "security"], "in_order": true}), "order_needs_one_topic"),
        (json!({"topics": ["databases"], "topic": "security", "questions": 2}), "not_one_subject"),
        (json!({"topic": "databases", "review": true}), "not_one_subject"),
        (json!({"topic": "databases", "questions": 1, "answer_seconds": 5}), "out_of_range"),
    ] {
        assert_eq!(member.post("/v1/interviews", body).expect(400)["reason"], reason);
    }
}

#[test]
fn interviews_about_documents_are_told_apart_and_can_be_the_weakest() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(12);
    let start =
        |job: &str| member.start_with(json!({"resume": "Ran a queue.", "job_description": job, "questions": 1}));
    let paths = ["\n# Payments  lead\r\nMore", "Payments lead", "SRE"].map(start);
    let titles =
        paths.each_ref().map(|path| member.get(path).json["title"].as_str().unwrap().replace("Résumé and role", ""));
    assert_eq!(titles, [": Payments lead", ": Payments lead (2)", ": SRE"]);

    cluster.model.behave(grade("F", "Next?"));
    member.turn(&paths[2], 1, "text");
    for rank in ["F", "F", "A", "A", "A", "A", "A"] {
        cluster.model.behave(grade(rank, "Next?"));
        member.turn(&member.start(1), 1, "text");
    }
    let progress = member.get("/v1/me/progress?language=ko").expect(200);
    assert_eq!(column(&progress["topics"], "topic_name"), json!(["이력서와 직무", "데이터베이스"]));
    let strongest = &progress["topics"][1];
    assert_eq!([&strongest["interviews"], &strongest["recent_interviews"], &strongest["recent_graded"]], [7, 5, 5]);
    let next = member.post("/v1/interviews", progress["practise_next"].clone()).expect(201);
    assert_eq!([&next["job_description"], &next["language"]], ["SRE", "ko"]);
    assert_eq!(
        column(&member.get("/v1/interviews?state=active&limit=3").json["interviews"], "current"),
        json!([1, 1, 1])
    );
}
