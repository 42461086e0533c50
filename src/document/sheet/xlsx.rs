//! An Excel workbook, read cell by cell so that the empty space between cells costs nothing.

use std::io::Cursor;
use std::iter;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};

use super::package::{MOST_BYTES, Package, TOO_BIG};
use super::{Line, Row, table};
use crate::error::{Error, Result};

/// Those of the first visible worksheet that has a header with something under it.
pub fn rows(file: &[u8]) -> Result<Vec<Row>> {
    let package = Package::survey(file)?;
    let mut workbook = Xlsx::new(Cursor::new(file)).map_err(|_| Error::SheetDamaged)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let (mut text_left, mut fault) = (MOST_BYTES, None);
    for (tried, sheet) in sheets.iter().enumerate() {
        // Any number of worksheets can name the same part, and any number of cells the same string.
        if tried * package.largest_part > 4 * MOST_BYTES {
            return Err(TOO_BIG);
        }
        let mut reader = workbook.worksheet_cells_reader(&sheet.name).map_err(|_| Error::SheetDamaged)?;
        let cells = iter::from_fn(|| reader.next_cell_with_style_id().transpose()).map(|cell| {
            let (cell, style) = cell.map_err(|_| Error::SheetDamaged)?;
            let text = shown(cell.get_value(), package.percent_styles.get(style) == Some(&true));
            text_left = text_left.checked_sub(text.len()).ok_or(TOO_BIG)?;
            let (row, column) = cell.get_position();
            Ok((row as usize + 1, column as usize, text))
        });
        match table::rows(lines(cells)) {
            Err(error @ Error::SheetNoHeader { .. }) => fault = fault.or(Some(error)),
            Err(error @ Error::SheetNoQuestions { .. }) => fault = Some(error),
            result => return result,
        }
    }
    Err(fault.unwrap_or(Error::SheetNoHeader { row: 1 }))
}

fn lines(cells: impl Iterator<Item = Result<(usize, usize, String)>>) -> impl Iterator<Item = Result<Line>> {
    let mut cells = cells.peekable();
    iter::from_fn(move || {
        loop {
            let &Ok((number, ..)) = cells.peek()? else { return cells.next()?.err().map(Err) };
            let mut line = Line { number, cells: Vec::new(), width: 0 };
            while let Some(Ok((_, column, text))) =
                cells.next_if(|cell| matches!(cell, Ok((row, ..)) if *row == number))
            {
                line.push(column, &text);
            }
            if !line.cells.is_empty() {
                return Some(Ok(line));
            }
        }
    })
}

/// What a spreadsheet shows, but for a number's currency, grouping and rounding, and with dates in ISO form.
fn shown(value: &DataRef, is_percent: bool) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Int(number) => shown(&DataRef::Float(*number as f64), is_percent),
        DataRef::Float(number) if is_percent => format!("{}%", rounded(number * 100.0)),
        DataRef::Float(number) => rounded(*number).to_string(),
        DataRef::Bool(truth) => if *truth { "TRUE" } else { "FALSE" }.into(),
        DataRef::DateTime(time) => date(time),
        DataRef::Error(error) => error.to_string(),
    }
}

/// To a spreadsheet's 15 digits, in which 0.1 + 0.2 is 0.3.
fn rounded(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

fn date(time: &ExcelDateTime) -> String {
    const DAYS_TO_YEAR_10000: f64 = 2_958_466.0;
    let days = time.as_f64();
    if !(0.0..DAYS_TO_YEAR_10000).contains(&days) {
        return rounded(days).to_string();
    }
    if time.is_duration() || days < 1.0 {
        let seconds = (days * 86_400.0).round() as u64;
        return format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}").replace(" 00:00:00", "")
}
