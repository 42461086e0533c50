use serde_json::{Value, json};

use crate::fake::privmsg;
use crate::rig::{Model, Rig, events};
use crate::stream::Stream;

/// Six hours of a line every 2 s, with a small burst at 1:00:00 and a large one at 4:00:00.
fn six_hours() -> String {
    let stream = Stream::steady(6 * 3600, 30).burst(3600, 5, 30, "wow");
    stream
        .with((0..100).map(|n| (14400.0 + n as f64 / 10.0, format!("=cmd({n})"), "<script>ㅋㅋ;=1+1".into())))
        .recording()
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
    assert_eq!(json!(found), json!([["03:59:30", "04:00:40", "@SUM(1)"], ["00:59:30", "01:00:35", null]]));
    assert_eq!(serde_json::from_str::<Vec<Value>>(&rig.read("h.json")).unwrap(), highlights);
    assert!(rig.read("h.CSV").contains(",100,0,glad,'@SUM(1),'=cmd(0): <script>ㅋㅋ;'=1+1 | "));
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
        ("--replay notes.json --report r.html", "TwitchDownloader"),
        ("--replay notes.json --highlights ./notes.json", "named twice"),
        ("--replay notes.json --stream-start 2027-01-02T20:00", "its offset"),
        ("twitch:demo --report nowhere/r.html", "cannot write nowhere"),
        ("twitch:demo --highlights h.edl", "give --stream-start"),
        ("twitch:a twitch:b --highlights h.xml --stream-start 2027-01-02T20:00Z", "name one channel"),
        ("twitch:demo --highlights h.doc", ".llc.csv"),
        ("--replay notes.json --fps 59.5", "59.94"),
        ("--replay notes.json --video-url javascript:alert(1)", "https://"),
        ("--replay notes.json --find ,", "a word to look for"),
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
    assert!(rig.read("r.html").contains(&format!("damaged lines skipped: {}<", events(&lines, "dropped")[0]["count"])));
}

#[test]
fn two_nights_in_one_recording_have_their_dates_their_zone_and_each_its_own_usual() {
    let rig = Rig::new();
    let second_night = (0..3600).map(|n| (86_400.0 + n as f64 / 2.0, format!("v{}", n % 900), format!("line {n}")));
    let stream = Stream::steady(1800, 12).burst(900, 5, 40, "wow").with(second_night).burst(86_700, 5, 150, "wow");
    rig.write("chat.jsonl", &stream.recording());
    let run = rig.command("--replay chat.jsonl --quiet --report r.html").env("TZ", "KST-9").output().unwrap();
    assert!(run.status.success());
    let report = rig.read("r.html");
    for part in [
        "From 2027-01-15 17:00 (UTC+09:00) to 2027-01-16 17:30",
        "<b>2027-01-15 17:14:30 to",
        "<b>2027-01-16 17:04:30 to",
    ] {
        assert!(report.contains(part), "{part}");
    }
    assert_eq!(report.matches("<li ").count(), 2);
}

#[test]
fn a_report_that_cannot_be_written_whole_leaves_the_last_good_one() {
    let rig = Rig::new();
    rig.write("chat.jsonl", &Stream::steady(600, 30).recording());
    rig.write("kept.html", "the last good one");
    std::os::unix::fs::symlink("kept.html", rig.dir.path().join("r.html")).unwrap();
    // To the writer, a limit on a file's size is a full disk.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" chat --replay chat.jsonl --quiet --report r.html";
    let mut shell = std::process::Command::new("sh");
    let run =
        shell.args(["-c", script, env!("CARGO_BIN_EXE_viva")]).current_dir(&rig.dir).env_clear().output().unwrap();
    assert!(!run.status.success() && String::from_utf8_lossy(&run.stderr).contains("cannot write r.html"));
    assert_eq!((&*rig.read("r.html"), rig.dir.path().read_dir().unwrap().count()), ("the last good one", 3));
    rig.start("--replay chat.jsonl --quiet --report r.html").finish();
    assert!(rig.read("kept.html").contains("Messages: 300 "));
}
