//! Words to look for in a line: those of `--find`, and those that the bot must not post.

use unicode_normalization::UnicodeNormalization;

use super::spelling::is_spelling_of;

/// A line matches if it has every word of any one phrase.
pub struct Phrases(Vec<Vec<String>>);

impl Phrases {
    /// Commas and line breaks separate phrases.
    pub fn new<'a>(lists: impl IntoIterator<Item = &'a str>) -> Self {
        let phrases = |list| {
            let words = |phrase: &str| phrase.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
            plain(list).split([',', '、', '\n', '\r']).map(words).collect::<Vec<_>>()
        };
        Self(lists.into_iter().flat_map(phrases).filter(|words| !words.is_empty()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn are_in(&self, text: &str) -> bool {
        let text = plain(text);
        // Korean joins particles to its words, and Chinese and Japanese write no spaces at all.
        let has = |word: &String| match word.chars().all(is_spaced_letter) {
            true => text.split(|c| !is_spaced_letter(c)).any(|said| is_spelling_of(said, word)),
            false => text.contains(word),
        };
        self.0.iter().any(|words| words.iter().all(has))
    }
}

/// In lower case, without look-alike forms and the invisible characters that slip a word past a filter.
pub fn plain(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().filter(|&c| !is_invisible(c)).nfkc().flat_map(char::to_lowercase).collect()
}

/// A letter of a script that puts spaces around each word: those before Thai in Unicode, and Vietnamese.
fn is_spaced_letter(c: char) -> bool {
    (c < '\u{E00}' || ('\u{1E00}'..='\u{1FFF}').contains(&c)) && c.is_alphanumeric()
}

fn is_invisible(c: char) -> bool {
    let is_selector_or_tag = matches!(c, '\u{FE00}'..='\u{FE0F}' | '\u{E0000}'..='\u{E007F}');
    is_selector_or_tag
        || matches!(c, '\u{AD}' | '\u{34F}' | '\u{200B}'..='\u{200F}' | '\u{2060}'..='\u{2064}' | '\u{FEFF}')
}
