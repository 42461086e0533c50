use serde_json::json;

use super::{WEEK, import, overview};
use crate::question_files::SAMPLE;
use crate::support::{Cluster, column, wait_until};

#[test]
fn a_command_gives_every_running_node_a_topic_and_a_fault_changes_nothing() {
    let cluster = Cluster::start();
    let nodes = [cluster.node(&[]), cluster.offline_node(&[])];
    let member = nodes[0].member(4);
    let file = cluster.dir.path().join("Week One.CSV");
    let command = ["admin", "questions", "import", file.to_str().unwrap()];
    std::fs::write(&file, WEEK).unwrap();
    assert!(cluster.output(&[&command[..], &["--preview"]].concat()).contains("2. What is a branch?"));
    assert_eq!(overview(&nodes[0])["topics"], json!([]));
    assert_eq!(cluster.output(&command), "added the topic week-one: 2 questions");

    for member in nodes.iter().map(|node| member.at(node)) {
        wait_until("the node has it", || member.get("/v1/topics").text.contains("Week One"));
        let interview = member.start_with(json!({"topic": "week-one", "in_order": true}));
        assert_eq!(member.turn(&interview, 1, "A snapshot.")["next_question"], "What is a branch?");
        assert!(member.turn(&interview, 2, "A pointer.")["next_question"].is_null());
    }

    let before = cluster.value("select files from topics");
    std::fs::write(&file, format!("{WEEK},An answer alone\n")).unwrap();
    assert!(cluster.failure(&command).to_lowercase().contains("row 4"));
    assert_eq!(import(&nodes[0], "week-one.toml", "name = ").expect(400)["reason"], "bad_question_file");
    assert_eq!(import(&nodes[0], "resume.csv", WEEK).expect(400)["reason"], "bad_question_file");
    assert_eq!(cluster.value("select files from topics"), before);
    cluster.output(&["admin", "questions", "remove", "Week One"]);
    wait_until("the node has dropped it", || !member.get("/v1/topics").text.contains("Week One"));
}

#[test]
fn a_question_without_a_reference_is_asked_only_where_there_is_a_model() {
    let cluster = Cluster::start();
    let offline = cluster.offline_node(&[]);
    let read = import(&offline, "git.csv", &format!("{WEEK}What is a tag?\n")).expect(200);
    assert_eq!([&read["questions"], &read["need_model"]], [3, 1]);
    let member = offline.member(9);
    let refused = member.post("/v1/interviews", json!({"topic": "git", "in_order": true}));
    assert_eq!(refused.expect(400)["reason"], "topic_needs_model");
    for _ in 0..3 {
        let interview = member.start_with(json!({"topic": "git", "questions": 5}));
        let statuses = [1, 2].map(|n| member.turn(&interview, n, "A snapshot."));
        assert!(statuses[1]["state"] == "completed" && statuses[1]["next_n"].is_null());
    }

    let node = cluster.node(&[]);
    let member = member.at(&node);
    let interview = member.start_with(json!({"topic": "git", "in_order": true}));
    (1..=3).for_each(|n| assert_eq!(member.turn(&interview, n, "text")["rank"], "B"));
}

#[test]
fn a_translation_joins_its_topic_and_any_other_file_replaces_it() {
    let cluster = Cluster::start();
    let node = cluster.offline_node(&[]);
    let languages = |name: &str, file: &str| {
        import(&node, name, file).expect(200);
        column(&overview(&node)["topics"], "languages")
    };
    assert_eq!(languages("git.en.toml", SAMPLE), json!([["en"]]));
    assert_eq!(languages("git.ko.toml", &SAMPLE.replace("\"en\"", "\"ko\"")), json!([["en", "ko"]]));
    assert_eq!(languages("git.en.toml", SAMPLE), json!([["en", "ko"]]));
    assert_eq!(languages("git.tsv", "질문\n커밋이란 무엇인가요?\n"), json!([["ko"]]));
}

#[test]
fn a_file_among_the_questions_that_is_not_read_is_reported() {
    let cluster = Cluster::start();
    let dir = cluster.dir.path().join("questions");
    std::fs::create_dir(&dir).unwrap();
    std::fs::write(dir.join("notes.md"), "").unwrap();
    assert!(cluster.output(&["check", "--listen", "127.0.0.1:0"]).contains("notes.md"));
    std::fs::write(dir.join("week.csv"), WEEK).unwrap();
    assert!(cluster.failure(&["check", "--listen", "127.0.0.1:0"]).contains("viva admin questions import"));
    let node = cluster.offline_node(&[]);
    wait_until("the server says so", || node.log().contains("week.csv"));
}

#[test]
fn an_assigned_set_keeps_every_question_and_no_sheet_displaces_a_kind_of_round() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let sheet =
        "question,answer\nWhat is a && b?,And\nWhat is a || b?,Or\nWhat is a.b?,A field\nWhat is a?.b?,Maybe one\n";
    assert_eq!(import(&node, "Design.csv", sheet).expect(400)["reason"], "name_of_a_kind");
    import(&node, "ops.csv", sheet).expect(200);
    assert!(cluster.output(&["admin", "assign", "ops", "--due", "2999-01-01"]).contains("4 questions"));
    assert_eq!(import(&node, "ops.csv", WEEK).expect(409)["reason"], "topic_is_assigned");
    import(&node, "ops.csv", &sheet.replace("Maybe one", "A field if there is an a")).expect(200);
}
