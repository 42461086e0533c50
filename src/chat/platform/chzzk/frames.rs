//! Decodes CHZZK's JSON frames. No IO.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::chat::event::{Deletion, Event, Kind, Line, sent_at};

#[derive(Debug, PartialEq)]
pub enum Frame<'a> {
    Events(Vec<Event<'a>>),
    Ping,
    Joined,
    Refused(i64),
    Ended,
    Other,
}

/// The shape of `bdy` depends on `cmd`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<Body> {
    cmd: i64,
    ret_code: Option<i64>,
    bdy: Option<Body>,
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Chat<'a> {
    #[serde(borrow)]
    uid: Option<Text<'a>>,
    msg: Option<Text<'a>>,
    msg_time: Option<i64>,
    msg_type_code: Option<i64>,
    msg_status_type: Option<Text<'a>>,
    profile: Option<&'a RawValue>,
    extras: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Profile {
    nickname: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Blind {
    user_id: String,
    message_time: i64,
    blind_type: Option<String>,
}

pub fn decode(frame: &str) -> Frame<'_> {
    // Nearly every frame is sound chat, which takes one pass.
    if let Ok(Envelope::<Vec<Chat>> { cmd: 93101 | 93102, bdy: Some(lines), .. }) = serde_json::from_str(frame) {
        return Frame::Events(lines.into_iter().filter_map(line).collect());
    }
    // Otherwise each line is parsed alone, so a bad one costs only itself.
    let alone = |raw| serde_json::from_str(RawValue::get(raw)).map_or(Some(Event::Unreadable), line);
    let unreadable = || Frame::Events(vec![Event::Unreadable]);
    let Ok(envelope) = serde_json::from_str::<Envelope<&RawValue>>(frame) else { return unreadable() };
    let body = envelope.bdy.map_or("", RawValue::get);
    match envelope.cmd {
        0 => Frame::Ping,
        10100 => envelope.ret_code.filter(|&code| code != 0).map_or(Frame::Joined, Frame::Refused),
        90102 => Frame::Ended,
        93101 | 93102 => match serde_json::from_str::<Vec<&RawValue>>(body) {
            Ok(lines) => Frame::Events(lines.into_iter().filter_map(alone).collect()),
            Err(_) => unreadable(),
        },
        94008 => match serde_json::from_str::<Blind>(body) {
            Ok(blind) if blind.blind_type.as_deref() == Some("CANCEL") => Frame::Other,
            Ok(Blind { user_id, message_time, .. }) => {
                let (at, id) = (sent_at(Some(message_time)), Some(line_id(&user_id, message_time)));
                Frame::Events(vec![Event::Deletion(Deletion { at, id, user_id: Some(user_id) })])
            }
            Err(_) => unreadable(),
        },
        _ => Frame::Other,
    }
}

/// None for a line that is hidden already, or that no viewer wrote.
fn line(chat: Chat) -> Option<Event> {
    if chat.msg_status_type.is_some_and(|status| status.0 != "NORMAL") {
        return None;
    }
    let kind = match chat.msg_type_code.unwrap_or(1) {
        1..=5 => Kind::Chat,
        10 => Kind::Donation,
        11 | 12 => Kind::Subscription,
        _ => return None,
    };
    if kind == Kind::Chat && chat.msg.is_none() {
        return Some(Event::Unreadable);
    }
    let extras: Value = chat.extras.filter(|_| kind != Kind::Chat).and_then(nested).unwrap_or_default();
    let profile: Option<Profile> = chat.profile.filter(|_| extras["isAnonymous"] != true).and_then(nested);
    let [user_id, text] = [chat.uid, chat.msg].map(|field| field.map(|text| text.0).unwrap_or_default());
    Some(Event::Line(Line {
        at: sent_at(chat.msg_time),
        user: profile.map(|profile| profile.nickname.into()),
        kind,
        amount: extras[if kind == Kind::Donation { "payAmount" } else { "month" }].as_u64(),
        emotes: emotes(&text),
        id: chat.msg_time.map(|time| line_id(&user_id, time)).unwrap_or_default().into(),
        text,
        user_id,
        relayed: false,
    }))
}

/// CHZZK has no message ids. Its own page goes by user and time.
fn line_id(user_id: &str, time: i64) -> String {
    format!("{user_id}:{time}")
}

/// Parses JSON that is held in a JSON string.
fn nested<T: serde::de::DeserializeOwned>(raw: &RawValue) -> Option<T> {
    serde_json::from_str(&serde_json::from_str::<String>(raw.get()).ok()?).ok()
}

fn emotes(text: &str) -> Vec<Cow<'static, str>> {
    let names = text.split("{:").skip(1).filter_map(|rest| Some(rest.split_once(":}")?.0));
    names.filter(|name| !name.is_empty()).map(|name| name.to_owned().into()).collect()
}
