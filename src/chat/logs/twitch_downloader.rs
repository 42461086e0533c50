//! TwitchDownloader's JSON. Its comments are as Twitch's own API gave them, which other tools also saved.

use std::io;

use anyhow::Context;
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::input::Input;
use super::json::{self, Text, or_empty};
use super::{Log, text};
use crate::chat::event::{Event, Kind, Line, is_dated};

#[derive(Deserialize)]
struct Comment<'a> {
    #[serde(borrow, rename = "_id", alias = "id")]
    id: Option<Text<'a>>,
    #[serde(alias = "createdAt")]
    created_at: Option<Text<'a>>,
    #[serde(alias = "contentOffsetSeconds")]
    content_offset_seconds: f64,
    commenter: Option<Commenter<'a>>,
    source: Option<Text<'a>>,
    message: Message<'a>,
}

#[derive(Default, Deserialize)]
struct Commenter<'a> {
    #[serde(borrow, rename = "_id", alias = "id")]
    id: Option<Text<'a>>,
    #[serde(alias = "displayName")]
    display_name: Option<Text<'a>>,
    #[serde(alias = "login")]
    name: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    body: Option<Text<'a>>,
    bits_spent: Option<u64>,
    fragments: Option<Vec<Fragment<'a>>>,
}

#[derive(Deserialize)]
struct Fragment<'a> {
    #[serde(borrow)]
    text: Option<Text<'a>>,
    #[serde(alias = "emote")]
    emoticon: Option<IgnoredAny>,
}

/// Reads the comments of each object in the file. False if none had any.
pub fn document(input: &mut Input, log: &mut Log) -> io::Result<bool> {
    let mut has_comments = false;
    while let Some(token) = json::next_token(input)? {
        if token != b'"' {
            input.take(input.rest().ceil_char_boundary(1));
            continue;
        }
        let Value::String(key) = small_value(input)? else { break };
        match (&*key, json::next_token(input)?) {
            ("comments", Some(b'[')) => {
                has_comments = true;
                if !json::array(input, log, comment)? {
                    break;
                }
            }
            // The images come last, and can be nearly all of the file.
            ("embeddedData" | "emotes", Some(b'{')) if has_comments => break,
            ("streamer", Some(b'{')) if !has_comments => {
                let streamer = small_value(input)?;
                let login =
                    ["login", "name"].into_iter().filter_map(|key| streamer[key].as_str()).find(|it| it.is_ascii());
                log.name_channel(login.unwrap_or_default());
            }
            ("video", Some(b'{')) if !has_comments => {
                let created = small_value(input)?["created_at"].as_str().and_then(date);
                created.map(|at| log.start_video(at));
            }
            _ => json::skip_value(input)?,
        }
    }
    Ok(has_comments)
}

/// Null if it is damaged.
fn small_value(input: &mut Input) -> io::Result<Value> {
    let mut value = Value::Null;
    if json::whole(input, |text| Ok(json::first(text).map(|(found, length)| (value = found, length).1)?))?.is_err() {
        json::skip_value(input)?;
    }
    Ok(value)
}

/// The year 1 stands for a date that is not known.
fn date(text: &str) -> Option<Timestamp> {
    text.parse().ok().filter(|&at: &Timestamp| is_dated(at) && at.as_second() > 0)
}

pub fn comment(log: &mut Log, json: &str) -> anyhow::Result<usize> {
    let (comment, length): (Comment, _) = json::first(json)?;
    // Such a comment was left on the video, up to days later.
    if comment.source.is_some_and(|source| source.0 == "comment") {
        return Ok(length);
    }
    let Message { body, bits_spent, fragments } = comment.message;
    let joined = || Some(fragments.as_ref()?.iter().filter_map(|it| Some(&*it.text.as_ref()?.0)).collect());
    let text = body.map(|body| body.0).or_else(joined).context("it has no text")?;
    let emotes = fragments.into_iter().flatten().filter(|it| it.emoticon.is_some()).filter_map(|it| Some(it.text?.0));
    let Commenter { id, display_name, name } = comment.commenter.unwrap_or_default();
    let user = display_name.or(name).map(|name| name.0);
    let amount = bits_spent.filter(|&bits| bits > 0);
    let line = Line {
        at: log.at_offset(comment.content_offset_seconds, || date(&comment.created_at?.0))?,
        kind: if amount.is_some() { Kind::Donation } else { text::kind(user.as_deref().unwrap_or_default(), &text) },
        user,
        text,
        amount,
        emotes: emotes.collect(),
        id: or_empty(comment.id),
        user_id: or_empty(id),
        relayed: false,
    };
    log.play(Event::Line(line));
    Ok(length)
}
