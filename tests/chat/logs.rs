use std::io::{Read, Write};

use jiff::Timestamp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use viva::chat::event::{Event, Kind};
use viva::chat::logs::{self, Player, Remarks};

use crate::fake::EPOCH;
use crate::stream::Stream;
use crate::writers::{Said, TWITCH_DOWNLOADER, WRITERS};

#[derive(Default)]
struct Heard {
    channel: String,
    video_start: Option<i64>,
    /// Each line's Unix second, viewer and text.
    lines: Vec<(i64, String, String)>,
    kinds: Vec<Kind>,
    ids: Vec<[String; 2]>,
    /// The numbers of the lines that a deletion named.
    hidden: Vec<usize>,
}

impl Player for Heard {
    fn play(&mut self, channel: &str, event: Event) {
        self.channel = channel.into();
        match event {
            Event::Line(line) => {
                self.ids.push([line.id.to_string(), line.author().into()]);
                self.kinds.push(line.kind);
                self.lines.push((line.at.as_second(), line.user.unwrap_or_default().into(), line.text.into()));
            }
            Event::Deletion(deletion) => {
                let named = |[id, user]: &[String; 2]| {
                    deletion.id.as_ref().map_or(deletion.user_id.as_ref() == Some(user), |it| it == id)
                };
                self.hidden.extend((0..self.ids.len()).filter(|&n| named(&self.ids[n])));
            }
            _ => {}
        }
    }

    fn start_video(&mut self, at: Timestamp) {
        self.video_start = Some(at.as_second());
    }

    fn wants_more(&mut self) -> bool {
        true
    }
}

fn read(file: impl Read) -> anyhow::Result<(Heard, Remarks)> {
    let mut heard = Heard::default();
    let remarks = logs::read(file, Some(Timestamp::from_millisecond(EPOCH as i64)?), &mut heard)?;
    Ok((heard, remarks))
}

fn expected(chat: &[Said]) -> Vec<(i64, String, String)> {
    chat.iter().map(|said| (said.at().as_second(), said.user.clone(), said.text.clone())).collect()
}

/// Gives a few bytes at a time, so that every token is split somewhere.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let most = buffer.len().min(self.1);
        self.0.read(&mut buffer[..most])
    }
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn each_tools_sample_is_read_with_its_times_kinds_and_deletions() {
    use Kind::*;
    const START: i64 = 1_767_225_600;
    let all = [Chat, Chat, Donation, Subscription];
    let no_bits = [Chat, Chat, Chat, Subscription];
    for (file, channel, start, kinds, hidden) in [
        ("twitchdownloader.json", "twitch:demo", Some(START), &all[..], &[][..]),
        ("twitchdownloader-2021.json", "twitch:demo", Some(START), &all, &[]),
        ("twitchdownloader-relative.txt", "twitch", Some(EPOCH as i64 / 1000), &no_bits, &[]),
        ("chat-downloader.json", "twitch", Some(START), &[Chat, Chat, Chat, Subscription, Chat], &[]),
        ("demo-2026-01-01.log", "twitch", None, &no_bits, &[2, 0]),
        ("irc-raw.txt", "twitch:demo", None, &[Chat, Chat, Donation, Subscription, Chat], &[2, 0]),
        ("replay.live_chat.json", "youtube", Some(START), &[Chat, Chat, Donation], &[1]),
    ] {
        let path = format!("{}/tests/chat/samples/{file}", env!("CARGO_MANIFEST_DIR"));
        let (heard, remarks) = read(std::fs::File::open(path).unwrap()).unwrap();
        assert_eq!((&*heard.channel, heard.video_start, remarks.skipped), (channel, start, 0), "{file}");
        assert_eq!((&heard.kinds[..], &heard.hidden[..]), (kinds, hidden), "{file}");
        assert!(heard.lines[1].0 - start.unwrap_or(START) == 65 && heard.lines[1].2.starts_with("ㅋㅋ "), "{file}");
    }
}

