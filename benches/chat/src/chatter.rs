//! Seeded chat in English and Korean, and its bytes on a socket.

use serde_json::json;
use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::{Data, OpCode};

use crate::fake::{chzzk_frame, chzzk_line, privmsg};

const COMMON: [&str; 16] = [
    "the",
    "boss",
    "nice",
    "shot",
    "what",
    "is",
    "this",
    "game?",
    "LOL",
    "gg",
    "ㅋㅋㅋㅋ",
    "보스",
    "진짜",
    "대박",
    "언제",
    "🔥",
];
/// Three milliseconds apart, so that one pass spans more time than a highlight is judged against.
const SPACING: u64 = 3;

/// A viewer, and up to ten words, of which one in eight is rare.
pub fn line(random: &mut fastrand::Rng) -> (String, String) {
    let words = (0..random.usize(1..=10)).map(|_| match random.u8(..8) {
        0 => format!("word{}", random.u32(..50_000)),
        _ => COMMON[random.usize(..COMMON.len())].into(),
    });
    let text = words.collect::<Vec<_>>().join(" ");
    (format!("viewer{}", random.u32(..20_000)), text)
}

pub fn frame(text: String) -> Vec<u8> {
    let mut bytes = Vec::new();
    Frame::message(text, OpCode::Data(Data::Text), true).format(&mut bytes).expect("memory takes any write");
    bytes
}

/// One line a frame, encoded beforehand, so that the server costs next to nothing while a client is timed.
pub struct Wire(pub Vec<u8>);

impl Wire {
    pub fn twitch(lines: u64) -> Self {
        Self::new(lines, privmsg)
    }

    pub fn chzzk(lines: u64) -> Self {
        Self::new(lines, |n, user, text| chzzk_frame(93101, json!([chzzk_line(n, user, text)])).to_string())
    }

    fn new(lines: u64, encode: impl Fn(u64, &str, &str) -> String) -> Self {
        let (mut random, mut bytes) = (fastrand::Rng::with_seed(6), Vec::new());
        for n in 0..lines {
            let (user, text) = line(&mut random);
            bytes.extend(frame(encode(n * SPACING, &user, &text)));
        }
        Self(bytes)
    }
}
