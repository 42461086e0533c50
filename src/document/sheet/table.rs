//! The questions under the header, and what can be wrong with them.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::header::{Column, Header, SEARCHED_LINES, word};
use super::{Line, Row};
use crate::choices::Level;
use crate::error::{Error, Result};
use crate::field::{ANSWER_CHARS, is_invisible};
use crate::text;

const MOST_QUESTIONS: usize = 2000;
const MOST_POINTS: usize = 50;

static BULLET: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(?:[•·▪]|[-*–]\s|[0-9]{1,2}[.)]\s)").unwrap());

pub fn rows(mut lines: impl Iterator<Item = Result<Line>>) -> Result<Vec<Row>> {
    let top: Vec<_> = lines.by_ref().take(SEARCHED_LINES).collect::<Result<_>>()?;
    let header = Header::among(&top).ok_or(Error::SheetNoHeader { row: top.first().map_or(1, |line| line.number) })?;
    if header.repeats_a_column() {
        return Err(Error::SheetRepeatedColumn { row: header.line.number });
    }
    let (mut rows, mut seen) = (Vec::new(), HashMap::new());
    let mut add = |line: &Line| {
        let Some(row) = read(&header, line)? else { return Ok(()) };
        if let Some(first) = seen.insert(row.question.clone(), row.number) {
            return Err(Error::SheetRepeatedQuestion { row: row.number, first });
        }
        if rows.len() == MOST_QUESTIONS {
            return Err(Error::SheetTooManyQuestions { row: row.number, limit: MOST_QUESTIONS });
        }
        rows.push(row);
        Ok(())
    };
    top.iter().skip_while(|line| line.number != header.line.number).skip(1).try_for_each(&mut add)?;
    lines.try_for_each(|line| add(&line?))?;
    if rows.is_empty() {
        return Err(Error::SheetNoQuestions { row: header.line.number });
    }
    check_points_are_no_marks(&rows).map(|()| rows)
}

/// `None` for a line with nothing in the known columns, such as one that is only numbered, and for the header again.
fn read(header: &Header, line: &Line) -> Result<Option<Row>> {
    let row = line.number;
    if header.is_overrun_by(line) {
        return Err(Error::SheetTooManyCells { row });
    }
    let cell = |column| header.cell(line, column);
    let is_named = |column| cell(column).and_then(Column::named) == Some(column);
    if header.columns.iter().all(|&(_, column)| cell(column).is_none() || is_named(column)) {
        return Ok(None);
    }
    let text = |column| cell(column).map_or(Ok(None), |cell| tidy(cell, row));
    let question = text(Column::Question)?.ok_or(Error::SheetNoQuestion { row })?;
    let points = text(Column::Points)?.map_or_else(Vec::new, |cell| points(&cell));
    if points.len() > MOST_POINTS {
        return Err(Error::SheetTooManyPoints { row, limit: MOST_POINTS });
    }
    let level = text(Column::Level)?.map(|cell| level(&cell).ok_or(Error::SheetUnknownLevel { row })).transpose()?;
    Ok(Some(Row { number: row, question, answer: text(Column::Answer)?, points, hint: text(Column::Hint)?, level }))
}

/// The same text, whatever saved it.
fn tidy(cell: &str, row: usize) -> Result<Option<String>> {
    if cell.contains('\0') {
        return Err(Error::SheetHasNul { row });
    }
    // A vertical tab is the line break of text pasted from Word.
    let cell = text::unix_lines(cell).replace('\u{B}', "\n").replace('\u{A0}', " ");
    let cell = text::printable_lines(&cell);
    let lines: Vec<_> = cell.trim_matches(is_invisible).lines().map(str::trim_end).collect();
    let text: String = lines.join("\n").nfc().collect();
    match text.chars().count() {
        0 => Ok(None),
        1..=ANSWER_CHARS => Ok(Some(text)),
        length => Err(Error::SheetTextTooLong { row, length, limit: ANSWER_CHARS }),
    }
}

/// One a line. A `;` or a `|` separates nothing, since prose and code are full of them.
fn points(cell: &str) -> Vec<String> {
    let bare = |line: &str| BULLET.replace(line.trim_start(), "").trim_matches(is_invisible).to_owned();
    cell.lines().map(bare).filter(|point| !point.is_empty()).collect()
}

fn level(cell: &str) -> Option<Level> {
    match &*word(cell) {
        "주니어" | "신입" | "초급" => Some(Level::Junior),
        "미들" | "중급" | "middle" | "midlevel" => Some(Level::Mid),
        "시니어" | "고급" => Some(Level::Senior),
        word => word.parse().ok(),
    }
}

/// In a quiz's sheet, "points" are what a question is worth. Answers would be graded on saying "10".
fn check_points_are_no_marks(rows: &[Row]) -> Result<()> {
    let is_mark = |row: &Row| matches!(&row.points[..], [only] if only.chars().all(|c| "0123456789.,".contains(c)));
    let mut with_points = rows.iter().filter(|row| !row.points.is_empty());
    match with_points.next() {
        Some(first) if is_mark(first) && with_points.all(is_mark) => {
            Err(Error::SheetPointsAreMarks { row: first.number })
        }
        _ => Ok(()),
    }
}
