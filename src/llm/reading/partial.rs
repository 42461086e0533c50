//! The start of one field of a JSON object that is still being written.

use std::borrow::Cow;

use serde_json::Value;

use super::{fields, json, thoughts};

/// It is read again for each piece that arrives.
const LONGEST: usize = 64 << 10;

/// As much as is sure to be the start of the whole field. A reply in any looser form is shown once it is whole.
pub fn so_far<'a>(text: &'a str, field: &str) -> Option<Cow<'a, str>> {
    let mut rest = Some(text.trim_start()).filter(|text| text.len() <= LONGEST)?;
    if thoughts::mark_at(rest).is_some() {
        let end = |(at, _)| thoughts::mark_at(&rest[at..]).filter(|mark| !mark.opens).map(|mark| at + mark.length);
        rest = rest[rest.match_indices(thoughts::STARTS).find_map(end)?..].trim_start();
    }
    rest = rest.trim_start_matches('`').trim_start_matches("json").trim_start().strip_prefix('{')?;
    loop {
        let (key, value) = rest.split_once(':')?;
        if key.trim().trim_matches('"') == field {
            return string(value.trim_start().strip_prefix('"')?);
        }
        let (whole, length) = json::prefix(value);
        rest = whole.and(value[length..].trim_start().strip_prefix(','))?;
    }
}

/// `written` follows the opening quotation mark.
fn string(written: &str) -> Option<Cow<'_, str>> {
    let plain = written.split('"').next()?;
    // `fold` rather than `all`, so that it looks at many bytes at once.
    if plain.bytes().fold(true, |is_plain, byte| is_plain & (byte >= b' ') & (byte != b'\\')) {
        return Some(plain.trim().into());
    }
    let mut is_escaped = false;
    let end = written.bytes().position(|byte| {
        let ends = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    });
    let mut value = json::whole(&format!("\"{}\"", end.map_or_else(|| settled(written), |end| &written[..end])))?;
    fields::mend(&mut value);
    if let Value::String(text) = value { Some(text.trim().to_owned().into()) } else { None }
}

/// Without a last escape, which may be unfinished, half of a surrogate pair, or the start of a LaTeX command.
fn settled(written: &str) -> &str {
    let Some(before) = written.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).strip_suffix('\\') else {
        return written;
    };
    let before = before.trim_end_matches('\\');
    let last = before.len().checked_sub(6).and_then(|at| before.get(at..)?.strip_prefix("\\u"));
    let is_half =
        last.and_then(|hex| u16::from_str_radix(hex, 16).ok()).is_some_and(|unit| (0xD800..0xDC00).contains(&unit));
    if is_half { settled(before) } else { before }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_has_arrived_gives_a_start_of_the_field() {
        let pieces =
            ["a", " ", "한", "\\n", "\\\"", "\\\\", "\\ud83d\\ude42", "\\u00e9", "\\times ", "{", ":", ",", "x\\t"];
        let leads = ["{", "```json\n{ \"gaps\": [\"feedback\", {}],\n", "<think>{\"feedback\": \"no\"}</think>\n{"];
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..600 {
            let field: String = (0..random.usize(1..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let text = format!("{}\"feedback\" : \"{field}.\", \"rank\": \"A\"}}", leads[round % 3]);
            let mut whole: Value = serde_json::from_str(&format!("\"{field}.\"")).unwrap();
            fields::mend(&mut whole);
            let whole = whole.as_str().unwrap().trim();
            for start in text.char_indices().filter_map(|(at, _)| so_far(&text[..at], "feedback")) {
                assert!(whole.starts_with(&*start), "{start:?} of {text}");
            }
            assert_eq!(so_far(&text, "feedback").unwrap(), whole);
        }
        assert_eq!(so_far("{\"feedback\":\"Good", "feedback").unwrap(), "Good");
    }
}
