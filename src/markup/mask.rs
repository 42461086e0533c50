//! Hiding from the parser the parts of CommonMark that it cannot be told to leave alone.

use crate::text::unix_lines;

/// Each has a stand-in among Unicode's noncharacters, which are set aside for a program's own use.
const HIDDEN: [char; 8] = ['_', '<', '>', '&', '+', '[', '#', '\\'];
const FIRST_STAND_IN: u32 = 0xFDD0;

pub fn hide(text: &str) -> String {
    let text = unix_lines(text);
    let mask = |(at, c): (usize, char)| {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_read = match c {
            // `\[` opens a formula.
            '[' => before.ends_with('\\'),
            // `# of rows`, like a comment in a script, is no heading.
            '#' => before.ends_with('#') || !after.trim_start_matches(' ').starts_with(char::is_lowercase),
            // At the end of a line it continues a command.
            '\\' => !after.starts_with('\n'),
            _ => false,
        };
        match HIDDEN.iter().position(|&hidden| hidden == c) {
            Some(index) if !is_read => char::from_u32(FIRST_STAND_IN + index as u32).unwrap_or(c),
            _ if stood_for(c).is_some() => char::REPLACEMENT_CHARACTER,
            _ => c,
        }
    };
    text.char_indices().map(mask).collect()
}

pub fn reveal(text: &str) -> String {
    text.chars().map(|c| stood_for(c).unwrap_or(c)).collect()
}

fn stood_for(c: char) -> Option<char> {
    HIDDEN.get(u32::from(c).checked_sub(FIRST_STAND_IN)? as usize).copied()
}
