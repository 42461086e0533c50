use serde_json::json;

use crate::rig::{Rig, column, events};
use crate::stream::Stream;
use crate::writers::{TWITCH_DOWNLOADER, WRITERS};

fn stream() -> Stream {
    Stream::steady(4800, 6).burst(600, 4, 20, "보스 <b>|1:23 @ann evil.com \"no\", no").burst(4200, 4, 40, "wow wow")
}

#[test]
fn every_format_gives_the_same_highlights_and_those_with_positions_need_no_start() {
    let rig = Rig::new();
    for writer in &WRITERS {
        rig.write("chat", &stream().written_by(writer));
        let start = if writer.has_positions { "" } else { "--stream-start 2027-01-15T08:00:00Z" };
        let found = events(&rig.start(&format!("--replay chat --quiet {start}")).finish(), "highlight");
        assert_eq!(column(&found, "video_start"), json!(["01:09:30", "00:09:30"]), "{}", writer.name);
    }
}

#[test]
fn each_editor_gets_its_markers_in_the_order_of_the_video() {
    let rig = Rig::new();
    rig.write("chat", &stream().written_by(&TWITCH_DOWNLOADER));
    let files = "--highlights h.txt --highlights h.EDL --highlights h.xml --highlights h.llc.csv";
    rig.start(&format!("--replay chat --quiet --fps 59.94 {files}")).finish();
    let second = "Highlight 2: 보스 b \"no\", no";
    assert_eq!(rig.read("h.txt"), format!("0:00 Start\n9:30 {second}\n1:09:30 Highlight 1: wow\n"));
    assert_eq!(rig.read("h.llc.csv"), "570,635,\"Highlight 2: 보스 b \"\"no\"\", no\"\n4170,4235,Highlight 1: wow\n");
    // 4,170 s are 249,950 frames, which a timecode of 60 a second counts as 1:09:25 and 50.
    let event = "002  001      V     C        02:09:25:50 02:09:25:51 02:09:25:50 02:09:25:51  \r\n";
    assert!(rig.read("h.EDL").ends_with(&format!("{event} |C:ResolveColorBlue |M:Highlight 1: wow |D:3896\r\n")));
    let xml = rig.read("h.xml");
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(&xml, options).unwrap();
    let texts =
        |tag| document.descendants().filter(|it| it.has_tag_name(tag)).filter_map(|it| it.text()).collect::<Vec<_>>();
    assert_eq!((texts("in"), texts("out")), (vec!["34166", "249950"], vec!["38062", "253846"]));
    assert_eq!([texts("timebase")[0], texts("ntsc")[0], texts("name")[1]], ["60", "TRUE", second]);
}

#[test]
fn one_highlight_still_makes_three_chapters_and_none_starts_before_the_video() {
    let rig = Rig::new();
    rig.replay(&Stream::steady(900, 6).burst(600, 4, 20, "wow").recording(), "--highlights h.txt");
    assert_eq!(rig.read("h.txt"), "0:00 Start\n9:30 Highlight 1: wow\n10:35 The stream goes on\n");
    rig.replay(&stream().burst(12, 2, 90, "hi").recording(), "--highlights h.txt");
    assert!(rig.read("h.txt").starts_with("0:00 Highlight 1: hi\n9:30 "));
}

#[test]
fn markers_without_positions_are_refused_and_the_report_is_still_written() {
    let rig = Rig::new();
    rig.write("chat", &stream().recording());
    assert!(rig.refusal("--replay chat --quiet --highlights h.edl --report r.html").contains("give --stream-start"));
    assert!(rig.read("r.html").contains("wow") && !rig.dir.path().join("h.edl").exists());
}

#[test]
fn the_report_links_each_highlight_to_its_time() {
    let (rig, recording) = (Rig::new(), stream().recording());
    for (video, link) in [
        ("twitch.tv/videos/1?t=5s", "https://twitch.tv/videos/1?t=1h9m30s"),
        ("https://www.youtube.com/watch?t=9&v=a-b", "https://www.youtube.com/watch?v=a-b&amp;t=4170s"),
        ("https://chzzk.naver.com/video/7", "https://chzzk.naver.com/video/7?currentTime=4170"),
        ("https://example.com/a.mp4", "https://example.com/a.mp4#t=4170"),
    ] {
        rig.replay(&recording, &format!("--report r.html --video-url {video}"));
        assert!(rig.read("r.html").contains(&format!("<a href=\"{link}\"")), "{link}");
    }
}
