//! Reading a verdict from a model's reply.

use serde_json::Value;

use super::quote::Quotable;
use super::rank;
use super::schema::{MISTAKE, RANK_NAMES};
use super::text::{items, prose};
use crate::bank::{Bank, NewQuestion};
use crate::choices::Rank;
use crate::interview::{Case, GradedBy, Mistake, Next, Notes, Verdict};
use crate::llm::reading::{Candidates, Doubt, Fields, only};
use crate::text;

const MOST_NOTES: usize = 10;

/// Only `rank`, `feedback` and a needed `next_question` decide whether a reply is readable.
pub fn read(candidates: Candidates, case: &Case, bank: &Bank) -> Result<Verdict, Doubt> {
    let (rank, reply) = choose(candidates)?;
    let text = |name| reply.all(name).find_map(prose);
    let list = |name| reply.all(name).find_map(items);
    let points = |name| Some(list(name)?.iter().filter_map(prose).take(MOST_NOTES).collect::<Vec<_>>());

    let feedback = text("feedback").ok_or("`feedback` is missing or blank")?;
    if is_the_members_own(&feedback, &case.answer) {
        return Err("the verdict is copied from the answer");
    }
    let answer = Quotable::new(&case.answer);
    let mistakes = list("mistakes").unwrap_or_default();
    let mistakes: Vec<_> = mistakes.iter().filter_map(|item| mistake(item, &answer)).take(MOST_NOTES).collect();
    let strong_answer = text("strong_answer").or_else(|| case.source(bank)?.strong_answer(case.setup.language));
    let missing = points("gaps").or_else(|| (!mistakes.is_empty()).then(Vec::new));
    let gaps = missing.map(|missing| Notes::gaps_of(&mistakes, missing).take(MOST_NOTES).collect());
    let notes = Notes { strengths: points("strengths"), gaps, strong_answer, mistakes, ..Notes::default() };
    let mut verdict = Verdict {
        rank,
        score: rank.share(),
        graded_by: GradedBy::Model,
        feedback,
        notes,
        next_question: None,
        summary: None,
    };
    match case.next() {
        Next::Ask(_) if case.is_next_from_bank(bank) => verdict.next_question = Some(case.banks_question(bank)),
        Next::Ask(_) => {
            let stage =
                if case.setup.round().stages.is_empty() { NewQuestion::default() } else { case.banks_question(bank) };
            let wording = text("next_question").ok_or("`next_question` is missing or blank")?;
            let written = NewQuestion { text: wording, hint: text("next_question_hint"), ..stage };
            // The grade is sound, and paid for, so the bank steps in rather than the model being asked again.
            verdict.next_question =
                Some(if written.repeats(&case.asked()) { case.banks_question(bank) } else { written });
        }
        Next::Finish => verdict.summary = Some(text("summary").unwrap_or_else(|| case.tally(Some(rank)))),
        Next::Resume(..) => {}
    }
    Ok(verdict)
}

/// The one candidate with a rank. Prose around an object may repeat its rank, but not give another.
fn choose(Candidates { mut objects, labelled }: Candidates) -> Result<(Rank, Fields), Doubt> {
    objects.retain(|object| object.all("rank").any(|value| rank::read(value).is_some()));
    let mut ranks = objects.iter().chain([&labelled]).flat_map(|fields| fields.all("rank")).filter_map(rank::read);
    let rank = ranks.next().ok_or("the reply has no `rank` of A, B, C, D or F")?;
    if ranks.any(|other| other != rank) {
        return Err("the reply gives two different ranks");
    }
    drop(ranks);
    Ok((rank, only(objects)?.unwrap_or(labelled)))
}

/// An answer can hold a verdict of its own, which a model may quote or obey.
fn is_the_members_own(feedback: &str, answer: &str) -> bool {
    // The search for a few characters is far quicker, and nearly always settles it.
    answer.contains(text::prefix(feedback, 8)) && answer.contains(feedback) && {
        let answer = answer.to_lowercase();
        let is_key = |name: &str| answer.match_indices(name).any(|(at, _)| is_before_colon(&answer[at + name.len()..]));
        RANK_NAMES.iter().copied().any(is_key)
    }
}

fn is_before_colon(rest: &str) -> bool {
    rest.trim_start_matches(['"', '\'', '\\', '*', ' ']).starts_with([':', '：'])
}

fn mistake(item: &Value, answer: &Quotable) -> Option<Mistake> {
    let fields = match item {
        Value::Object(object) => Fields::of(object.clone(), &MISTAKE),
        other => Fields::labelled(other.as_str()?, &MISTAKE),
    };
    let mut quotes = fields.all("quote").filter_map(Value::as_str).peekable();
    let is_bare = quotes.peek().is_none();
    let correction = fields.all("correction").find_map(prose).or_else(|| prose(item).filter(|_| is_bare))?;
    Some(Mistake { quote: quotes.find_map(|quote| answer.find(quote)).map(str::to_owned), correction })
}
