//! The questions in a spreadsheet.
//!
//! `text` and `xlsx` make lines of a file. `header` finds the columns in them, and `table` reads the questions.

mod header;
mod package;
mod table;
mod text;
mod xlsx;

use super::{Kind, MOST_BYTES};
use crate::choices::Level;
use crate::error::{Error, Result};

/// Its texts are trimmed, in NFC, and break lines with `\n`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// As a spreadsheet numbers it.
    pub number: usize,
    pub question: String,
    pub answer: Option<String>,
    pub points: Vec<String>,
    pub hint: Option<String>,
    pub level: Option<Level>,
}

/// Reads CSV, tab-separated text or XLSX. There is at least one row.
pub fn rows(bytes: &[u8]) -> Result<Vec<Row>> {
    if bytes.len() > MOST_BYTES {
        return Err(Error::SheetTooLarge { mib: MOST_BYTES >> 20 });
    }
    match (Kind::of(bytes), crate::text::decode(bytes)) {
        (Ok(Kind::Zip), _) => xlsx::rows(bytes),
        (Err(Error::FileLocked { .. }), _) => Err(Error::SheetLocked),
        (Ok(Kind::Text(_)) | Err(Error::FileUnknown), Some(text)) => text::rows(&text),
        // Binary formats are full of NULs, and text in a legacy encoding has none.
        (Err(Error::FileUnknown), None) if !bytes.contains(&0) => Err(Error::SheetNotUtf8),
        _ => Err(Error::SheetUnsupported),
    }
}

/// A row of the file that has something in it.
struct Line {
    number: usize,
    /// The first [`Line::MOST_CELLS`] that are filled, each with its column.
    cells: Vec<(usize, String)>,
    /// How many cells its separators make, filled or not. A workbook has no separators, and 0.
    width: usize,
}

impl Line {
    const MOST_CELLS: usize = 1000;

    fn push(&mut self, column: usize, text: &str) {
        if self.cells.len() < Self::MOST_CELLS && !text.chars().all(crate::field::is_invisible) {
            self.cells.push((column, text.into()));
        }
    }
}
