//! The text of an uploaded résumé or job description.
//!
//! `kind` tells what a file is. `reader` runs `pdf` or `docx` in a child process.

mod docx;
mod kind;
mod pdf;
mod reader;
pub mod sheet;

use kind::Kind;
pub use reader::{READER_COMMAND, print_text};
use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result};
use crate::field::{self, DOCUMENT_CHARS};
use crate::text;

pub const MOST_BYTES: usize = 5 << 20;

const TOO_LONG: Error = Error::FileTooLong { limit: DOCUMENT_CHARS };

/// `abandoned` says whether the client has left. It is asked every few milliseconds, and the work stops if so.
pub fn text_of(file: &[u8], abandoned: &dyn Fn() -> bool) -> Result<String> {
    let text = match Kind::of(file)? {
        Kind::Text(text) => text.into_owned(),
        Kind::Pdf | Kind::Zip => reader::text_of(file, abandoned)?,
    };
    let lines: Vec<_> = text.split(['\n', '\u{c}']).flat_map(|line| line.trim_end().split('\r')).collect();
    let text: String = text::printable_lines(&lines.join("\n")).trim().nfc().collect();
    if text.chars().count() > DOCUMENT_CHARS {
        return Err(TOO_LONG);
    }
    field::check_text("file", &text, DOCUMENT_CHARS).map(|()| text)
}
