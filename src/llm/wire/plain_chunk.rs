//! Nearly every event of OpenAI's stream is a little text and nothing else. Building a tree for each was the largest
//! cost of relaying them.

#![expect(dead_code, reason = "the unread fields are those that such an event may have")]

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;

/// `None` if the event may say more than its text.
pub fn text_of(event: &str) -> Option<Cow<'_, str>> {
    let Chunk { choices: [choice], .. } = serde_json::from_str(event).ok()?;
    Some(choice.delta.content)
}

type Null = Option<()>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Chunk<'a> {
    #[serde(borrow)]
    choices: [Choice<'a>; 1],
    usage: Null,
    id: Option<IgnoredAny>,
    object: Option<IgnoredAny>,
    created: Option<IgnoredAny>,
    model: Option<IgnoredAny>,
    system_fingerprint: Option<IgnoredAny>,
    service_tier: Option<IgnoredAny>,
    obfuscation: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Choice<'a> {
    #[serde(borrow)]
    delta: Delta<'a>,
    finish_reason: Null,
    index: Option<IgnoredAny>,
    logprobs: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Delta<'a> {
    #[serde(borrow)]
    content: Cow<'a, str>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_that_says_more_than_its_text_is_left_to_the_full_reading() {
        let event =
            |top, choice, delta| format!(r#"{{{top}"choices":[{{{choice}"delta":{{{delta}"content":"a\n"}}}}]}}"#);
        assert_eq!(text_of(&event(r#""id":"x","usage":null,"#, r#""finish_reason":null,"#, "")).unwrap(), "a\n");
        for more in [
            event(r#""usage":{"completion_tokens":3},"#, "", ""),
            event(r#""error":{},"#, "", ""),
            event(r#""object":"error","message":"no","#, "", ""),
            event("", r#""finish_reason":"length","#, ""),
            event("", "", r#""refusal":"no","#),
        ] {
            assert_eq!(text_of(&more), None, "{more}");
        }
    }
}
