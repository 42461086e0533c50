//! Columns for a terminal.

use textwrap::core::display_width;

use super::print;
use crate::text;

pub fn list<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) {
    show(&Vec::from_iter([headings.map(String::from)].into_iter().chain(rows).map(Vec::from)));
}

/// The first row has the headings.
pub fn show(rows: &[Vec<String>]) {
    let rows = Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.iter().map(|cell| text::printable(cell)))));
    let width = |column: usize| rows.iter().map(|row| display_width(&row[column])).max().unwrap_or(0);
    let widths = Vec::from_iter((0..rows[0].len()).map(width));
    for row in &rows {
        let pad = |(cell, width): (&String, &usize)| cell.clone() + &" ".repeat(width + 2 - display_width(cell));
        print(&format!("{}\n", String::from_iter(row.iter().zip(&widths).map(pad)).trim_end()));
    }
}
