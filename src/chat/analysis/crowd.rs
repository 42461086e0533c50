//! How strongly the chat is reacting: a count of people, over the last half minute.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use crate::chat::quote::{Map, Origin};

pub const STEP_MILLIS: i64 = 5000;
/// A level covers so many steps.
pub const SPAN: usize = 6;
/// What each further step in which a viewer speaks adds. So all that one viewer can type is worth less than three.
const AGAIN: f64 = 0.25;
const DONATION: f64 = 2.0;

#[derive(Clone, Copy)]
pub struct Voice {
    pub origin: Origin,
    pub laughs: bool,
    pub donates: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Level {
    pub people: usize,
    /// The people, and a little for speaking again.
    pub talk: f64,
    /// The talk, with those who laugh counted twice and donors three times.
    pub height: f64,
}

#[derive(Clone, Default)]
pub struct Crowd {
    steps: VecDeque<Vec<Voice>>,
    speaking: Presence,
    laughing: Presence,
    donations: usize,
}

/// In how many of the steps each viewer is.
#[derive(Clone, Default)]
struct Presence(Map<u64, u8>);

impl Crowd {
    /// Moves on by one step, in which these were heard.
    pub fn hear(&mut self, mut voices: Vec<Voice>) -> Level {
        voices.sort_unstable_by_key(|voice| voice.origin.author);
        voices.dedup_by(|again, first| {
            let same = again.origin.author == first.origin.author;
            first.laughs |= same && again.laughs;
            first.donates |= same && again.donates;
            same
        });
        for voice in &voices {
            self.speaking.enter(voice);
            if voice.laughs {
                self.laughing.enter(voice);
            }
            self.donations += usize::from(voice.donates);
        }
        self.steps.push_back(voices);
        let is_over = self.steps.len() > SPAN;
        for voice in self.steps.pop_front_if(|_| is_over).iter().flatten() {
            self.speaking.leave(voice);
            if voice.laughs {
                self.laughing.leave(voice);
            }
            self.donations -= usize::from(voice.donates);
        }
        let people = self.speaking.0.len();
        let talk = people as f64 + AGAIN * (self.steps.iter().map(Vec::len).sum::<usize>() - people) as f64;
        Level { people, talk, height: talk + self.laughing.0.len() as f64 + DONATION * self.donations as f64 }
    }

    /// How many people spoke in the last step.
    pub fn newest(&self) -> usize {
        self.steps.back().map_or(0, Vec::len)
    }
}

impl Presence {
    fn enter(&mut self, voice: &Voice) {
        *self.0.entry(voice.origin.author).or_default() += 1;
    }

    fn leave(&mut self, voice: &Voice) {
        if let Entry::Occupied(mut steps) = self.0.entry(voice.origin.author) {
            *steps.get_mut() -= 1;
            if *steps.get() == 0 {
                steps.remove();
            }
        }
    }
}
