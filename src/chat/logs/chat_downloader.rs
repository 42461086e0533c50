//! chat-downloader's items, from Twitch or YouTube.

use anyhow::Context;
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::json::{self, Text, or_empty};
use super::{Log, text};
use crate::chat::event::{Event, Kind, Line};

#[derive(Deserialize)]
struct Item<'a> {
    #[serde(borrow)]
    message_type: Text<'a>,
    action_type: Option<Text<'a>>,
    message_id: Option<Text<'a>>,
    /// In microseconds.
    timestamp: Option<f64>,
    /// Only in a replay.
    time_in_seconds: Option<f64>,
    author: Option<Author<'a>>,
    message: Option<Text<'a>>,
    system_message: Option<Text<'a>>,
    emotes: Option<Vec<Emote<'a>>>,
    bits: Option<u64>,
    money: Option<IgnoredAny>,
    target_message_id: Option<Text<'a>>,
    banned_user: Option<Text<'a>>,
}

#[derive(Default, Deserialize)]
struct Author<'a> {
    #[serde(borrow)]
    id: Option<Text<'a>>,
    target_id: Option<Text<'a>>,
    name: Option<Text<'a>>,
    display_name: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct Emote<'a> {
    #[serde(borrow)]
    name: Option<Text<'a>>,
}

pub fn item(log: &mut Log, json: &str) -> anyhow::Result<usize> {
    let (item, length): (Item, _) = json::first(json)?;
    let author = item.author.unwrap_or_default();
    if !log.played && item.action_type.is_some_and(|action| action.0.contains("chat_item")) {
        log.channel = "youtube".into();
    }
    let user = author.display_name.or(author.name).map(|name| name.0);
    let text = or_empty(item.message.or(item.system_message));
    let kind = match &*item.message_type.0 {
        "delete_message" | "deleted_message" => {
            log.hide(Some(&item.target_message_id.context("it names no line")?.0), None);
            return Ok(length);
        }
        // YouTube's removal of one line comes under this name too.
        "ban_user" => {
            let viewer = author.target_id.or(author.id).or(item.banned_user);
            match item.target_message_id {
                Some(line) => log.hide(Some(&line.0), None),
                None => log.hide(None, Some(&viewer.context("it names no viewer")?.0)),
            }
            return Ok(length);
        }
        "clear_chat" => {
            log.hide(None, None);
            return Ok(length);
        }
        // A ticker repeats a paid message.
        kind if kind.starts_with("ticker") => return Ok(length),
        _ if item.bits.is_some_and(|bits| bits > 0) || item.money.is_some() => Kind::Donation,
        "text_message" => text::kind(user.as_deref().unwrap_or_default(), &text),
        "highlighted_message" | "send_message_in_subscriber_only_mode" | "announcement" => Kind::Chat,
        "paid_message" | "paid_sticker" => Kind::Donation,
        "raid" => Kind::Raid,
        "membership_item" | "sponsorships_gift_purchase_announcement" => Kind::Subscription,
        kind if kind.contains("subscription") || kind.ends_with("paid_upgrade") => Kind::Subscription,
        _ => return Ok(length),
    };
    let sent = item.timestamp.and_then(|micros| Timestamp::from_millisecond((micros / 1000.0) as i64).ok());
    let at = match item.time_in_seconds {
        Some(seconds) => log.at_offset(seconds, || sent)?,
        None => sent.context("it has no time")?,
    };
    let emotes =
        item.emotes.into_iter().flatten().map(|emote| or_empty(emote.name).trim_matches(':').to_owned().into());
    let emotes = emotes.filter(|name: &std::borrow::Cow<str>| !name.is_empty()).collect();
    let (id, user_id, amount) = (or_empty(item.message_id), or_empty(author.id), item.bits.filter(|&bits| bits > 0));
    log.play(Event::Line(Line { at, user, text, kind, amount, emotes, id, user_id, relayed: false }));
    Ok(length)
}
