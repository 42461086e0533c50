//! Decodes one line of Twitch's IRC. No IO.

use std::borrow::Cow;

use jiff::Timestamp;

use crate::chat::event::{Deletion, Event, Kind, Line, sent_at};

const MOST_EMOTES: usize = 50;

#[derive(Debug, PartialEq)]
pub enum Frame<'a> {
    Event(Event<'a>),
    Ping(&'a str),
    Welcome,
    Joined,
    /// The login that was put out of the room.
    Parted(&'a str),
    Reconnect,
    Notice {
        id: &'a str,
        text: &'a str,
    },
    Other,
}

/// The tags that matter here, still escaped. A missing one is empty.
#[derive(Default)]
struct Tags<'a> {
    id: &'a str,
    user_id: &'a str,
    name: &'a str,
    login: &'a str,
    time: &'a str,
    emotes: &'a str,
    kind: &'a str,
    amount: &'a str,
    system_text: &'a str,
    target_line: &'a str,
    target_user: &'a str,
    room: &'a str,
    source_room: &'a str,
}

pub fn decode(line: &str) -> Frame<'_> {
    decode_with(line, sent_at).1
}

/// Also gives the line's `#channel`. `clock` makes a time of the line's own, if it has one.
pub fn decode_with(line: &str, clock: impl FnOnce(Option<i64>) -> Timestamp) -> (&str, Frame<'_>) {
    let (tags, rest) = line.strip_prefix('@').map_or(("", line), word);
    let (prefix, rest) = rest.strip_prefix(':').map_or(("", rest), word);
    let (command, parameters) = word(rest);
    let tags = Tags::parse(tags);
    (word(parameters).0, frame(clock(tags.time.parse().ok()), &tags, prefix, command, parameters))
}

fn frame<'a>(at: Timestamp, tags: &Tags<'a>, prefix: &'a str, command: &str, parameters: &'a str) -> Frame<'a> {
    let text = word(parameters).1;
    let text = text.strip_prefix(':').unwrap_or(text);
    let login = prefix.split_once('!').map_or(tags.login, |(login, _)| login);
    let deletion = |id: Option<&str>, user_id: Option<&str>| {
        let (id, user_id) = (id.map(|id| unescape(id).into()), user_id.map(|id| unescape(id).into()));
        Frame::Event(Event::Deletion(Deletion { at, id, user_id }))
    };
    let kind = match (command, tags.kind) {
        ("PRIVMSG", _) if text.is_empty() => return Frame::Event(Event::Unreadable),
        ("PRIVMSG", _) if !tags.amount.is_empty() => Kind::Donation,
        ("PRIVMSG", _) | ("USERNOTICE", "announcement") => Kind::Chat,
        ("USERNOTICE", "raid") => Kind::Raid,
        ("USERNOTICE", kind) if kind.contains("sub") || kind.ends_with("paidupgrade") => Kind::Subscription,
        ("USERNOTICE", _) if !text.is_empty() => Kind::Chat,
        ("CLEARMSG", _) if !tags.target_line.is_empty() => return deletion(Some(tags.target_line), None),
        ("CLEARCHAT", _) => return deletion(None, [tags.target_user, text].into_iter().find(|id| !id.is_empty())),
        ("PING", _) => return Frame::Ping(parameters),
        ("001", _) => return Frame::Welcome,
        ("JOIN" | "366" | "ROOMSTATE", _) => return Frame::Joined,
        ("PART", _) => return Frame::Parted(login),
        ("RECONNECT", _) => return Frame::Reconnect,
        ("NOTICE", id) => return Frame::Notice { id, text },
        ("", _) => return Frame::Event(Event::Unreadable),
        _ => return Frame::Other,
    };
    let text = text.strip_prefix("\x01ACTION ").map_or(text, |action| action.trim_end_matches('\x01'));
    let name = if tags.name.is_empty() { login.into() } else { unescape(tags.name) };
    Frame::Event(Event::Line(Line {
        at,
        user: Some(name).filter(|name| !name.is_empty()),
        text: if text.is_empty() { unescape(tags.system_text) } else { text.into() },
        kind,
        amount: tags.amount.parse().ok(),
        emotes: emotes(tags.emotes, text),
        id: unescape(tags.id),
        user_id: if tags.user_id.is_empty() { login.into() } else { unescape(tags.user_id) },
        relayed: !tags.source_room.is_empty() && tags.source_room != tags.room,
    }))
}

fn word(text: &str) -> (&str, &str) {
    text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim_start_matches(' ')))
}

impl<'a> Tags<'a> {
    fn parse(block: &'a str) -> Self {
        let mut tags = Self::default();
        let mut start = 0;
        for end in memchr::memchr_iter(b';', block.as_bytes()).chain([block.len()]) {
            let tag = &block[std::mem::replace(&mut start, end + 1)..end];
            let Some(equals) = tag.bytes().position(|byte| byte == b'=') else { continue };
            let field = match &tag[..equals] {
                "id" => &mut tags.id,
                "user-id" => &mut tags.user_id,
                "display-name" => &mut tags.name,
                "login" => &mut tags.login,
                "tmi-sent-ts" => &mut tags.time,
                "emotes" => &mut tags.emotes,
                "msg-id" => &mut tags.kind,
                "bits" | "msg-param-cumulative-months" | "msg-param-viewerCount" => &mut tags.amount,
                "system-msg" => &mut tags.system_text,
                "target-msg-id" => &mut tags.target_line,
                "target-user-id" => &mut tags.target_user,
                "room-id" => &mut tags.room,
                "source-room-id" => &mut tags.source_room,
                _ => continue,
            };
            *field = &tag[equals + 1..];
        }
        tags
    }
}

fn unescape(value: &str) -> Cow<'_, str> {
    if !value.contains('\\') {
        return value.into();
    }
    let mut chars = value.chars();
    let next = || match chars.next()? {
        '\\' => chars.next().map(|escaped| match escaped {
            's' => ' ',
            ':' => ';',
            'r' => '\r',
            'n' => '\n',
            other => other,
        }),
        plain => Some(plain),
    };
    std::iter::from_fn(next).collect()
}

/// Each emote's name, from its first range. Ranges count code points, and can overrun the text.
fn emotes<'a>(tag: &str, text: &'a str) -> Vec<Cow<'a, str>> {
    let name = |emote: &str| {
        let (first, last) = emote.split_once(':')?.1.split(',').next()?.split_once('-')?;
        let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
        let rest = &text[text.char_indices().nth(first)?.0..];
        Some(crate::text::prefix(rest, last.checked_sub(first)?.saturating_add(1)).into())
    };
    tag.split('/').take(MOST_EMOTES).filter_map(name).collect()
}
