//! The Markdown in a model's text, as blocks that the page and the terminal draw.
//!
//! Only headings, lists, rules, code, emphasis and maths are read. All else stays as it was written, since in this
//! field `__init__`, `List<T>` and `a[i](x)` are more often meant than underlining, HTML and links.

mod mask;
mod maths;
mod spans;
#[cfg(test)]
mod tests;
pub mod write;

use comrak::arena_tree::NodeEdge;
use comrak::nodes::{ListType, NodeCodeBlock, NodeValue};
use comrak::{Arena, Node, Options};
use schemars::JsonSchema;
use serde::Serialize;

/// Of the parser's nodes, where a level of a list takes two. A text that nests deeper stays as it is.
const DEEPEST: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Block {
    Paragraph { spans: Vec<Span> },
    Heading { spans: Vec<Span> },
    Code { text: String },
    List { items: Vec<Item> },
    Rule,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Item {
    /// Null for a bullet.
    pub number: Option<usize>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Span {
    /// Plain text, which may have line breaks.
    pub text: String,
    #[serde(flatten)]
    pub marks: Marks,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Marks {
    pub bold: bool,
    pub italic: bool,
    pub code: bool,
}

pub fn parse(text: &str) -> Vec<Block> {
    let mut options = Options::default();
    // In plain CommonMark, `**인덱스(index)**는` is not bold.
    options.extension.cjk_friendly_emphasis = true;
    options.extension.math_dollars = true;
    options.extension.math_latex = true;
    options.parse.escaped_char_spans = true;
    options.parse.ignore_setext = true;
    let (arena, source) = (Arena::new(), mask::hide(text));
    let root = comrak::parse_document(&arena, &source, &options);
    if depth(root) > DEEPEST { plain(text) } else { blocks(root, &source.lines().collect::<Vec<_>>()) }
}

/// Whether a line that a person typed opens or closes a block of code.
pub fn is_fence(line: &str) -> bool {
    line.trim_start().strip_prefix("```").is_some_and(|rest| !rest.trim_start_matches('`').contains('`'))
}

/// What a text without any markup parses to.
pub fn plain(text: &str) -> Vec<Block> {
    vec![Block::Paragraph { spans: vec![Span { text: text.into(), marks: Marks::default() }] }]
}

fn blocks(parent: Node, lines: &[&str]) -> Vec<Block> {
    let block = |node: Node| match &node.data().value {
        NodeValue::Heading(_) => Block::Heading { spans: spans::of(node, lines) },
        NodeValue::CodeBlock(block) => Block::Code { text: code(block) },
        NodeValue::List(_) => Block::List { items: node.children().map(|child| item(child, lines)).collect() },
        NodeValue::ThematicBreak(_) => Block::Rule,
        _ => Block::Paragraph { spans: spans::of(node, lines) },
    };
    parent.children().map(block).collect()
}

/// Each item keeps its own number, since the text around it may refer to that.
fn item(node: Node, lines: &[&str]) -> Item {
    let number = match &node.data().value {
        NodeValue::Item(item) if item.list_type == ListType::Ordered => Some(item.start),
        _ => None,
    };
    Item { number, blocks: blocks(node, lines) }
}

/// One word after a fence names the language. More is code that began on the fence's line.
fn code(NodeCodeBlock { info, literal, .. }: &NodeCodeBlock) -> String {
    let is_language = !literal.is_empty() && !info.contains(' ');
    let text = if is_language { literal.clone() } else { format!("{info}\n{literal}") };
    mask::reveal(text.trim_matches('\n'))
}

fn depth(root: Node) -> usize {
    let depths = root.traverse().scan(0, |depth, edge| {
        *depth = if matches!(edge, NodeEdge::Start(_)) { *depth + 1 } else { *depth - 1 };
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}
