//! Chat stretches and repeats its words. These rules fold the spellings together, in any script.

use super::quote::fingerprint;

/// So many of one letter in a row are emphasis, not spelling.
const STRETCH: usize = 3;
const LONGEST_UNIT: usize = 6;

/// Each letter, and how many times it comes in a row. `777` is a stretch, but the zeros of `1000` are not.
fn runs(word: &str) -> impl Iterator<Item = (char, usize)> {
    let is_one_digit = word.bytes().all(|byte| byte == word.as_bytes()[0]);
    let mut chars = word.chars().peekable();
    std::iter::from_fn(move || {
        let (letter, mut length) = (chars.next()?, 1);
        while (is_one_digit || !letter.is_ascii_digit()) && chars.next_if_eq(&letter).is_some() {
            length += 1;
        }
        Some((letter, length))
    })
}

pub fn is_stretched(word: &str) -> bool {
    let may_be = !word.is_ascii() || word.as_bytes().windows(STRETCH).any(|it| it[0] == it[1] && it[1] == it[2]);
    may_be && runs(word).any(|(_, length)| length >= STRETCH)
}

/// `noooooo` as `nooo`.
pub fn shortened(word: &str) -> String {
    runs(word).flat_map(|(letter, length)| std::iter::repeat_n(letter, length.min(STRETCH))).collect()
}

/// The same for a word however it is stretched.
pub fn skeleton(word: &str) -> u64 {
    runs(word).fold(0, |hash, (letter, _)| fingerprint((hash, letter)))
}

/// Whether `word` is `plain`, perhaps stretched or repeated. `goooood` is `good`, but `good` is not `god`.
pub fn is_spelling_of(word: &str, plain: &str) -> bool {
    let same_run = |((_, said), (_, meant))| said == meant || said >= STRETCH;
    word.chars().next() == plain.chars().next()
        && (unit(word) == unit(plain)
            || (runs(word).map(|run| run.0).eq(runs(plain).map(|run| run.0))
                && runs(word).zip(runs(plain)).all(same_run)))
}

/// `gogogo` as `go`, and `가자가자` as `가자`. Twice is not enough for Latin letters, as in `mama`.
pub fn unit(word: &str) -> &str {
    let least = if word.is_ascii() { 3 } else { 2 };
    let mut ends = word.char_indices().skip(2).take(LONGEST_UNIT - 1).map(|(end, _)| end);
    let repeats =
        |&end: &usize| word.len().is_multiple_of(end) && word.as_bytes()[end..] == word.as_bytes()[..word.len() - end];
    let found = ends.by_ref().take_while(|end| end * least <= word.len()).find(repeats).map(|end| &word[..end]);
    found.filter(|unit| runs(unit).nth(1).is_some() && !unit.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or(word)
}

/// The same for lines that differ only in case, punctuation, stretching and repetition: their letters, each once.
pub fn gist(text: &str) -> u64 {
    let has_letters = text.contains(char::is_alphanumeric);
    let counts = |c: &char| if has_letters { c.is_alphanumeric() } else { !c.is_whitespace() };
    let mut letters = String::new();
    for letter in text.chars().filter(counts).flat_map(char::to_lowercase) {
        if !letters.contains(letter) {
            letters.push(letter);
        }
    }
    fingerprint(letters)
}
