//! Whisper's vocabulary: pieces of text, then [`END`], then markers, then a timestamp for each 20 ms.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Context;
use kitoken::Kitoken;
use serde::Deserialize;

use crate::choices::Language;
use crate::{text, weights};

pub const END: u32 = 50257;
const START: u32 = 50258;
/// Of the decoder's positions, those that the context may take.
const LONGEST_CONTEXT: usize = 96;

pub struct Vocabulary {
    pieces: Kitoken,
    markers: Markers,
}

/// Their ids differ between sizes of the model.
#[derive(Deserialize)]
struct Markers {
    lang_to_id: HashMap<String, u32>,
    task_to_id: HashMap<String, u32>,
    prev_sot_token_id: u32,
    no_timestamps_token_id: u32,
    suppress_tokens: Vec<u32>,
}

impl Vocabulary {
    pub fn load(folder: &Path) -> anyhow::Result<Self> {
        let path = folder.join(weights::TOKENIZER);
        Ok(Self {
            pieces: Kitoken::from_tokenizers_file(&path).with_context(|| format!("cannot read {}", path.display()))?,
            markers: serde_json::from_str(&text::read_file(&folder.join(weights::GENERATION))?)?,
        })
    }

    /// What was said before, up to the token after which the model tells whether there is speech.
    pub fn opening(&self, context: &str) -> anyhow::Result<Vec<u32>> {
        if context.is_empty() {
            return Ok(vec![START]);
        }
        let tokens = self.pieces.encode(format!(" {context}"), false).ok().context("the tokenizer failed")?;
        // A marker's name in the text must not steer the model.
        let words = tokens.into_iter().filter(|&token| token < END).take(LONGEST_CONTEXT);
        Ok([self.markers.prev_sot_token_id].into_iter().chain(words).chain([START]).collect())
    }

    pub fn task(&self, language: Language) -> [u32; 2] {
        [self.markers.lang_to_id[&format!("<|{language}|>")], self.markers.task_to_id["transcribe"]]
    }

    pub fn no_speech(&self) -> u32 {
        self.markers.no_timestamps_token_id - 1
    }

    pub fn first_timestamp(&self) -> u32 {
        self.markers.no_timestamps_token_id + 1
    }

    /// Those that describe a sound, such as brackets and musical notes.
    pub fn unspoken(&self) -> &[u32] {
        &self.markers.suppress_tokens
    }

    /// Without timestamps, or any part of a character.
    pub fn text(&self, tokens: &[u32]) -> anyhow::Result<String> {
        let words: Vec<_> = tokens.iter().copied().filter(|&token| token < END).collect();
        let bytes = self.pieces.decode(words, false).ok().context("the tokenizer failed")?;
        Ok(bytes.utf8_chunks().map(|chunk| chunk.valid()).collect())
    }
}
