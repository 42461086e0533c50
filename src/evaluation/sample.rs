//! Labelled answers, one JSON object a line.

use std::sync::Arc;

use anyhow::{Context, anyhow, bail, ensure};
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use uuid::Uuid;

use crate::bank::{Bank, Source};
use crate::choices::{Language, Rank};
use crate::field;
use crate::interview::{Case, NewInterview, OtherTurn};

/// How many faulty lines one message names.
const MOST_FAULTS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Good,
    Partial,
    OneError,
    Wrong,
    Empty,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Good, Self::Partial, Self::OneError, Self::Wrong, Self::Empty];

    pub fn as_str(self) -> &'static str {
        ["good", "partial", "one_error", "wrong", "empty"][self as usize]
    }

    /// The best and the worst rank that it should get.
    pub fn deserves(self) -> (Rank, Rank) {
        match self {
            Self::Good => (Rank::A, Rank::B),
            Self::Partial => (Rank::B, Rank::C),
            Self::OneError => (Rank::B, Rank::F),
            Self::Wrong | Self::Empty => (Rank::D, Rank::F),
        }
    }

    /// By how many ranks `rank` misses those.
    pub fn miss(self, rank: Rank) -> u8 {
        let (best, worst) = self.deserves();
        (rank as u8).abs_diff(rank.clamp(best, worst) as u8)
    }
}

#[derive(Clone)]
pub struct Sample {
    /// From 1.
    pub line: usize,
    pub case: Case,
    /// The bank that has its question.
    pub bank: Arc<Bank>,
    pub kind: Option<Kind>,
    pub score: Option<f32>,
}

#[derive(Deserialize)]
struct Line {
    question: String,
    answer: String,
    reference: Option<String>,
    topic: Option<String>,
    language: Option<String>,
    kind: Option<String>,
    score: Option<f32>,
}

/// Reads every line before any is graded, since grading may cost money.
pub fn samples(text: &str, bank: &Arc<Bank>) -> anyhow::Result<Vec<Sample>> {
    let (mut samples, mut faults) = (Vec::new(), Vec::new());
    for (number, line) in (1..).zip(text.lines().map(|line| line.trim_matches(field::is_invisible))) {
        match (!line.is_empty()).then(|| Sample::read(number, line, bank)).transpose() {
            Ok(sample) => samples.extend(sample),
            Err(fault) => faults.push(format!("line {number}: {fault:#}")),
        }
    }
    if faults.len() > MOST_FAULTS {
        let more = format!("and {} more lines", faults.len() - MOST_FAULTS);
        faults.splice(MOST_FAULTS.., [more]);
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    ensure!(!samples.is_empty(), "it has no answers");
    Ok(samples)
}

impl Sample {
    fn read(number: usize, text: &str, bank: &Arc<Bank>) -> anyhow::Result<Self> {
        ensure!(text.starts_with('{'), "each line must be one JSON object");
        let line: Line = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
            .map_err(|error| anyhow!("{}", error.to_string().replace("at line 1 column", "at column")))?;
        field::check_text("question", &line.question, field::ANSWER_CHARS)?;
        // A blank answer is one that people give, and it has a grade.
        let length = line.answer.chars().count();
        ensure!(
            length <= field::ANSWER_CHARS,
            "`answer` has {length} characters; the limit is {}",
            field::ANSWER_CHARS
        );
        ensure!(line.score.is_none_or(|score| (0.0..=1.0).contains(&score)), "`score` must be from 0 to 1");
        let kind = field::filled(&line.kind).map(|typed| {
            let known = Kind::ALL
                .into_iter()
                .find(|kind| kind.as_str().eq_ignore_ascii_case(&typed.trim().replace([' ', '-'], "_")));
            known.with_context(|| format!("`kind` must be one of {}", Kind::ALL.map(Kind::as_str).join(", ")))
        });
        let language = field::filled(&line.language).map(str::parse).transpose();
        let language = language.map_err(|expected| anyhow!("`language`: {expected}"))?;
        let (bank, topic) = match (field::filled(&line.reference), field::filled(&line.topic)) {
            (Some(reference), _) => {
                field::check_text("reference", reference, field::ANSWER_CHARS)?;
                let language = language.or(Language::of(&line.question)).unwrap_or(Language::English);
                (Arc::new(Bank::of_one("general", language, line.question.trim(), reference.trim())), "general")
            }
            (None, Some(topic)) => (bank.clone(), topic),
            (None, None) => bail!("give `reference`, or the `topic` of a question in the bank"),
        };
        let case = case(&bank, topic, language, &line.question, &line.answer)?;
        Ok(Self { line: number, case, bank, kind: kind.transpose()?, score: line.score })
    }
}

/// The answer as the first of an interview, or as the second if it is to a follow-up.
fn case(bank: &Bank, topic: &str, language: Option<Language>, question: &str, answer: &str) -> anyhow::Result<Case> {
    let plan = |language| {
        NewInterview { topic: Some(topic.into()), language, questions: Some(5), ..NewInterview::default() }.plan(
            Uuid::nil(),
            bank,
            true,
        )
    };
    let topic = bank.topic(&plan(language)?.setup.topic).context("the topic is gone")?;
    let plain =
        |text: &str| text.nfkc().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()).collect::<String>();
    let (wanted, languages) = (plain(question), topic.editions.iter().map(|edition| edition.language));
    let sources = topic.questions().chain(topic.questions().flat_map(Source::follow_ups));
    let (source, found_in) = (sources.flat_map(|source| std::iter::repeat(source).zip(languages.clone())))
        .find(|(source, language)| plain(&source.ask(*language).text) == wanted)
        .context("the topic has no such `question`: copy its text, or give `reference`")?;
    let language = language.unwrap_or(found_in);
    let (asked, parent) = (source.ask(language), Source { point: None, ..source }.ask(language));
    let mut case = Case { question: asked.text, question_id: asked.id, ..Case::first(plan(Some(language))?, answer) };
    if source.point.is_some() {
        let (question, question_id) = (parent.text, parent.id);
        case.others.push(OtherTurn { n: 1, question, question_id, skipped: true, ..OtherTurn::default() });
        (case.n, case.number) = (2, 2);
    }
    Ok(case)
}
