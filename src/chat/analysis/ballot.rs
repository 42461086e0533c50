//! Counts the viewers who said each word.

use std::cmp::Reverse;

use serde::Serialize;

use super::moderation::Moderation;
use crate::chat::quote::{Map, Origin, Quote};

const WINNERS: usize = 10;
const WITNESSES: usize = 6;

#[derive(Default)]
pub struct Ballot<'a> {
    numbers: Map<&'a str, usize>,
    /// Each word, and how often it was written.
    pub words: Vec<(&'a str, usize)>,
    /// A word's number and a line's.
    votes: Vec<(usize, usize)>,
}

#[derive(Clone, Serialize)]
pub struct Term {
    pub text: Box<str>,
    /// Viewers, not lines.
    pub count: usize,
    /// Some of the lines that said it, each from another viewer.
    #[serde(skip)]
    witnesses: Vec<Origin>,
}

impl<'a> Ballot<'a> {
    pub fn with_room(votes: usize) -> Self {
        let mut ballot = Self { votes: Vec::with_capacity(votes), ..Self::default() };
        ballot.numbers.reserve(votes.min(1024));
        ballot
    }

    /// One viewer's lines must come together.
    pub fn vote(&mut self, word: &'a str, line: usize) {
        let number = self.number(word);
        self.words[number].1 += 1;
        self.votes.push((number, line));
    }

    pub fn has(&self, word: &str) -> bool {
        self.numbers.contains_key(word)
    }

    /// Gives the votes for each word, named by its number, to another word.
    pub fn transfer(&mut self, heirs: Vec<(usize, &'a str)>) {
        if heirs.is_empty() {
            return;
        }
        let mut moved: Vec<_> = (0..self.words.len()).collect();
        for (number, heir) in heirs {
            moved[number] = self.number(heir);
        }
        self.votes.iter_mut().for_each(|(word, _)| *word = moved[*word]);
    }

    /// The words with the most viewers, among those that `stand` and have at least `least`.
    pub fn winners(&self, lines: &[&Quote], least: usize, stands: impl Fn(&str) -> bool) -> Vec<Term> {
        let mut viewers = vec![(0, None); self.words.len()];
        let mut first_votes = Vec::with_capacity(self.votes.len());
        for &(word, line) in &self.votes {
            let (author, (count, last)) = (lines[line].origin.author, &mut viewers[word]);
            if last.replace(author) != Some(author) {
                *count += 1;
                first_votes.push((word, line));
            }
        }
        let mut ranked: Vec<_> = (0..self.words.len()).filter(|&word| viewers[word].0 >= least).collect();
        ranked.sort_unstable_by_key(|&word| (Reverse(viewers[word].0), self.words[word].0));
        let term = |word: usize| {
            let said = first_votes.iter().filter(|vote| vote.0 == word).take(WITNESSES.min(viewers[word].0));
            let witnesses = said.map(|&(_, line)| lines[line].origin).collect();
            Term { text: self.words[word].0.into(), count: viewers[word].0, witnesses }
        };
        ranked.into_iter().filter(|&word| stands(self.words[word].0)).take(WINNERS).map(term).collect()
    }

    fn number(&mut self, word: &'a str) -> usize {
        *self.numbers.entry(word).or_insert_with(|| {
            self.words.push((word, 0));
            self.words.len() - 1
        })
    }
}

/// A term stays only while at least `least` lines that are still shown are known to have said it.
pub fn hide(terms: &mut Vec<Term>, least: usize, moderation: &Moderation) {
    terms.retain_mut(|term| {
        term.count -= term.witnesses.extract_if(.., |origin| moderation.hides(origin)).count();
        term.witnesses.len() >= least
    });
    terms.sort_by_key(|term| Reverse(term.count));
}
