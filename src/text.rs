//! Text from people and models, on its way in and on its way to a terminal.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use anyhow::Context;

pub fn read_file(path: &Path) -> anyhow::Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let text = decode(&bytes).with_context(|| format!("{} is not UTF-8: save it again as UTF-8", path.display()))?;
    Ok(text.into_owned())
}

/// UTF-8, or whatever a byte order mark says. `None` if the bytes are not that.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (!malformed).then_some(text)
}

/// One line that a terminal or a log shows as it is.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if matches!(c, '\n' | '\t' | '\u{2028}' | '\u{2029}') { ' ' } else { c })
        .filter(|&c| !steers_terminal(c))
        .collect()
}

/// Like [`printable`], but keeps line breaks and tabs.
pub fn printable_lines(text: &str) -> String {
    text.chars().filter(|&c| matches!(c, '\n' | '\t') || !steers_terminal(c)).collect()
}

/// Control characters, and the marks that reverse the text after them.
fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// At most the first `limit` characters.
pub fn prefix(text: &str, limit: usize) -> &str {
    text.char_indices().nth(limit).map_or(text, |(end, _)| &text[..end])
}

/// Parses a duration such as `500ms` or `8s`, for a flag.
pub fn duration(text: &str) -> Result<Duration, String> {
    const YEAR: Duration = Duration::from_secs(366 * 24 * 3600);
    let signed = text.trim().to_lowercase().parse::<jiff::SignedDuration>().ok();
    signed
        .and_then(|signed| Duration::try_from(signed).ok())
        .filter(|&duration| duration <= YEAR)
        .ok_or_else(|| "expected a duration with a unit, such as 500ms, 8s or 2m".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_line_breaks_cannot_forge_output() {
        assert_eq!(printable("a\u{1b}[2J\r\nb\u{202E}\u{9b}한"), "a[2J b한");
        assert_eq!(printable_lines("a\u{7}\r\n\tb"), "a\n\tb");
    }

    #[test]
    fn durations_need_a_unit_and_cannot_be_negative() {
        assert_eq!(duration("500ms"), Ok(Duration::from_millis(500)));
        assert_eq!(duration(" 1.5S "), Ok(Duration::from_millis(1500)));
        assert_eq!(duration("0s"), Ok(Duration::ZERO));
        for bad in ["8", "-1s", "soon", "", "99999999h"] {
            assert!(duration(bad).is_err(), "{bad}");
        }
    }
}
