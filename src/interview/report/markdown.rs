//! An interview as a Markdown document, with the numbers, the order and the report of the page.

use std::fmt::{self, Display, Formatter};

use super::Report;
use crate::choices::{Rank, RoundKind};
use crate::interview::{Interview, Mistake, Turn};
use crate::markup::write::{as_parsed, as_typed, fenced, inline};
use crate::words;

pub struct Markdown<'a>(pub &'a Report);

impl Display for Markdown<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Report { interview, to_study, parts, .. } = self.0;
        let Interview { setup, score, average, summary, started_at, .. } = interview;
        let words = &words::of(setup.language).export;
        writeln!(f, "# {}\n", inline(setup.name()))?;
        let level = setup.level.map(|level| format!(" · {level}")).unwrap_or_default();
        let overall =
            average.map(|points| format!(" · {} {} · {} {score:+}", words.grade, Rank::nearest(points), words.score));
        writeln!(f, "{}{level}{}\n", started_at.strftime("%F %R UTC"), overall.unwrap_or_default())?;
        list(f, words.parts, parts.iter().filter_map(|part| Some(format!("{}: {}", inline(&part.name), part.rank?))))?;
        section(f, words.summary, summary.as_deref().map(as_parsed))?;
        list(f, words.to_study, to_study.iter().map(|gap| as_parsed(gap)))?;
        section(f, words.resume, setup.resume.as_deref().map(as_typed))?;
        section(f, words.job_description, setup.job_description.as_deref().map(as_typed))?;
        interview.turns_as_taken().into_iter().try_for_each(|turn| write_turn(f, interview, turn, words))
    }
}

fn write_turn(f: &mut Formatter, interview: &Interview, turn: &Turn, words: &words::Export) -> fmt::Result {
    let retake = turn.retake_of.map(|_| format!(" ({})", words.retake)).unwrap_or_default();
    let outcome = match turn.letter() {
        Some(rank) => rank.as_str(),
        None if turn.is_unjudged() => words.unjudged,
        None if turn.skipped => words.skipped,
        None => words.not_graded,
    };
    writeln!(f, "## {} {}{retake}: {outcome}\n\n{}\n", words.question, turn.number, as_parsed(&turn.question))?;
    // A problem's later stages have its id and a suffix.
    let is_code =
        interview.setup.kind == RoundKind::Coding && turn.question_id.as_ref().is_some_and(|id| !id.contains('/'));
    let answer = |text: &str| if is_code && !text.contains("```") { fenced(text) } else { as_typed(text) };
    let notes = &turn.notes;
    section(f, words.answer, turn.answer.as_deref().map(answer))?;
    section(f, words.feedback, turn.feedback.as_deref().map(as_parsed))?;
    list(f, words.mistakes, notes.mistakes.iter().map(corrected))?;
    list(f, words.doubts, notes.doubts.iter().map(corrected))?;
    list(f, words.strengths, notes.strengths.iter().flatten().map(|text| as_parsed(text)))?;
    list(f, words.gaps, notes.missing().map(|text| as_parsed(text)))?;
    section(f, words.strong_answer, notes.strong_answer.as_deref().map(as_parsed))?;
    for remark in interview.remarks.iter().filter(|remark| remark.turn == turn.n) {
        section(f, words.remark, remark.text.as_deref().map(as_typed))?;
        section(f, words.reply, remark.reply.as_deref().map(as_parsed))?;
    }
    Ok(())
}

fn section(f: &mut Formatter, title: &str, body: Option<String>) -> fmt::Result {
    body.map_or(Ok(()), |body| writeln!(f, "**{title}**\n\n{body}\n"))
}

fn corrected(Mistake { quote, correction }: &Mistake) -> String {
    quote.as_ref().map(|quote| format!("“{}” →\n", inline(quote))).unwrap_or_default() + &as_parsed(correction)
}

fn list(f: &mut Formatter, title: &str, items: impl Iterator<Item = String>) -> fmt::Result {
    let items: Vec<_> = items.map(|item| format!("- {}", item.replace('\n', "\n  "))).collect();
    section(f, title, (!items.is_empty()).then(|| items.join("\n")))
}
