//! Feedback and replies, sent as they are written.

use serde_json::{Value, json};

use crate::support::{Behaviour, Cluster, Member, wait_until};

type Event = (String, Value);

fn stream(member: &Member, interview: &str, n: u32, text: &str) {
    member.put(&format!("{interview}/answers/{n}"), json!({"text": text, "stream": true})).expect(202);
}

fn next_text(events: &mut impl Iterator<Item = Event>) -> Value {
    events.find(|(name, _)| name == "feedback" || name == "reply").unwrap().1
}

/// The texts up to the next status that is not pending, and that status.
fn until_result(events: &mut impl Iterator<Item = Event>) -> (Vec<String>, Value) {
    let mut texts = Vec::new();
    for (_, data) in events {
        match data["state"].as_str() {
            None => texts.push(data["text"].as_str().unwrap().into()),
            Some("pending") => {}
            Some(_) => return (texts, data),
        }
    }
    panic!("the stream ended");
}

#[test]
fn text_arrives_before_the_result_on_any_node_and_front_end_even_for_a_client_that_comes_late() {
    let cluster = Cluster::start();
    let (node, other) = (cluster.node(&[]), cluster.node(&["--front", "tiny-http"]));
    let member = node.member(3);
    let interview = member.start(3);
    let mut early = member.at(&other).all_events(&interview);
    cluster.model.behave(Behaviour::Begin);
    stream(&member, &interview, 1, "한\n\nevent: answer");
    assert_eq!(next_text(&mut early), json!({"n": 1, "text": "On:"}));
    let mut late = [member.all_events(&interview), member.at(&other).all_events(&interview)];
    late.iter_mut().for_each(|events| assert_eq!(next_text(events)["text"], "On:"));

    cluster.model.behave(Behaviour::Grade);
    for mut events in late.into_iter().chain([early]) {
        let (texts, status) = until_result(&mut events);
        assert_eq!(["On:", &texts.concat()].concat(), status["feedback"]);
    }

    let mut events = member.all_events(&interview).skip(1);
    member.put(&format!("{interview}/remarks/1"), json!({"turn": 1, "text": "Why?", "stream": true})).expect(202);
    assert_eq!(events.nth(1).unwrap(), ("reply".into(), json!({"n": 1, "text": "About: Why?"})));
    member.outcome(&format!("{interview}/remarks/1"));
    member.answer(&interview, 2, "Not streamed").expect(202);
    assert_eq!((until_result(&mut events).0.len(), until_result(&mut events).0.len()), (0, 0));
    assert_eq!(cluster.model.calls()[2]["stream"], false);
}

#[test]
fn a_stream_that_breaks_off_is_free_and_after_three_the_text_arrives_only_whole() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(1);
    let interview = member.start(1);
    let mut events = member.all_events(&interview);
    for _ in 0..3 {
        cluster.model.behave(Behaviour::Begin);
        stream(&member, &interview, 1, "text");
        assert_eq!(next_text(&mut events), json!({"n": 1, "text": "On:"}));
        cluster.model.behave(Behaviour::Cut);
        assert_eq!(until_result(&mut events).1["error_reason"], "model_cut_off");
    }
    assert_eq!((member.tokens(), cluster.model.calls().len()), (1, 3));

    cluster.model.behave(Behaviour::Begin);
    stream(&member, &interview, 1, "text");
    cluster.model.wait_for_calls(4);
    cluster.model.behave(Behaviour::Grade);
    assert_eq!(until_result(&mut events).0, ["On: text"]);
    cluster.assert_audit_is_clean();
}

#[test]
fn deleting_closes_the_call_and_is_free_only_before_the_first_piece() {
    let cluster = Cluster::start();
    let (node, other) = (cluster.node(&[]), cluster.node(&[]));
    let member = node.member(2);
    for (calls, behaviour, job, tokens) in
        [(1, Behaviour::Hold, "answers", 2), (2, Behaviour::Begin, "answers", 1), (3, Behaviour::Begin, "remarks", 0)]
    {
        let interview = member.start(2);
        cluster.model.behave(behaviour);
        let mut body = json!({"text": "PRIVATE", "stream": true});
        if job == "remarks" {
            body["turn"] = 1.into();
        }
        member.put(&format!("{interview}/{job}/1"), body).expect(202);
        cluster.model.wait_for_calls(calls);
        if calls > 1 {
            next_text(&mut member.all_events(&interview));
        }
        member.at(&other).delete(&interview).expect(204);
        wait_until("the call is closed", || cluster.model.open_calls() == 0);
        assert_eq!(member.tokens(), tokens);
    }
    assert!(!cluster.dump().contains("PRIVATE"));
    cluster.assert_audit_is_clean();
}

#[test]
fn after_a_takeover_the_text_starts_again_and_is_charged_once() {
    let cluster = Cluster::start();
    let (node, other) = (cluster.node(&["--lease=1s"]), cluster.node(&["--lease=1s"]));
    let member = node.member(2);
    let interview = member.start(1);
    let mut events = member.at(&other).all_events(&interview);
    cluster.model.behave(Behaviour::Begin);
    stream(&member, &interview, 1, "text");
    next_text(&mut events);
    drop(node);
    assert_eq!(next_text(&mut events), json!({"n": 1, "text": "On:", "restart": true}));
    cluster.model.behave(Behaviour::Grade);
    assert_eq!((until_result(&mut events).0.concat(), member.at(&other).tokens()), (" text".into(), 1));
}

#[test]
fn an_exam_streams_nothing_and_an_offline_grade_comes_in_one_piece() {
    let cluster = Cluster::start();
    let node = cluster.offline_node(&[]);
    let member = node.member(2);
    for exam in [true, false] {
        let interview = member.start_with(json!({"topic": "databases", "questions": 2, "exam": exam}));
        let mut events = member.all_events(&interview);
        stream(&member, &interview, 1, "An index.");
        let (texts, status) = until_result(&mut events);
        assert_eq!((texts.len(), texts.first().map(String::as_str)), (usize::from(!exam), status["feedback"].as_str()));
    }
}
