//! From an uploaded sheet to the question file that stands for it.

use serde_json::json;

use crate::choices::Language;
use crate::document::sheet;
use crate::error::{Error, Result};
use crate::{bank, field, text};

/// The name and the text of the question file that this upload is, or stands for.
pub fn question_file(file_name: &str, bytes: &[u8]) -> Result<(String, String)> {
    let file_name = field::line("name", file_name.rsplit(['/', '\\']).next().unwrap_or_default())?;
    let (stem, extension) = file_name.rsplit_once('.').unwrap_or((file_name, ""));
    let stem = field::line("name", stem)?;
    if extension.eq_ignore_ascii_case("toml") {
        return Ok((file_name.into(), text::decode(bytes).ok_or(Error::SheetNotUtf8)?.into()));
    }
    let rows = sheet::rows(bytes)?;
    let language = Language::of(&Vec::from_iter(rows.iter().map(|row| &*row.question)).join(" "));
    let language = language.unwrap_or(Language::English);
    let questions = rows.into_iter().map(|row| {
        // From its words, so that it lasts through a new order and other edits.
        let id = format!("{:08x}", bank::mark("", &row.question));
        let answer = row.answer.or_else(|| (!row.points.is_empty()).then(|| row.points.join("\n")));
        let points = Vec::from_iter(row.points.iter().map(|text| json!({"text": text})));
        let mut question = json!({
            "id": id, "text": row.question, "strong_answer": answer, "hint": row.hint, "level": row.level, "points": points,
        });
        question.as_object_mut().expect("it is an object").retain(|_, value| !value.is_null());
        question
    });
    let name = stem.strip_suffix(&format!(".{language}")).unwrap_or(stem);
    let file = json!({"name": name, "language": language, "question": Vec::from_iter(questions)});
    Ok((format!("{stem}.toml"), toml::to_string(&file).expect("it has no null")))
}
