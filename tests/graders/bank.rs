//! The built-in questions, and what a question file may leave out.

use std::sync::Arc;

use serde_json::json;
use viva::bank::{Bank, Source};
use viva::choices::{Language, Level, Rank};
use viva::graders::terms;

use crate::support::{BANK, all, sample};

const LEAN: &str = r#"
name = "Git"
language = "en"

[[question]]
text = "What does a merge do?"
strong_answer = "It adds a commit with two parents. Existing hashes stay the same."

[[question]]
text = "What does a rebase do?"
level = "senior"
strong_answer = "It replays commits, which get new hashes."
points = [{ text = "It replays commits." }, { text = "The hashes change.", follow_up = "And the ids?" }]
"#;

#[test]
fn the_bank_has_240_questions_in_both_languages() {
    assert!(BANK.topics().flat_map(|(_, topic)| topic.questions()).filter(Source::is_opening).count() >= 240);
    for (id, topic) in BANK.topics() {
        assert!(topic.editions.len() == 2 && topic.editions[0].questions.len() >= 12, "{id}");
    }
}

#[test]
fn no_built_in_question_leaves_anything_out() {
    for question in all().iter().map(|asked| asked.question) {
        assert!(question.id.is_some() && question.level.is_some() && question.hint.is_some(), "{}", question.text);
        assert!(question.points.len() >= 3, "{}", question.text);
        for point in &question.points {
            let is_whole = !point.terms.is_empty() && point.follow_up.is_some() && point.misconceptions.len() >= 2;
            assert!(is_whole, "{}", point.text);
        }
    }
    assert_eq!(terms::unmade_points(&BANK), []);
}

#[test]
fn a_question_needs_only_its_text_and_a_strong_answer() {
    let bank = Arc::new(Bank::load(&[("git.toml".into(), LEAN.into())]).unwrap());
    let grade = |question: &str, answer: &str| {
        terms::grade(&sample(&json!({"topic": "git", "question": question, "answer": answer}), &bank).case, &bank)
            .unwrap()
    };

    let merge = grade("What does a merge do?", "You get a commit that has both tips as parents.");
    assert_eq!((merge.rank, merge.notes.gaps.unwrap()), (Rank::C, vec!["Existing hashes stay the same.".to_owned()]));
    assert_eq!(merge.next_question.unwrap().text, "What does a rebase do?");
    assert_eq!(grade("What does a rebase do?", "No idea").next_question.unwrap().text, "And the ids?");

    let order = bank.topic("git").unwrap().shuffled(1, Some(Level::Junior));
    let order: Vec<_> = order.iter().map(|source| source.ask(Language::English).text).collect();
    assert_eq!(order, ["What does a merge do?", "What does a rebase do?"]);
    assert_eq!(terms::unmade_points(&bank), []);
}

#[test]
fn what_is_there_must_be_sound() {
    let korean = LEAN.replace("\"en\"", "\"ko\"").replace(", follow_up = \"And the ids?\"", "");
    let blank = LEAN.replace("commits.\" }", "commits.\", misconceptions = [\" \"] }");
    let wordless = LEAN.replace("It replays commits, which get new hashes.", "?");
    let problem = |rest| {
        format!("name = 'X'\nlanguage = 'en'\nkind = 'Design'\n[[question]]\ntext = 'A?'\nstrong_answer = 'B'\n{rest}")
    };
    let [nameless, vague, unanswered, misspelt] =
        ["", "id = 'a'", "id = 'a'\nrequirements = ['C']", "id = 'a'\nanswers = { estimate = 'D' }"].map(problem);
    for (files, cause) in [
        (vec![("x.toml", &*nameless)], "question 1: it needs an id"),
        (vec![("x.toml", &vague)], "it needs `requirements`"),
        (vec![("x.toml", &unanswered)], "`answers` needs `estimates`"),
        (vec![("x.toml", &misspelt)], "only the later stages"),
        (vec![("git.en.toml", LEAN), ("git.ko.toml", &korean)], "follow-ups"),
        (vec![("git.toml", &blank)], "blank"),
        (vec![("git.toml", &wordless)], "question 2: it needs a strong_answer with words"),
    ] {
        let files: Vec<_> = files.into_iter().map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
        let error = format!("{:#}", Bank::load(&files).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}
