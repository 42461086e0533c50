//! The member's last word on a grade.

use serde_json::{Value, json};

use crate::support::{Behaviour, Cluster, Member, Node, Reply, column};

const QUESTIONS: &str = r#"
name = "Git"
language = "en"

[[question]]
text = "What does git fetch do?"
strong_answer = "It downloads new commits. Local branches stay put. Tags arrive too."
"#;

fn offline(cluster: &Cluster) -> Node {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("git.en.toml"), QUESTIONS).unwrap();
    cluster.offline_node(&["--questions", dir.path().to_str().unwrap()])
}

fn tick(member: &Member, interview: &str, n: u32, made: Value) -> Reply {
    member.put(&format!("{interview}/turns/{n}/points"), json!({"made": made}))
}

#[test]
fn word_matching_counts_for_nothing_until_the_member_ticks_which_is_free() {
    let cluster = Cluster::start();
    let (node, other) = (offline(&cluster), offline(&cluster));
    let member = node.member(1);
    let interview = member.start_with(json!({"topic": "git", "questions": 1}));
    let progress = || column(&member.get("/v1/me/progress").json["history"], "average");

    let matched = member.turn(&interview, 1, "It uploads new commits.");
    assert_eq!(
        [&matched["graded_by"], &matched["rank"], &matched["strengths"]],
        [&json!("terms"), &json!("D"), &json!([])]
    );
    assert_eq!(column(&matched["points"], "quote"), json!(["It uploads new commits.", null, null]));
    assert_eq!((&member.get(&interview).json["average"], progress()), (&Value::Null, json!([])));
    assert!(member.get(&format!("{interview}/export?format=markdown")).text.contains("1: not judged"));

    let mut events = member.at(&other).events(&interview);
    assert_eq!(events.next().unwrap(), matched);
    for (made, rank, points) in [(json!([3, 2, 2]), "B", 10.0), (json!([1, 2, 3]), "A", 20.0), (json!([]), "D", -10.0)]
    {
        let ticked = tick(&member, &interview, 1, made).expect(200);
        assert_eq!([&ticked["turns"][0]["rank"], &ticked["turns"][0]["graded_by"]], [rank, "member"]);
        assert_eq!((ticked["score"].as_f64(), ticked["average"].as_f64()), (Some(points), Some(points)));
        assert_eq!(ticked["summary"], format!("Your grade was {rank}."));
        assert_eq!(progress(), json!([points]));
        // On another node, and from the cache.
        let status = member.at(&other).result(&interview, 1);
        assert_eq!((&status["rank"], &status["points"]), (&json!(rank), &ticked["turns"][0]["points"]));
        assert_eq!(events.next().unwrap(), status);
    }
    assert_eq!(member.tokens(), 0);
    cluster.assert_audit_is_clean();

    member.delete(&interview).expect(204);
    assert!(!cluster.dump().contains("commits"));
}

#[test]
fn only_points_that_exist_can_be_ticked_and_a_refusal_changes_nothing() {
    let cluster = Cluster::start();
    let (node, hosted) = (offline(&cluster), cluster.node(&[]));
    let member = node.member(3);
    let reason = |reply: Reply, status| reply.expect(status)["reason"].clone();
    let interview = member.start_with(json!({"topic": "databases", "questions": 3}));
    assert_eq!(reason(tick(&member, &interview, 1, json!([1])), 409), "nothing_to_tick");
    member.turn(&interview, 1, "It downloads commits.");
    let before = member.get(&interview).json;

    for made in [json!([0]), json!([1, 9])] {
        assert!(tick(&member, &interview, 1, made).refused(400, "invalid_request").contains("numbered from 1 to"));
    }
    tick(&member, &interview, 1, json!([-1])).refused(400, "invalid_request");
    tick(&member, &interview, 9, json!([1])).refused(404, "not_found");
    assert_eq!(member.get(&interview).json, before);

    let member = member.at(&hosted);
    member.turn(&interview, 2, "For a model to grade.");
    assert_eq!(reason(tick(&member, &interview, 2, json!([])), 409), "nothing_to_tick");
    cluster.model.behave(Behaviour::Hold);
    member.answer(&interview, 3, "Still being graded.").expect(202);
    tick(&member, &interview, 1, json!([1])).refused(409, "answer_in_progress");
}

#[test]
fn a_point_that_is_made_in_its_follow_up_is_not_left_to_study() {
    let cluster = Cluster::start();
    let node = cluster.offline_node(&[]);
    let member = node.member(2);
    let interview = member.start(2);
    let missed = member.turn(&interview, 1, "banana")["gaps"].as_array().unwrap().clone();
    member.turn(&interview, 2, "banana");
    tick(&member, &interview, 2, json!([1])).expect(200);
    assert_eq!(member.get(&format!("{interview}/report")).json["to_study"], json!(missed[1..]));
}

#[test]
fn without_a_model_an_interview_is_no_longer_than_its_topic() {
    let cluster = Cluster::start();
    let node = offline(&cluster);
    let member = node.member(2);
    let interview = member.start_with(json!({"topic": "git", "questions": 20}));
    assert_eq!(member.get(&interview).json["questions"], 1);
    assert!(member.turn(&interview, 1, "It downloads commits.")["next_question"].is_null());
}
