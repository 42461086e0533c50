use serde_json::{Value, json};

use crate::fake::{EPOCH, privmsg};
use crate::rig::{Model, Rig, events};

/// Six hours of a line every 2 s, with a small burst at 1:00:00 and a large one at 4:00:00.
fn six_hours() -> String {
    let line = |second: u64, user: &str, text: &str| {
        let at = jiff::Timestamp::from_second((EPOCH / 1000 + second) as i64).unwrap();
        json!({"event": "message", "channel": "twitch:demo", "at": at, "user": user, "text": text}).to_string() + "\n"
    };
    let second = |second| match second {
        3600..3605 => line(second, "bo", "wow").repeat(6),
        14400..14410 => line(second, "=cmd()", "<script>ㅋㅋ;=1+1").repeat(20),
        _ => line(second, "ann", "hello").repeat(second as usize % 2),
    };
    (0..6 * 3600).map(second).collect()
}

#[test]
fn highlights_are_ranked_aligned_and_safe_and_the_best_gets_the_call() {
    let (rig, model) = (Rig::new(), Model::start());
    rig.write("chat.jsonl", &six_hours());
    let files = "--highlights h.json --highlights h.CSV --report r.html --stream-start 2027-01-15T17:00:00+09:00";
    let viva = rig.start(&format!("--replay chat.jsonl {files} --calls-per-minute 1 {}", model.flags));
    model.call().answer("@SUM(1)");
    let lines = viva.finish();
    assert!(model.calls.is_empty());
    let analyses = events(&lines, "analysis");
    assert_eq!((analyses.len(), analyses.iter().any(|it| it["spike"] == true)), (720, true));
    let highlights = events(&lines, "highlight");
    let found: Vec<_> =
        highlights.iter().map(|it| json!([it["video_start"], it["video_end"], it["summary"]])).collect();
    assert_eq!(json!(found), json!([["04:00:00", "04:00:10", "@SUM(1)"], ["01:00:00", "01:00:05", null]]));
    assert_eq!(serde_json::from_str::<Vec<Value>>(&rig.read("h.json")).unwrap(), highlights);
    assert!(rig.read("h.CSV").contains(",200,200,0,glad,'@SUM(1),'=cmd(): <script>ㅋㅋ;'=1+1\n"));
    assert!(rig.read("r.html").contains("&lt;script&gt;") && !rig.read("r.html").contains("<script"));
}

#[test]
fn a_recording_replays_as_it_was_seen_even_after_a_crash_and_a_windows_editor() {
    let rig = Rig::new();
    rig.write("chat.jsonl", r#"{"event":"mess"#);
    let viva = rig.start("twitch:demo --record chat.jsonl");
    let mut peer = rig.twitch.accept().twitch();
    peer.send(privmsg(1, "ann", "\"안녕\" \\"));
    let seen = viva.next("message");
    viva.interrupt();
    viva.finish();
    rig.write("chat.jsonl", &format!("\u{feff}\r\n{}", rig.read("chat.jsonl").replace('\n', " \r\n\r\n")));
    let lines = rig.start("--replay chat.jsonl").finish();
    assert_eq!((events(&lines, "message"), &events(&lines, "dropped")[0]["count"]), (vec![seen], &json!(1)));
    assert_eq!(events(&lines, "analysis")[0]["note"], "no model was used: --llm is offline");
}

#[test]
fn bad_input_names_its_cause_and_loses_nothing() {
    let rig = Rig::new();
    rig.write("notes.json", "hello\n");
    let model = Model::start().flags;
    for (flags, cause) in [
        ("--replay notes.json --report r.html", "not a recording"),
        ("--replay notes.json --highlights ./notes.json", "named twice"),
        ("--replay notes.json --stream-start 2027-01-02T20:00", "its offset"),
        ("twitch:demo --report nowhere/r.html", "cannot write nowhere"),
        ("twitch:demo --bot", "needs a model"),
        (&format!("twitch:demo --bot {model}"), "viva chat login twitch"),
        ("chzzk:N1abCd", "32 hex digits"),
    ] {
        let said = rig.refusal(flags);
        assert!(said.contains(cause), "{said}");
    }
    assert!(!rig.dir.path().join("r.html").exists());
    assert_eq!(rig.read("notes.json"), "hello\n");
}

#[test]
fn a_line_that_a_moderator_hid_is_in_no_highlight() {
    let rig = Rig::new();
    let ban = json!({"event": "deletion", "channel": "twitch:demo", "at": "2027-01-15T14:00:00Z", "user_id": "bo"});
    rig.write("chat.jsonl", &format!("{}{ban}", six_hours()));
    let highlights = events(&rig.start("--replay chat.jsonl --quiet").finish(), "highlight");
    assert_eq!((&highlights[1]["messages"], &highlights[1]["samples"]), (&json!(30), &json!([])));
}

#[test]
fn a_damaged_recording_gives_every_line_that_is_still_whole() {
    let (rig, mut random) = (Rig::new(), fastrand::Rng::with_seed(6));
    let times = ["2027-01-15T08:00:00Z", "1970-01-01T00:00:00Z", "9999-12-30T22:00:00Z", "-009999-01-02T01:59:59Z"];
    let (mut recording, mut whole) = (Vec::new(), 0);
    for _ in 0..2000 {
        let (at, text): (_, String) = (random.choice(times), (0..9).map(|_| random.char(..'\u{3000}')).collect());
        let mut line =
            json!({"event": "message", "channel": "twitch:demo", "at": at, "text": text}).to_string().into_bytes();
        match random.u8(..3) {
            0 => line.truncate(random.usize(..line.len())),
            1 => line.insert(random.usize(..line.len()), 0xff),
            _ => whole += 1,
        }
        recording.extend(line.into_iter().chain([b'\n']));
    }
    std::fs::write(rig.dir.path().join("chat.jsonl"), recording).unwrap();
    let lines = rig.start("--replay chat.jsonl --report r.html --stream-start 2027-01-15T08:00:00Z").finish();
    assert_eq!(events(&lines, "message").len(), whole);
    assert!(rig.read("r.html").contains(&format!("Messages: {whole} ")));
}
