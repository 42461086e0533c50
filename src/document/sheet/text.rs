//! CSV and tab-separated text.

use std::cmp::Reverse;
use std::iter;

use regex::Regex;

use super::header::{Header, SEARCHED_LINES};
use super::{Line, Row, table};
use crate::error::{Error, Result};
use crate::text::unix_lines;

/// For a sheet of one column, whose commas are text. No keyboard types this character.
const NO_SEPARATOR: u8 = 0x1F;

pub fn rows(text: &str) -> Result<Vec<Row>> {
    let text = unix_lines(text);
    let sheet = match declared_separator(&text) {
        Some((separator, rest)) => Separated::new(rest, separator),
        None => by_its_header(&text),
    };
    table::rows(sheet.lines())
}

/// Excel obeys a first line such as `sep=;`, and does not count it as a row.
fn declared_separator(text: &str) -> Option<(u8, &str)> {
    let (first, rest) = text.split_once('\n')?;
    match first.trim_matches([' ', '"']).to_ascii_lowercase().strip_prefix("sep=")?.as_bytes() {
        [separator, ..] if b",;\t|".contains(separator) => Some((*separator, rest)),
        _ => None,
    }
}

/// The separator is the one that makes the best header. The questions have no say, as they are full of commas.
fn by_its_header(text: &str) -> Separated {
    let merit = |sheet: &Separated| {
        let top: Vec<_> = sheet.lines().take(SEARCHED_LINES).map_while(Result::ok).collect();
        Header::among(&top).map(|header| header.merit())
    };
    let sheets = [NO_SEPARATOR, b',', b';', b'\t'].into_iter().map(|separator| Separated::new(text, separator));
    sheets.min_by_key(|sheet| Reverse(merit(sheet))).expect("there are separators")
}

struct Separated {
    text: String,
    separator: u8,
    /// The text then ends with that quote.
    has_unclosed_quote: bool,
}

impl Separated {
    /// Puts right the quotes that people type, which `csv` would misread in silence: it keeps those after a space,
    /// drops those of `"Idempotent" means what?`, and lets one that is never closed swallow the rows below.
    fn new(typed: &str, separator: u8) -> Self {
        let pattern = format!(r#"(?m)(^|\x{separator:02X}) *("((?:[^"]|"")*)("?)([^\x{separator:02X}\n]*))"#);
        let quoted_cells = Regex::new(&pattern).expect("the separator is escaped");
        let (mut text, mut copied) = (String::with_capacity(typed.len()), 0);
        for found in quoted_cells.captures_iter(typed) {
            let (_, [before, cell, inside, closing, after]) = found.extract();
            text.extend([&typed[copied..found.get_match().start()], before, "\""]);
            copied = found.get_match().end();
            let is_all_quoted = after.trim().is_empty();
            if closing.is_empty() || !is_all_quoted && inside.contains(['\n', separator.into()]) {
                return Self { text, separator, has_unclosed_quote: true };
            }
            text.extend([&if is_all_quoted { inside.into() } else { cell.replace('"', "\"\"") }, "\""]);
        }
        Self { text: text + &typed[copied..], separator, has_unclosed_quote: false }
    }

    fn lines(&self) -> impl Iterator<Item = Result<Line>> {
        let bytes = self.text.as_bytes();
        let mut reader = csv::ReaderBuilder::new();
        let mut reader = reader.delimiter(self.separator).has_headers(false).flexible(true).from_reader(bytes);
        let (mut record, mut number) = (csv::StringRecord::new(), 0);
        let lines = iter::from_fn(move || {
            // `csv` skips empty lines, which a spreadsheet counts.
            number += 1 + bytes[reader.position().byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count();
            if !reader.read_record(&mut record).expect("the text is UTF-8, and in memory") {
                return None;
            }
            if self.has_unclosed_quote && reader.position().byte() as usize == bytes.len() {
                return Some(Err(Error::SheetUnclosedQuote { row: number }));
            }
            let mut line = Line { number, cells: Vec::new(), width: record.len() };
            record.iter().enumerate().for_each(|(column, cell)| line.push(column, cell));
            Some(Ok(line))
        });
        lines.filter(|line| !line.as_ref().is_ok_and(|line| line.cells.is_empty()))
    }
}
