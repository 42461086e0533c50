//! Checks on the text that people send.

use std::ops::RangeInclusive;

use crate::error::{Error, Result};

pub const ANSWER_CHARS: usize = 10_000;
pub const DOCUMENT_CHARS: usize = 30_000;
pub const REMARK_CHARS: usize = 2000;
pub const LINE_CHARS: usize = 200;

/// Text of several lines, which is kept exactly as it was sent.
pub fn check_text(name: &'static str, text: &str, limit: usize) -> Result<()> {
    if text.contains('\0') {
        return Err(Error::HasNul { field: name.into() });
    }
    if text.chars().all(is_invisible) {
        return Err(Error::Blank { field: name.into() });
    }
    let length = text.chars().count();
    if length > limit {
        return Err(Error::TooLong { field: name.into(), length, limit });
    }
    Ok(())
}

/// A name or a label, without the spaces around it.
pub fn line<'a>(name: &'static str, text: &'a str) -> Result<&'a str> {
    let text = text.trim_matches(is_invisible);
    check_text(name, text, LINE_CHARS)?;
    if text.chars().any(char::is_control) {
        return Err(Error::NotOneLine { field: name.into() });
    }
    Ok(text)
}

pub fn check_range(name: &'static str, number: i64, range: RangeInclusive<i64>) -> Result<()> {
    if range.contains(&number) {
        return Ok(());
    }
    Err(Error::OutOfRange { field: name.into(), least: *range.start(), most: *range.end() })
}

/// A form sends an untouched field as empty text.
pub fn filled(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.chars().all(is_invisible))
}

pub fn is_invisible(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200B}'..='\u{200D}' | '\u{2060}' | '\u{3164}' | '\u{FEFF}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_counts_characters_not_bytes() {
        assert!(check_text("text", &"🙂".repeat(ANSWER_CHARS), ANSWER_CHARS).is_ok());
        let error = check_text("text", &"a".repeat(ANSWER_CHARS + 1), ANSWER_CHARS).unwrap_err();
        assert_eq!(error.to_string(), "`text` has 10001 characters; the limit is 10000.");
    }

    #[test]
    fn text_that_shows_nothing_is_blank() {
        for blank in ["", " \r\n\t", "\u{3000}", "\u{FEFF}\u{200B}", "\u{3164}"] {
            assert_eq!(check_text("text", blank, 9), Err(Error::Blank { field: "text".into() }));
        }
    }

    #[test]
    fn a_line_is_trimmed_and_holds_no_control_characters() {
        assert_eq!(line("name", "\u{FEFF} 김 지수\r\n"), Ok("김 지수"));
        assert!(line("name", "a\nb").is_err());
        assert!(line("name", "a\u{1b}[0m").is_err());
    }
}
