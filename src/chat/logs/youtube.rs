//! yt-dlp's `live_chat.json`: YouTube's own actions, from a replay or saved live.

use anyhow::Context;
use jiff::Timestamp;
use serde::Deserialize;

use super::Log;
use super::json::{self, Text, or_empty};
use crate::chat::event::{Event, Kind, Line};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    #[serde(borrow)]
    replay_chat_item_action: Replay<'a>,
    /// Only if it was saved live. It then counts from the download's start.
    video_offset_time_msec: Option<Text<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Replay<'a> {
    #[serde(borrow)]
    actions: Vec<Action<'a>>,
    video_offset_time_msec: Option<Text<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Action<'a> {
    #[serde(borrow, alias = "replaceChatItemAction")]
    add_chat_item_action: Option<Addition<'a>>,
    #[serde(alias = "markChatItemAsDeletedAction", alias = "markChatItemsByAuthorAsDeletedAction")]
    #[serde(alias = "removeChatItemByAuthorAction")]
    remove_chat_item_action: Option<Removal<'a>>,
}

#[derive(Deserialize)]
struct Addition<'a> {
    #[serde(borrow, alias = "replacementItem")]
    item: Item<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Removal<'a> {
    #[serde(borrow)]
    target_item_id: Option<Text<'a>>,
    external_channel_id: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct Item<'a> {
    #[serde(borrow, rename = "liveChatTextMessageRenderer")]
    chat: Option<Renderer<'a>>,
    #[serde(rename = "liveChatPaidMessageRenderer", alias = "liveChatPaidStickerRenderer")]
    paid: Option<Renderer<'a>>,
    #[serde(rename = "liveChatMembershipItemRenderer", alias = "liveChatSponsorshipsGiftPurchaseAnnouncementRenderer")]
    membership: Option<Renderer<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Renderer<'a> {
    #[serde(borrow)]
    id: Option<Text<'a>>,
    timestamp_usec: Option<Text<'a>>,
    author_name: Option<Runs<'a>>,
    author_external_channel_id: Option<Text<'a>>,
    message: Option<Runs<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Runs<'a> {
    #[serde(borrow)]
    simple_text: Option<Text<'a>>,
    #[serde(default)]
    runs: Vec<Run<'a>>,
}

#[derive(Deserialize)]
struct Run<'a> {
    #[serde(borrow)]
    text: Option<Text<'a>>,
    emoji: Option<Emoji<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Emoji<'a> {
    /// The emoji itself, unless it is a channel's own.
    #[serde(borrow)]
    emoji_id: Option<Text<'a>>,
    #[serde(default)]
    shortcuts: Vec<Text<'a>>,
    #[serde(default)]
    is_custom_emoji: bool,
}

pub fn actions(log: &mut Log, json: &str) -> anyhow::Result<usize> {
    let (Entry { replay_chat_item_action: replay, video_offset_time_msec: live }, length) = json::first(json)?;
    if !log.played {
        log.channel = "youtube".into();
        let warning = "this chat was saved live, so positions count from the download's start. For the whole \
            stream's video, give --stream-start";
        log.remarks.warning = live.as_ref().map(|_| warning.into());
    }
    let offset = replay.video_offset_time_msec.or(live).and_then(|millis| millis.0.parse::<f64>().ok());
    for action in replay.actions {
        if let Some(Removal { target_item_id, external_channel_id }) = action.remove_chat_item_action {
            let [id, viewer] = [&target_item_id, &external_channel_id].map(|it| it.as_ref().map(|text| &*text.0));
            id.or(viewer).context("it names no line and no viewer")?;
            log.hide(id, viewer);
        }
        let Some(Addition { item: Item { chat, paid, membership } }) = action.add_chat_item_action else { continue };
        for (renderer, kind) in [(chat, Kind::Chat), (paid, Kind::Donation), (membership, Kind::Subscription)] {
            renderer.map(|renderer| play(log, renderer, kind, offset)).transpose()?;
        }
    }
    Ok(length)
}

fn play(log: &mut Log, renderer: Renderer, kind: Kind, offset: Option<f64>) -> anyhow::Result<()> {
    let micros = renderer.timestamp_usec.and_then(|micros| micros.0.parse::<i64>().ok());
    let sent = micros.and_then(|micros| Timestamp::from_millisecond(micros / 1000).ok());
    // All the chat from before the stream is put at 0, where it would pass for a burst.
    let at = match offset.filter(|&millis| millis != 0.0 || sent.is_none()) {
        Some(millis) => log.at_offset(millis / 1000.0, || sent)?,
        None => sent.context("it has no time")?,
    };
    let message = renderer.message.unwrap_or_default();
    let (mut text, mut emotes) = (or_empty(message.simple_text), Vec::new());
    for run in message.runs {
        text += match run.emoji {
            Some(Emoji { shortcuts, is_custom_emoji: true, .. }) => {
                let name = or_empty(shortcuts.into_iter().next());
                emotes.push(name.trim_matches(':').to_owned().into());
                name
            }
            Some(emoji) => or_empty(emoji.emoji_id),
            None => or_empty(run.text),
        };
    }
    let user = renderer.author_name.and_then(|name| Some(name.simple_text?.0));
    let (id, user_id) = (or_empty(renderer.id), or_empty(renderer.author_external_channel_id));
    log.play(Event::Line(Line { at, user, text, kind, emotes, id, user_id, ..Line::default() }));
    Ok(())
}
