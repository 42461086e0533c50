//! The row that names the columns.

use std::cmp::Reverse;

use unicode_normalization::UnicodeNormalization;

use super::Line;

/// How many filled rows are searched for the header.
pub const SEARCHED_LINES: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    Question,
    Answer,
    Points,
    Hint,
    Level,
}

impl Column {
    pub fn named(cell: &str) -> Option<Self> {
        Some(match &*word(cell) {
            "question" | "questions" | "질문" | "문제" | "면접질문" => Self::Question,
            "answer" | "answers" | "referenceanswer" | "modelanswer" | "stronganswer" => Self::Answer,
            "답" | "답변" | "답안" | "정답" | "모범답안" | "모범답변" => Self::Answer,
            "points" | "point" | "keypoints" | "keypoint" => Self::Points,
            "요점" | "핵심" | "포인트" | "핵심포인트" | "핵심내용" => Self::Points,
            "hint" | "hints" | "힌트" => Self::Hint,
            "level" | "수준" | "레벨" => Self::Level,
            _ => return None,
        })
    }
}

/// A short cell's letters and digits in lower case, so that ` Key_Points:` is `keypoints`. Empty for a long one.
pub fn word(cell: &str) -> String {
    let cell = Some(cell.trim()).filter(|cell| cell.len() <= 100).unwrap_or_default();
    cell.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub struct Header<'a> {
    pub line: &'a Line,
    pub columns: Vec<(usize, Column)>,
}

impl<'a> Header<'a> {
    /// The best of the lines that name the questions' column, since a title may well be "Questions".
    pub fn among(lines: &'a [Line]) -> Option<Self> {
        lines.iter().filter_map(Self::of).min_by_key(|header| Reverse(header.merit()))
    }

    fn of(line: &'a Line) -> Option<Self> {
        let columns = line.cells.iter().filter_map(|(place, cell)| Some((*place, Column::named(cell)?)));
        let header = Self { line, columns: columns.collect() };
        header.columns.iter().any(|&(_, column)| column == Column::Question).then_some(header)
    }

    pub fn merit(&self) -> (usize, usize, usize) {
        (self.columns.len(), self.line.cells.len(), self.line.width)
    }

    pub fn repeats_a_column(&self) -> bool {
        let earlier = |index: usize| self.columns[..index].iter().map(|&(_, column)| column);
        self.columns.iter().enumerate().any(|(index, &(_, column))| earlier(index).any(|other| other == column))
    }

    pub fn cell<'l>(&self, line: &'l Line, column: Column) -> Option<&'l str> {
        let (place, _) = self.columns.iter().find(|(_, named)| *named == column)?;
        line.cells.iter().find(|(at, _)| at == place).map(|(_, text)| &**text)
    }

    /// Whether a separator outside quotes has pushed some of the line's text out of the table.
    pub fn is_overrun_by(&self, line: &Line) -> bool {
        let last = |line: &Line| line.cells.last().map(|&(place, _)| place);
        line.width > self.line.width && last(line) > last(self.line)
    }
}
