//! What happens in a chat, whichever platform or recording it comes from.

use std::borrow::Cow;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq)]
pub enum Event<'a> {
    Line(Line<'a>),
    Deletion(Deletion),
    Gap(Gap),
    Unreadable,
}

/// Borrows from the frame that carried it.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Line<'a> {
    /// The platform's time, which does not depend on this machine's clock.
    pub at: Timestamp,
    /// The display name. An anonymous donor has none.
    pub user: Option<Cow<'a, str>>,
    #[serde(borrow)]
    pub text: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "Kind::is_chat")]
    pub kind: Kind,
    /// Won or bits for a donation, months for a subscription, viewers for a raid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub emotes: Vec<Cow<'a, str>>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub id: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub user_id: Cow<'a, str>,
    /// Written in a partner's room, and shown here by Twitch's Shared Chat.
    #[serde(skip)]
    pub relayed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Chat,
    Donation,
    Subscription,
    Raid,
}

/// Hides one line, or else one viewer's lines, or else all of them.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Deletion {
    pub at: Timestamp,
    pub id: Option<String>,
    pub user_id: Option<String>,
}

/// A time during which the chat was not being read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub start: Timestamp,
    pub end: Timestamp,
    pub reason: String,
}

/// The bot's line for a viewer's question.
#[derive(Serialize)]
pub struct Reply {
    pub user: Option<Arc<str>>,
    pub question: Arc<str>,
    pub text: String,
    pub sent: bool,
}

/// Something that was left out to stay within a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    Output,
    Recording,
    Unreadable,
    Sample,
    Analysis,
    Question,
}

impl Loss {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Output => "lines not printed, because the output was not being read",
            Self::Recording => "lines not recorded, because the disk did not keep up",
            Self::Unreadable => "lines that could not be read",
            Self::Sample => "lines counted, but left out of the model's sample",
            Self::Analysis => "windows that the model did not analyse",
            Self::Question => "questions not answered, because of a limit or a failure",
        }
    }
}

impl Kind {
    fn is_chat(&self) -> bool {
        *self == Self::Chat
    }
}

impl Line<'_> {
    /// What tells this viewer from the others.
    pub fn author(&self) -> &str {
        if self.user_id.is_empty() { self.user.as_deref().unwrap_or_default() } else { &self.user_id }
    }
}

/// A platform's time in Unix milliseconds, or the present if it gave none that makes sense.
pub fn sent_at(millis: Option<i64>) -> Timestamp {
    millis.filter(|&millis| millis > 0).and_then(|millis| Timestamp::from_millisecond(millis).ok()).unwrap_or_else(now)
}

pub fn now() -> Timestamp {
    at_millis(Timestamp::now().as_millisecond())
}

/// A log that has only positions in a video counts them from the start of 1970, which is no date to show.
pub fn is_dated(at: Timestamp) -> bool {
    at.as_second().abs() > 365 * 24 * 3600
}

/// The nearest time that exists.
pub fn at_millis(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap_or(if millis < 0 { Timestamp::MIN } else { Timestamp::MAX })
}
