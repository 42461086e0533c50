//! What the server refused or failed to do, in the member's language. Its English stands in for an unknown reason.

use serde::Deserialize;

use super::Screen;
use crate::choices::Language;
use crate::error::{Error, JobFailure, Params};

#[derive(Debug, thiserror::Error)]
#[error("{sentence}")]
pub struct Refusal {
    pub status: u16,
    pub sentence: String,
}

#[derive(Deserialize)]
struct Problem {
    detail: String,
    #[serde(default)]
    reason: String,
    #[serde(default)]
    params: Params,
}

impl Refusal {
    pub fn new(status: u16, body: &[u8], screen: Screen) -> Self {
        let sentence = match serde_json::from_slice(body) {
            Ok(Problem { detail, reason, params }) => {
                Error::from_parts(&reason, &params).map_or(detail, |error| error.say(screen.language))
            }
            // A proxy's own page.
            Err(_) => (screen.words().bare_status)(status),
        };
        Self { status, sentence }
    }
}

pub fn why_it_failed(reason: Option<&str>, english: String, language: Language) -> String {
    reason.and_then(JobFailure::from_reason).map_or(english, |failure| failure.say(language))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_servers_english_stands_in_only_for_what_is_unknown() {
        let said = |body: &str| Refusal::new(400, body.as_bytes(), Screen::new(Language::Korean)).sentence;
        let problem = |reason, params| json!({"detail": "English", "reason": reason, "params": params}).to_string();
        assert_eq!(said(&problem("blank", json!({"field": "name", "new": 1}))), "이름에 내용이 없습니다.");
        assert_eq!(said(&problem("newer", json!({}))), "English");
        assert_eq!(said(&problem("blank", json!({}))), "English");
        assert_eq!(said(&problem("file_locked", json!({"format": "newer"}))), "English");
        assert_eq!(said(r#"{"detail": "English"}"#), "English");
        assert_eq!(said("<html>"), "서버가 HTTP 400 오류로 응답했습니다.");

        for (reason, expected) in
            [(Some("model_declined"), "모델이 응답을 거절했습니다."), (Some("newer"), "English"), (None, "English")]
        {
            assert_eq!(why_it_failed(reason, "English".into(), Language::Korean), expected);
        }
    }
}
