//! Writing down one sound, a token at a time.

use super::decoder::{LONGEST, Reading};
use super::tokens::{END, Vocabulary};
use super::{Phrase, Piece, rules};
use crate::inference::Threads;

const SECONDS_A_TIMESTAMP: f32 = 0.02;
/// How often the model is led out of a loop, before its text ends there.
const MOST_ESCAPES: usize = 3;
/// The chance that there is no speech, times the surprise. Clear speech stays under 0.15, and tunes and knocks pass 0.7.
const MOST_DOUBT: f32 = 0.6;
/// Past this, a text that the context led to is not trusted.
const MOST_SURPRISE: f32 = 1.0;

struct Attempt {
    phrases: Vec<Phrase>,
    no_speech: f32,
    /// The mean of its tokens' negative log probabilities.
    surprise: f32,
    has_looped: bool,
}

/// It takes a turn on the `threads` for each token.
pub fn transcribe(
    reading: &mut Reading,
    vocabulary: &Vocabulary,
    piece: &Piece,
    threads: &Threads,
) -> anyhow::Result<Vec<Phrase>> {
    let mut best = attempt(reading, vocabulary, piece, threads)?;
    // Where the model cannot make out the speech, it recites the context.
    if !piece.context.is_empty()
        && (best.has_looped || best.surprise > MOST_SURPRISE || recites(&best.phrases, piece.context))
    {
        reading.rewind(0);
        best = attempt(reading, vocabulary, &Piece { context: "", ..*piece }, threads)?;
    }
    Ok(if best.no_speech * best.surprise > MOST_DOUBT { Vec::new() } else { best.phrases })
}

fn attempt(
    reading: &mut Reading,
    vocabulary: &Vocabulary,
    piece: &Piece,
    threads: &Threads,
) -> anyhow::Result<Attempt> {
    let (mut tokens, first_timestamp) = (vocabulary.opening(piece.context)?, vocabulary.first_timestamp());
    let logits = threads.in_turn(|| reading.read(&tokens))?;
    let no_speech = rules::chances(logits)[vocabulary.no_speech() as usize];
    let mut read = tokens.len();
    tokens.extend(vocabulary.task(piece.language));
    let (start, mut chances, mut escapes) = (tokens.len(), Vec::new(), Vec::new());
    while tokens.len() < LONGEST && tokens.last() != Some(&END) && escapes.len() <= MOST_ESCAPES {
        let logits = threads.in_turn(|| reading.read(&tokens[read..]))?;
        read = tokens.len();
        let repeats = escapes.iter().filter(|&&(place, _)| place == read).map(|(_, token)| token);
        let banned: Vec<_> = vocabulary.unspoken().iter().chain(repeats).copied().collect();
        let (token, chance) = rules::choose(logits, &tokens[start..], first_timestamp, &banned);
        tokens.push(token);
        chances.push(chance);
        if let Some(kept) = rules::start_of_loop(&tokens[start..]) {
            escapes.push((start + kept, tokens[start + kept]));
            tokens.truncate(start + kept);
            chances.truncate(kept);
            read = tokens.len() - 1;
            reading.rewind(read);
        }
    }
    let surprise = -chances.iter().sum::<f32>() / chances.len() as f32;
    Ok(Attempt {
        phrases: phrases(&tokens[start..], vocabulary)?,
        no_speech,
        surprise,
        has_looped: !escapes.is_empty(),
    })
}

/// Whether the `phrases` are several words of the context, and nothing else.
fn recites(phrases: &[Phrase], context: &str) -> bool {
    let text: String = phrases.iter().map(|phrase| phrase.text.as_str()).collect();
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    text.split_whitespace().count() > 2 && letters(context).contains(&letters(&text))
}

/// A last phrase that was cut short is left for another try, unless it is all there is.
fn phrases(written: &[u32], vocabulary: &Vocabulary) -> anyhow::Result<Vec<Phrase>> {
    let mut phrases = Vec::new();
    for tokens in written.split_inclusive(|&token| token >= END).filter(|tokens| tokens[0] < END) {
        let last = tokens[tokens.len() - 1];
        let until = last.checked_sub(vocabulary.first_timestamp()).map(|steps| steps as f32 * SECONDS_A_TIMESTAMP);
        if last >= END || phrases.is_empty() {
            phrases.push(Phrase { text: vocabulary.text(tokens)?, until });
        }
    }
    Ok(phrases)
}
