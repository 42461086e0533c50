use serde_json::{Value, json};

use crate::fake::privmsg;
use crate::rig::{Rig, column, events};
use crate::stream::Stream;

fn highlights(stream: &Stream, flags: &str) -> Vec<Value> {
    events(&Rig::new().replay(&stream.recording(), flags), "highlight")
}

fn seconds(highlight: &Value) -> (u64, u64) {
    let second = |key: &str| {
        highlight[key].as_str().unwrap().split(':').fold(0, |sum, it| sum * 60 + it.parse::<u64>().unwrap())
    };
    (second("video_start"), second("video_end"))
}

#[test]
fn a_burst_in_a_quiet_hour_is_the_one_highlight_and_its_clip_starts_before_it() {
    for seed in 0..10 {
        let burst = (0..24).map(|n| (1800.0 + n as f64 * 1.25, format!("b{}", n % 12), format!("look {n}")));
        let found = highlights(&Stream::random(seed, 0..3600, 3).with(burst), "");
        let [(start, end)] = found.iter().map(seconds).collect::<Vec<_>>()[..] else { panic!("{seed}: {found:?}") };
        assert!((1750..1795).contains(&start) && end >= 1830, "{seed}: {start} to {end}");
    }
}

#[test]
fn a_long_surge_is_one_highlight_and_a_chat_that_grows_for_good_is_none() {
    for (seed, usual) in [(1, 6), (2, 6), (3, 12), (4, 30)] {
        let stream = Stream::random(seed, 0..2700, usual);
        let found = highlights(&stream.clone().and(Stream::random(seed, 900..1260, 9 * usual)), "");
        let [(start, end)] = found.iter().map(seconds).collect::<Vec<_>>()[..] else { panic!("{seed}: {found:?}") };
        assert!(start < 900 && (1250..1320).contains(&end), "{seed}: {start} to {end}");
    }
    let grown = Stream::steady(2700, 12).and(Stream::random(1, 900..2700, 240));
    assert_eq!(highlights(&grown, ""), [Value::Null; 0]);
}

#[test]
fn clips_never_overlap_and_share_75_seconds_each() {
    let stream = Stream::steady(3600, 12).and(Stream::random(1, 900..1260, 200));
    let stream =
        stream.burst(2400, 5, 60, "wow").burst(2440, 5, 50, "wow").burst(2530, 5, 55, "wow").burst(3000, 5, 40, "oh");
    let mut clips: Vec<_> = highlights(&stream, "--top 4").iter().map(seconds).collect();
    clips.sort();
    assert!(clips.len() == 4 && clips.is_sorted_by(|a, b| a.1 <= b.0), "{clips:?}");
    assert!((280..=300).contains(&clips.iter().map(|(start, end)| end - start).sum::<u64>()), "{clips:?}");
}

#[test]
fn one_viewer_bots_and_giveaways_do_not_outrank_a_crowd() {
    let flood =
        |from: f64, user: &'static str| (0..300).map(move |n| (from + n as f64 / 10.0, user.into(), "LUL".into()));
    let stream = Stream::steady(3600, 12).with(flood(600.0, "spammer")).with(flood(900.0, "Nightbot"));
    let stream = stream.burst(1200, 20, 300, "!join").burst(1800, 90, 600, "참여").burst(3000, 10, 30, "笑死");
    let found = highlights(&stream, "");
    assert_eq!(column(&found, "cause"), json!(["laughter", "giveaway"]));
    assert_eq!(found[0]["video_start"], "00:49:30");
}

