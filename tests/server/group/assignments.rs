use serde_json::{Value, json};

use super::{WEEK, import, overview};
use crate::support::{Behaviour, Cluster, Member, column};

fn answer(cluster: &Cluster, member: &Member, interview: &str, ranks: &str) {
    for (n, rank) in (1..).zip(ranks.chars()) {
        let verdict = json!({"rank": rank, "feedback": "PRIVATE", "next_question": format!("PRIVATE {n}?")});
        cluster.model.behave(Behaviour::Say(verdict.to_string()));
        member.turn(interview, n, "PRIVATE");
    }
}

fn counts(period: &Value) -> Value {
    period["questions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| json!([one["question"], one["missed"], one["tried"]]))
        .collect()
}

#[test]
fn an_assignment_is_asked_exactly_and_its_misses_show_only_once_closed_and_over_three_members() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    import(&node, "=week.csv", WEEK).expect(200);
    let assign = |due: &str| node.admin().post("/v1/admin/assignments", json!({"topic": "=week", "due_at": due}));
    assert_eq!(assign("2020-01-01T00:00:00Z").expect(400)["reason"], "due_in_the_past");
    let id = assign("2999-01-01T00:00:00Z").expect(201)["id"].clone();
    let owner = Member { id: String::new(), client: node.with_key(&cluster.output(&["admin", "access-token"])) };
    let members = [node.member(5), node.member(5), node.member(5), owner];
    for (member, ranks) in members.iter().zip(["FA", "CA", "A", "FF"]) {
        assert_eq!(column(&member.get("/v1/me/group").json["assignments"], "finished"), json!([false]));
        let interview = member.start_with(json!({"assignment": id, "language": "ko"}));
        answer(&cluster, member, &interview, ranks);
        member.act(&interview, "end").expect(200);
    }
    answer(&cluster, &members[0], &members[0].start_with(json!({"assignment": id})), "A");

    let open = overview(&node);
    assert_eq!((&open["misses"], open["members"].as_array().unwrap().len()), (&json!([]), 4));
    let finished = |member: &Member| member.get("/v1/me/group").json["assignments"][0]["finished"] == true;
    assert_eq!(members.each_ref().map(finished), [true, true, false, true]);
    assert_eq!(node.admin().delete("/v1/admin/topics/=week").expect(409)["reason"], "topic_is_assigned");
    cluster.output(&["admin", "close", "=Week"]);

    let closed = overview(&node);
    assert_eq!(counts(&closed["misses"][0]), json!([["What is a commit?", 2, 3]]));
    assert_eq!(closed["misses"][0]["topics"], json!([{"topic_name": "=week", "tried": 3, "missed": 2}]));
    members[0].post("/v1/interviews", json!({"assignment": id})).refused(404, "not_found");
    members[0].delete("/v1/me/account").expect(204);
    assert_eq!(overview(&node)["misses"], closed["misses"]);
    let [people, misses] =
        ["members", "misses"].map(|table| node.admin().get(&format!("/v1/admin/group/export?table={table}")).text);
    assert!(
        people.matches(",finished\n").count() == 2 && misses.contains("'=week,'=week,3,2,What is a commit?"),
        "{people}{misses}"
    );
    assert!(!(closed.to_string() + &people + &misses).contains("PRIVATE"));
    assert_eq!(cluster.output(&["admin", "group", "misses", "--csv"]), misses.trim());
}

#[test]
fn a_finished_week_shows_only_the_banks_questions() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    import(&node, "one.csv", "question\nWhat is a tag?\n").expect(200);
    for rank in ["DD", "BD", "FD"] {
        let member = node.member(4);
        for subject in ["topic", "custom_topic"] {
            answer(&cluster, &member, &member.start_with(json!({subject: "one", "questions": 2})), rank);
        }
    }
    assert_eq!(overview(&node)["misses"], json!([]));
    let a_week_later = "delete from weeks; update turns set closed_at = closed_at - interval '7 days';
                        update interviews set started_at = started_at - interval '7 days'";
    cluster.sql().batch_execute(a_week_later).unwrap();
    assert_eq!(counts(&overview(&node)["misses"][0]), json!([["What is a tag?", 2, 3]]));
    assert!(!cluster.value("select json_agg(misses) from weeks").to_string().contains("PRIVATE"));
}

#[test]
fn a_streak_counts_days_and_the_ranking_only_a_graders_first_tries_by_those_who_joined() {
    let cluster = Cluster::start();
    let (node, offline) = (cluster.node(&[]), cluster.offline_node(&[]));
    let (member, shy) = (node.member(9), node.member(9));
    let standing = || member.get("/v1/me/group").expect(200);
    let go_back = |days| {
        cluster
            .sql()
            .batch_execute(&format!("update members set practised_at = practised_at - interval '{days} days'"))
            .unwrap()
    };
    for (days_since, streak) in [(0, 1), (0, 1), (1, 2), (1, 3), (7, 1)] {
        go_back(days_since);
        answer(&cluster, &member, &member.start(1), "A");
        assert_eq!(standing()["streak"], streak);
    }

    let ticked = member.start(1);
    member.at(&offline).turn(&ticked, 1, "text");
    member.put(&format!("{ticked}/turns/1/points"), json!({"made": [1, 2]})).expect(200);
    member.act(&ticked, "turns/1/retake").expect(200);
    assert_eq!(member.turn(&ticked, 2, "text")["rank"], "A");
    answer(&cluster, &shy, &shy.start(1), "A");
    let joined = member.put("/v1/me/ranking", json!({"joined": true})).expect(200);
    assert_eq!(joined["ranking"], json!([{"name": "Test member", "good_answers": 1, "is_you": true}]));
    assert_eq!(shy.get("/v1/me/group").json["ranking"], json!([]));
    go_back(7);
    assert_eq!([&standing()["streak"], &standing()["ranking"][0]["good_answers"]], [0, 0]);
}
