//! Text as the lines of a terminal. It loses its control characters here, and is wrapped by its width on the screen.

use console::Style;
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

use crate::markup::{Block, Item, Marks, Span, is_fence};
use crate::text;

/// However deep a list goes, its text gets this many columns.
const NARROWEST: usize = 4;

/// Text as it was written. Code between fences keeps its lines.
pub fn plain(text: &str, width: usize) -> Vec<String> {
    let (mut lines, mut in_code) = (Vec::new(), false);
    for line in clean(text).split('\n') {
        in_code ^= is_fence(line);
        lines.extend(if in_code { vec![line.into()] } else { wrap(line, width) });
    }
    lines
}

pub fn blocks(blocks: &[Block], width: usize, style: &Style) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        // A heading stays with what it heads, and a list with what leads to it.
        if index > 0 && !matches!((&blocks[index - 1], block), (Block::Heading { .. }, _) | (_, Block::List { .. })) {
            lines.push(String::new());
        }
        match block {
            Block::Paragraph { spans } => lines.extend(paragraph(spans, width, style)),
            Block::Heading { spans } => lines.extend(paragraph(spans, width, &style.clone().bold().underlined())),
            Block::Code { text } => {
                lines.extend(clean(text).split('\n').map(|line| format!("    {}", style.clone().cyan().apply_to(line))))
            }
            Block::List { items } => lines.extend(items.iter().flat_map(|each| item(each, width, style))),
            Block::Rule => lines.push("───".into()),
        }
    }
    lines
}

/// `lead` starts the first line, and the others are indented as far. `lay_out` gets the width that is left.
pub fn hanging(lead: &str, width: usize, lay_out: impl FnOnce(usize) -> Vec<String>) -> Vec<String> {
    let indent = " ".repeat(display_width(lead));
    let mut lines = lay_out(width.saturating_sub(indent.len()).max(NARROWEST)).into_iter();
    let first = format!("{lead}{}", lines.next().unwrap_or_default());
    [first]
        .into_iter()
        .chain(lines.map(|line| if line.is_empty() { line } else { format!("{indent}{line}") }))
        .collect()
}

fn item(item: &Item, width: usize, style: &Style) -> Vec<String> {
    let lead = item.number.map_or("• ".into(), |number| format!("{number}. "));
    hanging(&lead, width, |width| blocks(&item.blocks, width, style))
}

/// Lines are styled once they are wrapped, so that no style runs on over the end of one.
fn paragraph(spans: &[Span], width: usize, style: &Style) -> Vec<String> {
    let (mut text, mut styles) = (String::new(), Vec::new());
    for Span { text: written, marks } in spans {
        let start = text.len();
        // Without colour, only its backticks set code apart.
        let tick = if marks.code && !console::colors_enabled() { "`" } else { "" };
        text.extend([tick, &clean(written), tick]);
        styles.push((start..text.len(), styled(style.clone(), *marks)));
    }
    let mut end = 0;
    let restyle = |line: String| {
        let start = end + text[end..].find(&line).expect("wrapping only splits the text");
        end = start + line.len();
        let from = styles.partition_point(|(range, _)| range.end <= start);
        let on_line = styles[from..].iter().take_while(|(range, _)| range.start < end);
        on_line
            .map(|(range, style)| style.apply_to(&text[range.start.max(start)..range.end.min(end)]).to_string())
            .collect()
    };
    text.split('\n').flat_map(|line| wrap(line, width)).map(restyle).collect()
}

fn styled(style: Style, Marks { bold, italic, code }: Marks) -> Style {
    let style = if bold { style.bold() } else { style };
    let style = if italic { style.italic() } else { style };
    if code { style.cyan() } else { style }
}

/// Hangul takes two columns.
fn wrap(line: &str, width: usize) -> Vec<String> {
    let options = Options::new(width).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(line, options).into_iter().map(String::from).collect()
}

fn clean(text: &str) -> String {
    text::printable_lines(text).replace('\t', "    ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::markup;

    #[test]
    fn hangul_takes_two_columns() {
        let lines = hanging("- ", 17, |width| plain("인덱스는 읽기를 빠르게 한다", width));
        assert_eq!(lines, ["- 인덱스는 읽기를", "  빠르게 한다"]);
    }

    #[test]
    fn code_keeps_its_lines() {
        let lines = plain("aaa bbb\n```c\n\tx = a + b;\n```\nccc ddd", 5);
        assert_eq!(lines, ["aaa", "bbb", "```c", "    x = a + b;", "```", "ccc", "ddd"]);
    }

    #[test]
    fn a_style_takes_no_room_and_ends_with_its_line() {
        let lines = blocks(&markup::parse("1. **aa bb cc**"), 8, &Style::new().force_styling(true));
        assert_eq!(lines, ["1. \u{1b}[1maa bb\u{1b}[0m", "   \u{1b}[1mcc\u{1b}[0m"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

        #[test]
        fn prose_fits_and_cannot_steer_the_terminal(text in "[a-c가-힣 \n\t\r\u{1b}\u{7}\u{9b}\\[*`]{0,200}", width in 8..60usize) {
            prop_assume!(!text.contains("```"));
            let marked = |width| blocks(&markup::parse(&format!("a{text}")), width, &Style::new().force_styling(false));
            let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).collect::<String>();
            for lines in [hanging("→ ", width, |width| plain(&format!("a{text}"), width)), hanging("→ ", width, marked)] {
                for line in &lines {
                    let is_code = line.starts_with("      ");
                    prop_assert!((display_width(line) <= width || is_code) && !line.contains(char::is_control), "{line:?}");
                }
                prop_assert_eq!(letters(&lines.concat()), format!("a{}", letters(&text)));
            }
        }
    }
}