#[test]
fn older_and_live_forms_are_read() {
    let comment = r#"{"content_offset_seconds":5.5,"created_at":"2027-01-15T08:00:05.5Z","message":{"body":"hi"}}"#;
    let left_later = comment.replace("\"message", r#""source":"comment","message"#);
    let live = r#"{"replayChatItemAction":{"actions":[{"addChatItemAction":{"item":{"liveChatTextMessageRenderer":{
        "message":{"runs":[{"text":"hi"}]},"timestampUsec":"1800000005000000"}}}}]},"videoOffsetTimeMsec":"-2000","isLive":true}"#;
    for (file, start) in [
        (format!(r#"{{"emotes":{{"a":["\"}}"]}},"comments":[{left_later},{comment}],"_next":"x"}}"#), Some(0)),
        (
            format!(
                "{{\n \"video\": {{\"created_at\": \"0001-01-01T00:00:00Z\"}},\n \"comments\": [\n{comment}\n]\n}}"
            ),
            Some(0),
        ),
        (
            r#"[{"contentOffsetSeconds":5,"commenter":null,"message":{"fragments":[{"text":"h"},{"text":"i"}]}}]"#
                .into(),
            Some(0),
        ),
        (r#"{"message_type":"text_message","timestamp":1800000005000000,"message":"hi"}"#.into(), None),
        (live.replace('\n', ""), Some(7)),
        ("[2027-01-15 08:00:05.250 UTC] ann: hi".into(), None),
        ("# Start logging at 2027-01-15 03:00:00 Eastern Standard Time\n[03:00:05]  ann: hi".into(), None),
        ("# Start logging at 2027-01-15 00:59:00 Pacific Daylight Time\n[1:00:05 AM] ann: hi".into(), None),
    ] {
        let (heard, remarks) = read(file.as_bytes()).unwrap();
        let from_epoch = |second| second - EPOCH as i64 / 1000;
        let lines: Vec<_> = heard.lines.iter().map(|(at, _, text)| (from_epoch(*at), &**text)).collect();
        assert_eq!((lines, heard.video_start.map(from_epoch), remarks.skipped), (vec![(5, "hi")], start, 0), "{file}");
        assert_eq!(remarks.warning.is_some(), file.contains("isLive"));
    }
}

#[test]
fn every_wording_of_a_deletion_names_its_line_and_a_viewer_cannot_forge_one() {
    let item = r#"{"message_type":"text_message","timestamp":1,"message_id":"m","author":{"id":"u"},"message":"hi"}"#;
    let logged = "# Start logging at 2027-01-15 08:00:00 UTC\n[08:00:01] bo: ann has been banned\n[08:00:02] ann: a rather long line of text\n[08:00:03]";
    let action = (WRITERS[8].entry)(0, &Said { millis: 1, user: "ann".into(), text: "hi".into() });
    for file in [
        format!(r#"{item} {{"message_type":"delete_message","target_message_id":"m"}}"#),
        format!(r#"{item} {{"message_type":"ban_user","author":{{"target_id":"u"}}}}"#),
        format!(r#"{item} {{"message_type":"ban_user","author":{{"id":"u"}}}}"#),
        format!(
            r#"{action}{{"replayChatItemAction":{{"actions":[{{"removeChatItemByAuthorAction":{{"externalChannelId":"id-ann"}}}}]}}}}"#
        ),
        format!("{logged} A message from ann was deleted: a rather long line of…"),
        format!("{logged} mod deleted message from ann saying: a rather…"),
        format!("{logged} Ann has been permanently banned."),
        format!("{logged} mod timed out ann for 10m: rude"),
        "[2027-01-5 08:00:02] #demo ann: hi\n[2027-01-5 08:00:03] #demo ann has been timed out for 600 seconds".into(),
    ] {
        let (heard, remarks) = read(file.as_bytes()).unwrap();
        assert_eq!((heard.hidden, remarks.skipped), (vec![heard.lines.len() - 1], 0), "{file}");
    }
}

#[test]
fn what_is_no_log_is_refused_with_the_cause() {
    for (file, cause) in [
        ("", "no chat"),
        ("[ ]", "no chat"),
        ("ann: hi\nbo: hello", "text with times"),
        (r#"{"name": "a package", "list": [1]}"#, "yt-dlp"),
        ("[{\"a\": 1}]", "Chatterino"),
        ("[12:00:00] INFO started", "not known"),
        ("# Start logging at 2027-01-15 08:00:00 UTC\n[08:00] ann: hi", "line 2: it has no time with seconds"),
    ] {
        let said = read(file.as_bytes()).err().unwrap().to_string();
        assert!(said.contains(cause), "{file}: {said}");
    }
}

#[test]
fn a_newest_first_export_is_turned_round() {
    let stream = Stream::steady(4000, 60);
    for writer in &WRITERS[6..8] {
        let reversed: String = stream.written_by(writer).split_inclusive('\n').rev().collect();
        assert!(read(&gzipped(reversed.as_bytes())[..]).unwrap().0.lines == expected(&stream.0), "{}", writer.name);
    }
}

#[test]
fn images_and_lines_of_any_size_are_stepped_over() {
    let stream = Stream::steady(3, 60);
    let huge = || std::io::repeat(b'A').take(3 << 20);
    let rest = stream.written_by(&TWITCH_DOWNLOADER).replacen('{', "\"}]},", 1);
    let (heard, remarks) =
        read(br#"{"embeddedData":{"thirdParty":[{"data":""#.chain(huge()).chain(rest.as_bytes())).unwrap();
    assert_eq!((heard.lines, remarks.skipped), (expected(&stream.0), 0));
    let lines = stream.recording();
    let (heard, remarks) = read(lines.as_bytes().chain(huge()).chain(&b"\n"[..]).chain(lines.as_bytes())).unwrap();
    assert_eq!((heard.lines.len(), remarks.skipped), (6, 1));
}

fn chat() -> impl Strategy<Value = Vec<Said>> {
    let line = (1..9_000_000u64, "[a-z][a-z0-9_]{2,9}", r##"[a-z{"#\[]([ a-z:;@"\\{}\[\],한😀]{0,30}[a-z한])?"##);
    prop::collection::vec(line, 4..12).prop_map(|lines| {
        let mut chat: Vec<_> = lines.into_iter().map(|(millis, user, text)| Said { millis, user, text }).collect();
        chat.sort_by_key(|said| said.millis);
        chat
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_chat_comes_back_however_the_file_is_saved(chat in chat(), writer in 0..WRITERS.len(), way in 0..5, piece in 2..300usize) {
        let text = Stream(chat.clone()).written_by(&WRITERS[writer]);
        let bytes = match way {
            0 => text.into_bytes(),
            1 => format!("\u{feff}\r\n{}", text.replace('\n', " \r\n\r\n")).into_bytes(),
            2 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            3 => text.replace('\n', "\r").into_bytes(),
            _ => gzipped(text.as_bytes()),
        };
        let (heard, remarks) = read(Trickle(&bytes, piece)).unwrap();
        prop_assert_eq!((heard.lines, remarks.skipped), (expected(&chat), 0));
    }

    #[test]
    fn a_damaged_entry_costs_only_itself_and_is_counted(chat in chat(), writer in 0..WRITERS.len(), at in 0.0..1.0, is_cut: bool) {
        let (writer, mut chat) = (&WRITERS[writer], chat);
        let (text, entry) = (Stream(chat.clone()).written_by(writer), (writer.entry)(2, &chat[2]));
        let start = text.find(&entry).unwrap();
        let (mut bytes, at) = (text.into_bytes(), start + 1 + (at * (entry.len() - 1) as f64) as usize);
        // A line of plain text that is cut short is still a line.
        let end = if is_cut && entry.starts_with('{') { start + entry.len() } else { at };
        bytes.splice(at..end, (at == end).then_some(0xff));
        chat.remove(2);
        let (heard, remarks) = read(&bytes[..]).unwrap();
        prop_assert_eq!((heard.lines, remarks.skipped), (expected(&chat), 1));
    }

    #[test]
    fn a_download_that_broke_off_gives_what_it_has(kept in 0.5..0.95, is_gzipped: bool) {
        static WHOLE: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| Stream::steady(30, 60).written_by(&TWITCH_DOWNLOADER));
        let bytes = if is_gzipped { gzipped(WHOLE.as_bytes()) } else { WHOLE.clone().into_bytes() };
        let (heard, remarks) = read(&bytes[..(bytes.len() as f64 * kept) as usize]).unwrap();
        prop_assert!(!heard.lines.is_empty() && remarks.skipped > 0);
        prop_assert!(expected(&Stream::steady(30, 60).0).starts_with(&heard.lines));
    }

    #[test]
    fn no_damage_makes_a_reader_panic(
        chat in chat(),
        writer in 0..WRITERS.len(),
        edits in prop::collection::vec((0.0..1.0, 0..30usize, r#"[ @:;="\\{}\[\],#\n0-9e한-]{0,9}"#), 1..9),
    ) {
        let mut bytes = Stream(chat).written_by(&WRITERS[writer]).into_bytes();
        for (at, cut, junk) in edits {
            let at = (at * bytes.len() as f64) as usize;
            bytes.splice(at..bytes.len().min(at + cut), junk.bytes());
        }
        let _ = read(&bytes[..]);
    }
}
