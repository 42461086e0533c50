//! The catalogues against the reasons. `Catalogue::say` relies on these.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::*;
use crate::choices::FileFormat;

#[test]
fn each_language_has_one_sentence_a_reason_with_exactly_its_parameters() {
    let refusals = Error::REASONS.iter().map(|reason| (reason.name, reason.params.iter().copied().collect()));
    let failures = JobFailure::ALL.iter().map(|failure| (failure.reason(), BTreeSet::new()));
    let expected: BTreeMap<_, BTreeSet<_>> = refusals.chain(failures).collect();
    assert_eq!(expected.len(), Error::REASONS.len() + JobFailure::ALL.len(), "two share a reason");
    for &language in Language::ALL {
        let sentences = &errors::of(language).sentences;
        for (reason, params) in &expected {
            let sentence = sentences.get(*reason).unwrap_or_else(|| panic!("{reason} has no sentence in {language}"));
            let placeholders: Vec<_> = errors::pieces(sentence).filter_map(|(_, name)| name).collect();
            assert_eq!(&BTreeSet::from_iter(placeholders.clone()), params, "{reason} in {language}");
            assert!(placeholders.iter().all(|name| sentence.contains(&format!("{{{name}}}"))), "{sentence}");
            assert_eq!(sentence.matches(['{', '}']).count(), 2 * placeholders.len(), "{sentence}");
            assert_eq!(sentence.chars().any(crate::choices::is_hangul), language == Language::Korean, "{sentence}");
        }
        let unused: Vec<_> = sentences.keys().filter(|reason| !expected.contains_key(reason.as_str())).collect();
        assert!(unused.is_empty(), "{unused:?} in {language} are no reasons");
    }
}

#[test]
fn each_language_names_every_format_and_the_same_fields() {
    let formats: BTreeSet<_> = FileFormat::ALL.iter().map(|format| format.as_str()).collect();
    for catalogue in Language::ALL.iter().map(|&language| errors::of(language)) {
        assert_eq!(catalogue.formats.keys().map(String::as_str).collect::<BTreeSet<_>>(), formats);
        assert!(catalogue.fields.keys().eq(errors::of(Language::English).fields.keys()));
    }
}

#[test]
fn every_error_can_be_said_and_rebuilt_from_its_parts() {
    let example = |name| match name {
        "row" | "first" => json!(2),
        "format" => json!("pdf"),
        "language" => json!("ko"),
        "length" | "limit" | "least" | "most" | "mib" | "kib" | "seconds" => json!(7),
        _ => json!("text"),
    };
    for reason in Error::REASONS {
        let params = reason.params.iter().map(|&name| (name.into(), example(name))).collect();
        let error = Error::from_parts(reason.name, &params).expect(reason.name);
        assert_eq!((error.reason().name, error.params()), (reason.name, params));
        assert!(Language::ALL.iter().all(|&language| !error.say(language).contains('{')));
        assert!(reason.status != 429 || reason.params.contains(&"seconds"), "`Retry-After` is made of `seconds`");
    }
}

#[test]
fn a_member_reads_a_fields_label_and_a_programmer_its_name() {
    let error = Error::TooLong { field: "job_description".into(), length: 32_000, limit: 30_000 };
    assert_eq!(error.detail(), "`job_description` has 32000 characters; the limit is 30000.");
    assert_eq!(error.say(Language::English), "Job description has 32000 characters; the limit is 30000.");
    assert_eq!(Error::Blank { field: "reference".into() }.say(Language::English), "`reference` is blank.");
}

#[test]
fn a_parameter_is_never_read_as_a_placeholder() {
    let error = Error::BodyWrongAt { key: "{cause}".into(), cause: "{key} }{".into() };
    assert_eq!(error.detail(), "The body is wrong at `{cause}`: {key} }{.");
}
