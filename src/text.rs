//! Text from people and models, on its way in and on its way to a terminal.

use std::borrow::Cow;
use std::path::Path;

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

/// With `\n` for every line end, also those of Windows and of old Macs.
pub fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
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

/// Text that a spreadsheet will not run as a formula, even one that splits rows at semicolons.
pub fn cell(text: &str) -> String {
    let guard = |part: &str| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    printable(text).trim().split_inclusive(';').map(guard).collect()
}

/// Without the byte order mark, Excel garbles Korean.
pub fn sheet() -> csv::Writer<Vec<u8>> {
    csv::Writer::from_writer(Vec::from("\u{feff}"))
}

/// At most the first `limit` characters.
pub fn prefix(text: &str, limit: usize) -> &str {
    text.char_indices().nth(limit).map_or(text, |(end, _)| &text[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_line_breaks_cannot_forge_output() {
        assert_eq!(printable("a\u{1b}[2J\r\nb\u{202E}\u{9b}한"), "a[2J b한");
        assert_eq!(printable_lines("a\u{7}\r\n\tb"), "a\n\tb");
    }
}
