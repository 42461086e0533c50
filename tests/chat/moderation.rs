use serde_json::{Value, json};

use crate::fake::privmsg;
use crate::rig::{Model, Rig, column, events};
use crate::stream::Stream;

fn deletion(key: &str, value: &str) -> String {
    json!({"event": "deletion", "channel": "twitch:demo", "at": "2027-01-15T08:15:01Z", key: value}).to_string() + "\n"
}

#[test]
fn hidden_words_are_in_nothing_for_sharing_however_late_the_moderator_is() {
    let trolls = ["troll", "crony"].map(|name| (901.0, name.into(), "is this a slur 💩?".into()));
    let stream = Stream::steady(1800, 6).burst(900, 5, 12, "wow").with(trolls);
    let recording = stream.recording();
    let files = "--report r.html --highlights h.json --highlights h.csv";
    let rig = Rig::new();
    let shared = || rig.read("r.html") + &rig.read("h.json") + &rig.read("h.csv");
    assert!(rig.replay(&recording, files).concat().contains("slur") && shared().matches("slur").count() >= 4);
    let line: Value = serde_json::from_str(recording.lines().find(|it| it.contains("crony")).unwrap()).unwrap();
    let hiding = deletion("user_id", "id-troll") + &deletion("id", line["id"].as_str().unwrap());
    // In its window, just after it, and at the stream's end.
    for (second, is_in_time_for_the_output) in [(910, true), (990, true), (1800, false)] {
        let mut lines: Vec<_> = recording.split_inclusive('\n').collect();
        lines.insert(stream.0.partition_point(|said| said.millis < second * 1000), &hiding);
        let output = rig.replay(&lines.concat(), files).concat();
        assert!(shared().contains("wow") && !shared().contains("slur"), "{second}");
        assert_eq!(output.contains("slur") || output.contains('💩'), !is_in_time_for_the_output, "{second}");
    }
}

#[test]
fn a_raid_of_spammers_who_are_banned_at_once_is_no_highlight_and_a_time_out_ends() {
    let stream = Stream::steady(910, 6).burst(900, 5, 40, "spam");
    let bans: String = (0..40).map(|n| deletion("user_id", &format!("id-b900_{n}"))).collect();
    let later = Stream::default().with((0..2).map(|n| (1000.0, format!("b900_{n}"), "sorry".into())));
    let lines = Rig::new().replay(&(stream.recording() + &bans + &later.recording().replace("-8000-", "-9000-")), "");
    assert!(events(&lines, "highlight").is_empty() && !lines.concat().contains("spam"));
    assert_eq!(events(&lines, "analysis").pop().unwrap()["terms"], json!([{"text": "sorry", "count": 2}]));
}

#[test]
fn a_summary_of_a_line_that_is_hidden_later_leaves_the_report() {
    let (rig, model) = (Rig::new(), Model::start());
    let viva = rig.start(&format!("twitch:demo --window 100ms --quiet --report r.html {}", model.flags));
    let mut peer = rig.twitch.accept().twitch();
    for (n, user, summary) in [(1, "ann", "kind words"), (2, "troll", "someone said a slur")] {
        peer.send(privmsg(n, user, "a line"));
        model.call().answer(summary);
        assert_eq!(viva.next("analysis")["summary"], summary);
    }
    peer.send(privmsg(3, "troll", "a line"));
    let running = model.call();
    peer.send("@target-user-id=id-troll :tmi.twitch.tv CLEARCHAT #demo :troll\r\n");
    peer.sync();
    running.answer("a slur again");
    assert_eq!(column(&events(&viva.stop(), "analysis"), "summary"), json!([null]));
    assert!(rig.read("r.html").contains("kind words") && !rig.read("r.html").contains("slur"));
}
