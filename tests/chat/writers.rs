//! Writes chat as each tool does, with the fields that a real file has. The benchmark uses them too.

use std::io::{self, Write};

use jiff::Timestamp;
use serde_json::json;

use crate::fake::{EPOCH, privmsg};

#[derive(Clone, Debug)]
pub struct Said {
    /// From the video's start, which is at `EPOCH`.
    pub millis: u64,
    pub user: String,
    pub text: String,
}

pub struct Writer {
    pub name: &'static str,
    pub has_positions: bool,
    /// What comes before the entries, between them and after them.
    pub frame: [&'static str; 3],
    /// Given the line's number.
    pub entry: fn(usize, &Said) -> String,
}

const LINES: [&str; 3] = ["", "\n", "\n"];

pub const RECORDING: Writer = Writer { name: "viva's recording", has_positions: false, frame: LINES, entry: message };
pub const TWITCH_DOWNLOADER: Writer = Writer {
    name: "TwitchDownloader JSON",
    has_positions: true,
    frame: [r#"{"streamer":{"name":"Demo","id":1},"video":{"start":0},"comments":["#, ",", r#"],"embeddedData":null}"#],
    entry: comment,
};
pub const WRITERS: [Writer; 9] = [
    RECORDING,
    TWITCH_DOWNLOADER,
    Writer { name: "TwitchDownloader text", has_positions: true, frame: LINES, entry: relative },
    Writer { name: "chat-downloader array", has_positions: true, frame: ["[\n", ",\n", "\n]"], entry: item },
    Writer { name: "chat-downloader lines", has_positions: true, frame: LINES, entry: item },
    Writer {
        name: "Chatterino",
        has_positions: false,
        frame: ["# Start logging at 2027-01-15 23:00:00 UTC+15\n", "\n", "\n"],
        entry: chatterino,
    },
    Writer { name: "Raw IRC", has_positions: false, frame: LINES, entry: irc },
    Writer { name: "justlog text", has_positions: false, frame: LINES, entry: justlog },
    Writer { name: "yt-dlp", has_positions: true, frame: LINES, entry: action },
];

impl Writer {
    pub fn write(&self, out: &mut impl Write, chat: impl IntoIterator<Item = Said>) -> io::Result<()> {
        let [head, between, tail] = self.frame;
        out.write_all(head.as_bytes())?;
        for (n, said) in chat.into_iter().enumerate() {
            write!(out, "{}{}", if n == 0 { "" } else { between }, (self.entry)(n, &said))?;
        }
        out.write_all(tail.as_bytes())
    }
}

impl Said {
    pub fn at(&self) -> Timestamp {
        Timestamp::from_millisecond((EPOCH + self.millis) as i64).unwrap()
    }
}

fn id(n: usize) -> String {
    format!("00000000-0000-4000-8000-{n:012}")
}

fn message(n: usize, said @ Said { user, text, .. }: &Said) -> String {
    let (at, user_id) = (said.at().to_string(), format!("id-{user}"));
    json!({"event": "message", "channel": "twitch:demo", "at": at, "user": user, "text": text, "id": id(n), "user_id": user_id})
        .to_string()
}

fn comment(n: usize, said @ Said { millis, user, text }: &Said) -> String {
    let logo = format!("https://example.invalid/jtv_user_pictures/{}-profile_image-300x300.png", id(n));
    let commenter = json!({"display_name": user, "_id": format!("id-{user}"), "name": user, "bio": null,
        "created_at": "2020-05-01T10:00:00.123456Z", "updated_at": "2025-05-01T10:00:00.123456Z", "logo": logo});
    let message = json!({"body": text, "bits_spent": 0, "fragments": [{"text": text, "emoticon": null}],
        "user_badges": [{"_id": "subscriber", "version": "12"}], "user_color": "#1E90FF", "emoticons": []});
    json!({"_id": id(n), "created_at": said.at().to_string(), "channel_id": "900000000", "content_type": "video",
        "content_id": "1000000001", "content_offset_seconds": millis / 1000, "commenter": commenter, "message": message})
    .to_string()
}

fn relative(_: usize, Said { millis, user, text }: &Said) -> String {
    format!("[{}:{:02}:{:02}] {user}: {text}", millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60)
}

fn item(n: usize, Said { millis, user, text }: &Said) -> String {
    let author = json!({"display_name": user, "id": format!("id-{user}"), "name": user, "colour": "#1E90FF"});
    json!({"author": author, "message": text, "message_id": id(n), "message_type": "text_message",
        "time_in_seconds": millis / 1000, "time_text": "0:00", "timestamp": (EPOCH + millis) * 1000})
    .to_string()
}

/// In a zone where midnight comes an hour into the stream.
fn chatterino(_: usize, said: &Said) -> String {
    let local = said.at() + jiff::SignedDuration::from_hours(15);
    format!("[{}] {}: {}", local.strftime("%H:%M:%S"), said.user, said.text)
}

fn irc(n: usize, Said { millis, user, text }: &Said) -> String {
    let time = |millis| format!("tmi-sent-ts={}", EPOCH + millis);
    privmsg(n as u64, user, text).replacen(&time(n as u64), &time(*millis), 1).trim_end_matches("\r\n").into()
}

fn justlog(_: usize, said: &Said) -> String {
    format!("[{}] #demo {}: {}", said.at().strftime("%Y-%m-%-d %H:%M:%S"), said.user, said.text)
}

fn action(n: usize, Said { millis, user, text }: &Said) -> String {
    let photo =
        [32, 64].map(|size| json!({"url": format!("https://example.invalid/{n:080}"), "width": size, "height": size}));
    let renderer = json!({"message": {"runs": [{"text": text}]}, "authorName": {"simpleText": user}, "id": id(n),
        "authorPhoto": {"thumbnails": photo}, "contextMenuEndpoint": {"params": format!("{n:0240}")},
        "timestampUsec": ((EPOCH + millis) * 1000).to_string(), "authorExternalChannelId": format!("id-{user}")});
    let actions = json!([{"addChatItemAction": {"item": {"liveChatTextMessageRenderer": renderer}}}]);
    json!({"replayChatItemAction": {"actions": actions, "videoOffsetTimeMsec": millis.to_string()}}).to_string()
}
