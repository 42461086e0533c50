//! What the bot may not post. A viewer can talk a model into anything, so the rules are on its answer.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::chat::phrases::{Phrases, plain};
use crate::chat::quote::Set;
use crate::text::printable;

/// A link as a chat would find it, with or without a scheme, or a mention.
static POINTER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix)
        [a-z][a-z0-9+.-]*://[!-~]*
        | (?: [\w-]+\. | [a-z0-9-]+。)+ (?: [a-z]{2} | рф | 한국 ) [!-~]*
        | [0-9]{1,3} (?: \.[0-9]{1,3} ){3} [!-~]*
        | @ (?: [a-z0-9_]+ | \w+ )";
    Regex::new(pattern).expect("the pattern is sound")
});

pub struct Guard {
    /// The links and mentions in the streamer's own facts.
    allowed: Set<String>,
    blocked: Phrases,
}

impl Guard {
    pub fn new(facts: &str, blocked_words: &str) -> Self {
        let allowed = POINTER.find_iter(facts).map(|found| target(found.as_str())).collect();
        Self { allowed, blocked: Phrases::new([blocked_words]) }
    }

    pub fn blocks(&self, text: &str) -> bool {
        self.blocked.are_in(text)
    }

    /// The text without the links and mentions that the streamer did not give, or why none of it may be posted.
    pub fn clean(&self, text: &str) -> Result<String, &'static str> {
        let is_allowed = |found: &str| self.allowed.contains(&target(found));
        let keep = |found: &Captures| if is_allowed(&found[0]) { found[0].to_owned() } else { "…".into() };
        let text = printable(text);
        let cleaned = POINTER.replace_all(&text, keep);
        if self.blocks(&text) || self.blocks(&cleaned) {
            return Err("an answer was not posted: it has a blocked word");
        }
        let is_disguised = |found: regex::Match| !self.allowed.iter().any(|it| plain(it) == target(found.as_str()));
        if POINTER.find_iter(&plain(&cleaned.replace('…', " "))).any(is_disguised) {
            return Err("an answer was not posted: it has a disguised link or mention");
        }
        Ok(cleaned.into_owned())
    }
}

/// What a link or mention points to. A path keeps its case, since an invitation's code differs by it.
fn target(pointer: &str) -> String {
    let pointer = pointer.split_once("://").filter(|it| !it.0.contains('.')).map_or(pointer, |(_, rest)| rest);
    let pointer = pointer.trim_end_matches(|c: char| c.is_ascii_punctuation() && c != '_');
    let (host, path) = pointer.split_once('/').unwrap_or((pointer, ""));
    format!("{}/{path}", host.to_lowercase().trim_start_matches("www."))
}