#[test]
fn donations_are_named_as_the_cause_even_if_all_are_anonymous() {
    let rig = Rig::new();
    let gifts =
        Stream::steady(1800, 12).with((0..12).map(|n| (900.0 + n as f64, "anonymous".into(), format!("gift {n}"))));
    let anonymous = r#""user":null,"kind":"donation""#;
    let recording = gifts.recording().replace(r#""user":"anonymous""#, anonymous).replace("id-anonymous", "anonymous");
    assert_eq!(column(&events(&rig.replay(&recording, "--report r.html"), "highlight"), "cause"), json!(["donations"]));
    assert!(rig.read("r.html").contains("made by 12 donations"));
}

#[test]
fn samples_fold_repeats_and_count_viewers() {
    let stretched = |letter: &'static str, viewers: usize| {
        (3..3 + viewers).map(move |n| (900.0, format!("{letter}{n}"), letter.repeat(n)))
    };
    let one_viewer = (0..8).map(|n| (901.0, "spammer".into(), "buy now ".repeat(n % 2 + 1)));
    let stream = Stream::steady(1800, 6).with(stretched("7", 7)).with(stretched("ㅋ", 5)).with(one_viewer);
    let found = highlights(&stream.burst(906, 1, 4, "Clip it"), "");
    let samples = column(found[0]["samples"].as_array().unwrap(), "text");
    assert_eq!(samples.as_array().unwrap()[..3], ["777", "ㅋㅋㅋ", "Clip it"]);
    assert_eq!(samples.to_string().matches("buy now").count(), 1, "{samples}");
}

#[test]
fn find_ranks_the_moments_by_how_many_viewers_said_the_words() {
    let one_viewer = (0..50).map(|_| (2000.0, "spammer".into(), "boss".into()));
    let stream =
        Stream::steady(3600, 12).burst(300, 5, 4, "the BOSSSSS!").burst(900, 5, 9, "보스가 왔다").with(one_viewer);
    let stream = stream.burst(1500, 5, 90, "embossed LUL").burst(2600, 5, 2, "final ｂｏｓｓ");
    let found = highlights(&stream, "--find boss,보스");
    assert_eq!(column(&found, "video_start"), json!(["00:14:30", "00:04:30", "00:42:50", "00:32:50"]));
    assert_eq!(column(&found, "chatters"), json!([9, 4, 2, 1]));
    assert_eq!(column(found[0]["samples"].as_array().unwrap(), "text"), json!(["보스가 왔다"]));
    let rig = Rig::new();
    rig.write("chat.jsonl", &stream.recording());
    let phrase = rig.command("--replay chat.jsonl --quiet").args(["--find", "Final boss"]).output().unwrap().stdout;
    assert_eq!(String::from_utf8(phrase).unwrap().matches("** highlight").count(), 1);
    assert_eq!(highlights(&Stream::default().burst(5, 1, 1, "boss"), "--find boss").len(), 1);
}

#[test]
fn a_live_run_prints_each_highlight_once_as_it_settles_and_then_the_ranking() {
    let rig = Rig::new();
    let viva = rig.start("twitch:demo --window 1h --quiet --highlights h.json");
    let mut peer = rig.twitch.accept().twitch();
    let stream = Stream::steady(640, 12).burst(401, 3, 30, "clip it").burst(631, 3, 90, "wow");
    stream.0.iter().for_each(|said| peer.send(privmsg(said.millis, &said.user, &said.text)));
    let settled = viva.next("highlight");
    assert_eq!(json!([settled["rank"], settled["start"]]), json!([1, "2027-01-15T08:06:10Z"]));
    assert_eq!(settled["samples"][0]["text"], "clip it");
    peer.sync();
    let lines = viva.stop();
    assert_eq!(column(&events(&lines, "highlight"), "start"), json!(["2027-01-15T08:10:00Z"]));
    let ranking = &events(&lines, "ranking")[0]["highlights"];
    assert_eq!(json!([ranking[1]["rank"], ranking[1]["start"]]), json!([2, settled["start"]]));
    assert!(rig.read("h.json").contains("clip it"));
}

#[test]
fn lines_out_of_order_make_no_highlight() {
    let mut stream = Stream::steady(3600, 60).burst(3000, 5, 60, "wow");
    stream.0[600].millis += 1_000_000;
    stream.0[1500..2400].rotate_left(600);
    assert_eq!(column(&highlights(&stream, ""), "video_start"), json!(["00:49:30"]));
}
