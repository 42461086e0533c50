//! The terms and emotes of a window's lines.

use std::borrow::Cow;
use std::ops::Range;

use serde::Serialize;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::ballot::{self, Ballot, Term};
use super::moderation::Moderation;
use super::{korean, signs};
use crate::chat::quote::{Map, Quote};
use crate::chat::spelling;

const TERM_BYTES: usize = 60;
/// One viewer's word is not what the chat is about.
const TERM_VIEWERS: usize = 2;

#[derive(Clone, Serialize)]
pub struct Words {
    pub terms: Vec<Term>,
    pub emotes: Vec<Term>,
}

impl Words {
    pub fn count(quotes: &[Quote]) -> Self {
        let mut lines: Vec<_> = quotes.iter().filter(|quote| !signs::is_bot_talk(quote)).collect();
        lines.sort_unstable_by_key(|quote| quote.origin.author);
        let (mut spelt, mut places, mut emotes) = (String::new(), Vec::new(), Ballot::default());
        for (line, quote) in lines.iter().enumerate() {
            let names = quote.emotes.iter().flat_map(|names| names.split(' ')).filter(|it| it.len() <= TERM_BYTES);
            let emoji = if quote.text.is_ascii() { "" } else { &quote.text }.matches(is_emoji);
            names.chain(emoji).for_each(|emote| emotes.vote(emote, line));
            spell_out(quote, &mut spelt, |place| places.push((place, line)));
        }
        let mut terms = Ballot::with_room(places.len());
        places.into_iter().for_each(|(place, line)| terms.vote(&spelt[place], line));
        terms.transfer(unstretched(&terms));
        terms.transfer(without_particles(&terms));
        let names_something = |word: &str| !is_filler(word) && !korean::is_filler(word) && !signs::laughs(word);
        Self {
            terms: terms.winners(&lines, TERM_VIEWERS, names_something),
            emotes: emotes.winners(&lines, 1, |_| true),
        }
    }

    pub fn hide(&mut self, moderation: &Moderation) {
        ballot::hide(&mut self.terms, TERM_VIEWERS, moderation);
        ballot::hide(&mut self.emotes, 1, moderation);
    }
}

/// Adds each of the line's words to `spelt`, in lower case, and tells `found` where.
fn spell_out(quote: &Quote, spelt: &mut String, mut found: impl FnMut(Range<usize>)) {
    // Hangul has no case and is composed already, so Unicode's slow tables can be skipped.
    let is_simple = |c: char| c.is_ascii() || korean::is_syllable(c) || korean::is_bare_letter(c);
    let mut text = Cow::Borrowed(&*quote.text);
    let all_simple = text.is_ascii() || text.chars().all(is_simple);
    if !all_simple && is_nfc_quick(text.chars().filter(|&c| !is_simple(c))) != IsNormalized::Yes {
        text = text.nfc().collect();
    }
    let is_emote = |part| quote.emotes.as_ref().is_some_and(|names| names.split(' ').any(|name| name == part));
    let is_letter = |c: char| korean::is_syllable(c) || (!korean::is_bare_letter(c) && c.is_alphanumeric());
    let is_address = |token: &str| token.starts_with(['@', '!']) || token.starts_with("http") && token.contains("://");
    // CHZZK and YouTube write emotes between colons, often with no space around them.
    let has_emotes = quote.emotes.is_some();
    let parts =
        text.split_whitespace().filter(|it| !is_address(it)).flat_map(|it| it.split(move |c| has_emotes && c == ':'));
    for part in parts.filter(|&part| !is_emote(part)) {
        let (word, start) = (part.trim_matches(|c| !is_letter(c)), spelt.len());
        if all_simple || word.chars().all(is_simple) {
            spelt.push_str(word);
            spelt[start..].make_ascii_lowercase();
        } else {
            spelt.extend(word.chars().flat_map(char::to_lowercase));
        }
        if spelling::is_stretched(&spelt[start..]) {
            spelt.replace_range(start.., &spelling::shortened(&spelt[start..]));
        }
        let length = spelling::unit(&spelt[start..]).len();
        if (2..=TERM_BYTES).contains(&length) {
            found(start..start + length);
        }
    }
}

/// Each stretched word, with the commonest spelling of it: a plain one if anyone wrote that.
fn unstretched<'a>(ballot: &Ballot<'a>) -> Vec<(usize, &'a str)> {
    let stretched = (0..).zip(&ballot.words).filter(|(_, (word, _))| spelling::is_stretched(word));
    let stretched: Vec<_> = stretched.map(|(number, &(word, _))| (number, word, spelling::skeleton(word))).collect();
    let (mut best, mut initials) = (Map::default(), [false; 256]);
    for &(_, word, skeleton) in &stretched {
        best.insert(skeleton, (false, 0, word));
        initials[usize::from(word.as_bytes()[0])] = true;
    }
    for &(word, uses) in ballot.words.iter().filter(|(word, _)| initials[usize::from(word.as_bytes()[0])]) {
        if let Some(best) = best.get_mut(&spelling::skeleton(word)) {
            *best = (!spelling::is_stretched(word), uses, word).max(*best);
        }
    }
    stretched.into_iter().map(|(number, _, skeleton)| (number, best[&skeleton].2)).collect()
}

/// Each word that ends in a particle, with its stem. A doubtful stem must also be seen bare or with another particle.
fn without_particles<'a>(ballot: &Ballot<'a>) -> Vec<(usize, &'a str)> {
    let words = (0..).zip(&ballot.words).filter(|(_, (word, _))| !korean::is_filler(word));
    let stems = words.flat_map(|(number, &(word, _))| korean::stems(word).map(move |stem| (number, word, stem)));
    let (stems, mut forms): (Vec<_>, Map<_, usize>) = (stems.collect(), Map::default());
    stems.iter().for_each(|&(_, _, (stem, _))| *forms.entry(stem).or_default() += 1);
    // A word that takes a particle itself, as 고양이 does in 고양이가, is whole.
    let holds = |&(_, word, (stem, is_sure)): &(usize, &str, (&str, bool))| {
        !forms.contains_key(word) && (is_sure || ballot.has(stem) || forms[stem] > 1)
    };
    let mut heirs: Vec<_> = stems.iter().copied().filter(holds).map(|(number, _, (stem, _))| (number, stem)).collect();
    heirs.dedup_by_key(|heir| heir.0);
    heirs
}

fn is_emoji(c: char) -> bool {
    matches!(c, '\u{2600}'..='\u{27BF}' | '\u{1F300}'..='\u{1F3FA}' | '\u{1F400}'..='\u{1FAFF}')
}

#[rustfmt::skip]
fn is_filler(word: &str) -> bool {
    matches!(
        word,
        "the" | "an" | "and" | "or" | "but" | "if" | "so" | "to" | "of" | "in" | "on" | "at" | "for" | "with" | "as"
            | "is" | "are" | "was" | "be" | "am" | "do" | "did" | "does" | "has" | "have" | "can" | "will" | "just"
            | "it" | "its" | "it's" | "this" | "that" | "you" | "your" | "he" | "she" | "we" | "they" | "me" | "my"
            | "his" | "her" | "im" | "i'm" | "not" | "what" | "how" | "why" | "who" | "when" | "there" | "from"
    )
}
