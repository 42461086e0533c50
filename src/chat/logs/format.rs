//! Tells a log's format from its first lines, whatever the file is called.

use anyhow::{Context, ensure};

use super::json::Entry;
use super::{chat_downloader, chatterino, irc, lines, text, twitch_downloader, youtube};

pub const UNKNOWN: &str = "its format is not known. viva reads a recording from --record or --json, TwitchDownloader's \
    JSON (also gzipped) and its text with times, chat-downloader's JSON, Chatterino's logs, raw IRC, justlog's and \
    rustlog's text, and yt-dlp's live_chat.json";

pub enum Format {
    /// One JSON object, which is TwitchDownloader's if it turns out to have comments.
    Document,
    Array(Entry),
    JsonLines(Entry),
    Recording,
    Irc,
    Text,
    Chatterino,
}

impl Format {
    pub fn of(head: &str) -> anyhow::Result<Self> {
        let head = lines::trimmed(head);
        let inside = head.strip_prefix('[').map(str::trim_start);
        ensure!(!head.is_empty() && inside != Some("]"), "it holds no chat");
        let format = if inside.is_some_and(|it| it.starts_with('{')) {
            Self::of_array(head)
        } else {
            // The first lines may be damaged, or be about something other than chat.
            let by_line = || head.split(['\n', '\r']).map(lines::trimmed).find_map(Self::of_line);
            by_line().or(head.starts_with('{').then_some(Self::Document))
        };
        format.context(UNKNOWN)
    }

    fn of_array(head: &str) -> Option<Self> {
        if has_key(head, "message_type") {
            Some(Self::Array(chat_downloader::item))
        } else if has_key(head, "content_offset_seconds") || has_key(head, "contentOffsetSeconds") {
            Some(Self::Array(twitch_downloader::comment))
        } else {
            None
        }
    }

    fn of_line(line: &str) -> Option<Self> {
        Some(match line.as_bytes().first()? {
            b'{' if has_key(line, "comments") => Self::Document,
            b'{' if has_key(line, "replayChatItemAction") => Self::JsonLines(youtube::actions),
            b'{' if has_key(line, "message_type") => Self::JsonLines(chat_downloader::item),
            b'{' if has_key(line, "event") && has_key(line, "channel") => Self::Recording,
            b'@' if irc::time(line).is_some() => Self::Irc,
            b'[' if text::time(line).is_some() => Self::Text,
            b'#' if line.starts_with(chatterino::HEADER) => Self::Chatterino,
            _ => return None,
        })
    }
}

/// A viewer cannot type one, since JSON escapes the quotation marks in a string.
fn has_key(json: &str, key: &str) -> bool {
    json.split(&format!("\"{key}\"")).skip(1).any(|rest| rest.trim_start().starts_with(':'))
}
