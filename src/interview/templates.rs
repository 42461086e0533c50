//! Fixed sentences for what neither the bank nor a paid call provides.

use super::Setup;
use crate::bank::NewQuestion;
use crate::choices::{Language, Rank};
use crate::{bank, words};

pub fn questions(setup: &Setup) -> Vec<NewQuestion> {
    let words = &words::of(setup.language).interview;
    let is_resume = setup.topic == bank::RESUME;
    let (templates, subject) =
        if is_resume { (&words.resume_questions, "") } else { (&words.own_topic_questions, &*setup.topic_name) };
    let ask = |(index, template): (usize, &&str)| NewQuestion {
        text: template.replace("{}", subject),
        mark: Some(bank::mark(&subject.to_lowercase(), &index.to_string())),
        ..NewQuestion::default()
    };
    templates.iter().enumerate().map(ask).collect()
}

pub fn hint(language: Language) -> &'static str {
    words::of(language).interview.hint
}

/// The summary of an interview that no model summed up. An answer that was only matched against terms has no letter.
pub fn tally(language: Language, letters: &[Option<Rank>]) -> String {
    let (words, ranks) = (&words::of(language).interview, letters.iter().copied().flatten());
    match Rank::mean(ranks.clone()) {
        Some(only) if ranks.clone().count() == 1 => (words.only_grade)(only),
        Some(overall) => (words.tally)(&ranks.map(Rank::as_str).collect::<Vec<_>>().join(", "), overall),
        None if letters.is_empty() => words.nothing_graded.into(),
        None => words.nothing_judged.into(),
    }
}
