//! Writing Markdown in which people's and models' text stays text: no link, image or HTML can come of it.

use super::{Block, Span, is_fence, parse};
use crate::text;

/// A model's text, with the formatting that the page gives it.
pub fn as_parsed(text: &str) -> String {
    blocks(&parse(&text::printable_lines(text)))
}

/// A person's text, line for line. What they fenced or indented is code.
pub fn as_typed(text: &str) -> String {
    let text = text::printable_lines(text);
    let (mut parts, mut lines, mut in_code) = (Vec::new(), Vec::new(), false);
    let part = |lines: Vec<&str>, in_code: bool| match () {
        () if lines.is_empty() => None,
        () if in_code || lines.iter().any(|line| line.starts_with("  ") || line.starts_with('\t')) => {
            Some(fenced(&lines.join("\n")))
        }
        () => Some(lines.into_iter().map(inline).collect::<Vec<_>>().join("\\\n")),
    };
    for line in text.lines() {
        if is_fence(line) || !in_code && line.trim().is_empty() {
            parts.extend(part(std::mem::take(&mut lines), in_code));
            in_code ^= is_fence(line);
        } else {
            lines.push(line);
        }
    }
    parts.extend(part(lines, in_code));
    parts.join("\n\n")
}

pub fn fenced(code: &str) -> String {
    let code = text::printable_lines(code);
    let fence = backticks(&code, 3);
    format!("{fence}\n{}\n{fence}", code.trim_end())
}

pub fn inline(line: &str) -> String {
    escape(text::printable(line).trim())
}

fn escape(line: &str) -> String {
    let mut escaped = String::with_capacity(line.len());
    // Only at the start of a line, or after digits there, do these begin a list or a rule.
    let mut at_start = true;
    for c in line.chars() {
        if "\\`*_[]<>#|~&$".contains(c) || (at_start && "-+=.)".contains(c)) {
            escaped.push('\\');
        }
        escaped.push(c);
        at_start &= c.is_ascii_digit() || c == ' ';
    }
    escaped
}

fn blocks(all: &[Block]) -> String {
    let block = |block: &Block| match block {
        Block::Paragraph { spans } => spans.iter().map(span).collect(),
        Block::Heading { spans } => format!("#### {}", spans.iter().map(span).collect::<String>()),
        Block::Code { text } => fenced(text),
        Block::Rule => "***".to_owned(),
        Block::List { items } => {
            let items = items.iter().map(|item| {
                let lead = item.number.map_or("- ".to_owned(), |number| format!("{number}. "));
                format!("{lead}{}", blocks(&item.blocks).replace('\n', &format!("\n{}", " ".repeat(lead.len()))))
            });
            items.collect::<Vec<_>>().join("\n")
        }
    };
    all.iter().map(block).collect::<Vec<_>>().join("\n\n")
}

fn span(Span { text, marks }: &Span) -> String {
    let stars = "*".repeat(2 * usize::from(marks.bold) + usize::from(marks.italic));
    let line = |line: &str| {
        // A mark beside a space is no mark.
        let (core, start) = (line.trim(), line.len() - line.trim_start().len());
        let (ticks, gap) = (backticks(core, 1), if core.contains('`') { " " } else { "" });
        let written = if marks.code { format!("{ticks}{gap}{core}{gap}{ticks}") } else { escape(core) };
        if core.is_empty() {
            line.to_owned()
        } else {
            format!("{}{stars}{written}{stars}{}", &line[..start], &line[start + core.len()..])
        }
    };
    // One line of code, since a line that starts inside a span could open a block.
    if marks.code {
        line(&text.replace('\n', " "))
    } else {
        text.split('\n').map(line).collect::<Vec<_>>().join("\\\n")
    }
}

/// More than any run in `code`.
fn backticks(code: &str, least: usize) -> String {
    "`".repeat(least.max(code.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_becomes_a_link_an_image_or_html() {
        let pieces =
            ["`", "```", "\n", "\n\n", "  ", "*", "**", "\\", "- ", "1. ", "# ", "$", "a", "<i>", "![a](b)", "[a](b)"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let text: String = (0..random.usize(1..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            for written in [as_parsed(&text), as_typed(&text)] {
                let html = comrak::markdown_to_html(&written, &comrak::Options::default());
                assert!(!["<a ", "<img", "raw HTML"].iter().any(|tag| html.contains(tag)), "{text:?} gave {written:?}");
            }
        }
    }
}
