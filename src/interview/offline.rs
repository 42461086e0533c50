//! Grading without a model: which of the question's key points does the answer mention?

use super::terms::Searchable;
use super::{Bank, Case, Language, Next, Notes, Rank, Source, Verdict};

pub const NO_KEY_POINTS: &str =
    "This question has no key points, and this server has no model to grade it. Skip it, or end the interview.";

/// An answer with fewer words than this for each covered point is a list of terms, not an explanation.
const WORDS_A_POINT: usize = 5;

pub fn grade(case: &Case, bank: &Bank) -> Result<Verdict, &'static str> {
    let source = case.source(bank).ok_or(NO_KEY_POINTS)?;
    let answer = Searchable::new(&case.answer);
    let (covered, missed): (Vec<_>, Vec<_>) = source.points().partition(|&point| hits(&answer, source, point) > 0);
    let earned = match source.point {
        Some(point) => follow_up_rank(&answer, source, point),
        None => coverage_rank(covered.len(), source.points().len()),
    };
    let too_terse = earned < Rank::C && answer.word_count() < WORDS_A_POINT * covered.len();
    let rank = if too_terse { Rank::C } else { earned };

    let language = Language::of(&case.answer);
    let question = source.question(language);
    let texts = |points: &[usize]| Some(points.iter().map(|&point| question.points[point].text.clone()).collect());
    let next = case.next();
    Ok(Verdict {
        rank,
        feedback: feedback(language, covered.len(), source.points().len(), too_terse),
        notes: Notes {
            strengths: texts(&covered),
            gaps: texts(&missed),
            strong_answer: Some(question.strong_answer.clone()),
        },
        next_question: matches!(next, Next::Ask(_)).then(|| next_question(case, bank, source, &missed)),
        next_hint: None,
        summary: (next == Next::Finish).then(|| format!("{} {}", case.tally(rank), notice(case.setup.language))),
    })
}

/// How many of a point's terms the answer has, in the language where it has most.
fn hits(answer: &Searchable, source: Source, point: usize) -> usize {
    let count =
        |&language| source.question(language).points[point].terms.iter().filter(|term| answer.has(term)).count();
    Language::ALL.iter().map(count).max().unwrap_or(0)
}

fn coverage_rank(covered: usize, total: usize) -> Rank {
    match covered {
        0 => Rank::F,
        _ if covered == total => Rank::A,
        _ if covered * 3 >= total * 2 => Rank::B,
        _ if covered * 2 >= total => Rank::C,
        _ => Rank::D,
    }
}

fn follow_up_rank(answer: &Searchable, source: Source, point: usize) -> Rank {
    let on_subject =
        || (0..source.question(Language::English).points.len()).any(|other| hits(answer, source, other) > 0);
    match hits(answer, source, point) {
        0 if on_subject() => Rank::D,
        0 => Rank::F,
        1 => Rank::B,
        _ => Rank::A,
    }
}

/// One follow-up on a missed point, then a new subject.
fn next_question(case: &Case, bank: &Bank, source: Source, missed: &[usize]) -> String {
    let asked = case.asked();
    let points = &source.question(case.setup.language).points;
    let follow_up = missed.iter().map(|&point| &points[point].follow_up).find(|text| !asked.contains(&text.as_str()));
    follow_up
        .filter(|_| source.point.is_none())
        .cloned()
        .unwrap_or_else(|| bank.fresh_question(case.interview, &case.setup, &asked))
}

fn feedback(language: Language, covered: usize, total: usize, too_terse: bool) -> String {
    let coverage = match language {
        Language::English => format!("Key points covered: {covered} of {total}."),
        Language::Korean => format!("핵심 포인트 {total}개 중 {covered}개를 다뤘습니다."),
    };
    let advice = language.pick(" Explain the terms rather than listing them.", " 용어를 나열하지 말고 설명해 보세요.");
    format!("{coverage}{} {}", if too_terse { advice } else { "" }, notice(language))
}

fn notice(language: Language) -> &'static str {
    language.pick(
        "No model graded this: the offline grader only looks for key terms.",
        "모델 없이 채점했습니다. 오프라인 채점기는 핵심 용어만 확인합니다.",
    )
}
