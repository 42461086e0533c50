//! Finding a key point's terms in an answer, whatever its case, punctuation and spacing.

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::words::is_hangul;

/// Shorter terms are abbreviations, which would match the start of unrelated words.
const SHORTEST_STEM: usize = 4;

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub enum Term {
    /// Matches from the start of a word. The needle carries the spaces that mark word boundaries.
    Words(String),
    /// Korean attaches particles and is spaced freely, so this matches anywhere.
    Unspaced(String),
}

impl TryFrom<String> for Term {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let Searchable { spaced, unspaced } = Searchable::new(&text);
        match unspaced.chars().count() {
            0 => Err("a term needs a letter or a digit"),
            _ if unspaced.chars().any(is_hangul) => Ok(Self::Unspaced(unspaced)),
            1..SHORTEST_STEM => Ok(Self::Words(spaced)),
            _ => Ok(Self::Words(spaced.trim_end().to_owned())),
        }
    }
}

pub struct Searchable {
    spaced: String,
    unspaced: String,
}

impl Searchable {
    pub fn new(text: &str) -> Self {
        let mut spaced = String::from(" ");
        let mut in_hangul = false;
        for c in text.nfkc().flat_map(char::to_lowercase).chain([' ']) {
            // In `index를`, the particle starts another word.
            if (!c.is_alphanumeric() || is_hangul(c) != in_hangul) && !spaced.ends_with(' ') {
                spaced.push(' ');
            }
            if c.is_alphanumeric() {
                spaced.push(c);
                in_hangul = is_hangul(c);
            }
        }
        Self { unspaced: spaced.replace(' ', ""), spaced }
    }

    pub fn has(&self, term: &Term) -> bool {
        match term {
            Term::Words(needle) => self.spaced.contains(needle),
            Term::Unspaced(needle) => self.unspaced.contains(needle),
        }
    }

    pub fn word_count(&self) -> usize {
        self.spaced.split_whitespace().count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_match_as_people_write_them() {
        for (term, text, found) in [
            ("b-tree", "It keeps a B Tree.", true),
            ("invalidat", "cache\r\nINVALIDATION", true),
            ("lock", "a deadlock", false),
            ("wal", "walk the log", false),
            ("wal", "WAL에 먼저 씁니다", true),
            ("전체 스캔", "전체스캔을 피한다", true),
            ("정렬", &"정렬된".nfd().collect::<String>(), true),
            ("ttl", "ＴＴＬ", true),
        ] {
            assert_eq!(Searchable::new(text).has(&term.to_owned().try_into().unwrap()), found, "{term} in {text}");
        }
    }
}
