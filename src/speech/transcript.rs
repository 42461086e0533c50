//! One recording on its way to text, a piece at a time.

use std::ops::Range;

use uuid::Uuid;

use super::voice::Voice;
use super::{Audio, Listener};
use crate::cache::Cache;
use crate::choices::Language;
use crate::error::Result;
use crate::text;
use crate::whisper::{Phrase, Piece};

/// Enough for a question's terms. Whisper reads few more.
const CONTEXT_CHARS: usize = 400;
/// Seconds of speech that are more than the tail of a word.
const A_WORD: f32 = 0.7;
/// Both languages give 15 to 20 bytes of text for a second of speech. A phrase with far fewer has lost words.
const FEWEST_BYTES: f32 = 9.0;

pub struct Transcript {
    audio: Audio,
    voice: Voice,
    language: Language,
    context: String,
    /// The samples to hear next.
    next: Option<Range<usize>>,
    /// The sample up to which phrases have had their second try.
    retried: usize,
    words: Vec<String>,
}

impl Transcript {
    /// The speech is expected to use the words of `question`, which is Markdown and may be empty.
    pub fn new(audio: Audio, language: Language, question: &str) -> Self {
        // Words in another language would make the model translate.
        let question = if Language::of(question).unwrap_or(Language::English) == language { question } else { "" };
        let prose = question.split("```").step_by(2).collect::<Vec<_>>().join(" ").replace(['`', '*'], "");
        let context = text::prefix(&prose.split_whitespace().collect::<Vec<_>>().join(" "), CONTEXT_CHARS).to_owned();
        let voice = Voice::find(&audio);
        Self { next: voice.piece(0), audio, voice, language, context, retried: 0, words: Vec::new() }
    }

    /// `None` until every piece has been heard.
    pub fn text(&self) -> Option<String> {
        self.next.is_none().then(|| self.words.join(" "))
    }

    /// Hears the next piece, if there is one, at the cost of `member`.
    pub fn advance(&mut self, listener: &dyn Listener, cache: &Cache, member: Uuid) -> Result<()> {
        let (Some(Range { start, end }), rate) = (self.next.clone(), self.audio.rate) else { return Ok(()) };
        let piece =
            Piece { samples: &self.audio.samples[start..end], rate, language: self.language, context: &self.context };
        let (hear, seconds) = (|| listener.hear(&piece), (end - start).div_ceil(rate as usize) as i64);
        let heard =
            listener.allowance().map_or_else(hear, |allowance| allowance.spend(cache, member, seconds, hear))?;
        self.next = self.keep(&heard, start..end);
        Ok(())
    }

    /// Takes the phrases that are whole, and gives the samples to hear next.
    fn keep(&mut self, phrases: &[Phrase], Range { start, end }: Range<usize>) -> Option<Range<usize>> {
        let (rate, mut from) = (self.audio.rate as usize, start);
        for Phrase { text, until } in phrases {
            let to = until.map_or(end, |second| end.min(start + (second * rate as f32) as usize));
            // Whisper may skip a sentence, and say that the phrase before it took that long. In halves, it does not.
            let is_short =
                until.is_some() && (text.len() as f32) < FEWEST_BYTES * (self.voice.seconds(from..to) - A_WORD);
            if is_short
                && from >= self.retried
                && let Some(pause) = self.voice.halfway(from..to)
            {
                self.retried = to;
                return Some(from..pause);
            }
            self.words.extend(text.split_whitespace().map(text::printable));
            from = to;
        }
        // It may also stop before the speech does. The rest then starts the next piece.
        let has_stopped = from >= start + rate && self.voice.seconds(from..end) >= A_WORD;
        self.voice.piece(if has_stopped { from } else { end })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_too_short_for_its_sound_is_heard_once_more_in_halves_and_an_early_stop_is_taken_up() {
        let syllable = (0..4000).map(|at| if at < 3000 { at % 50 * 100 - 2500 } else { 0 });
        let sentence = syllable.cycle().take(6 * 4000).chain([0; 8000]).collect::<Vec<i16>>();
        let mut transcript = Transcript::new(Audio { samples: sentence.repeat(4), rate: 8000 }, Language::English, "");
        let phrase = |text: &str, until| Phrase { text: text.into(), until: Some(until) };
        let (whole, seconds) = ("This is as long as a sentence of three seconds.", |at: usize| at / 8000);

        let half =
            transcript.keep(&[phrase(whole, 3.5), phrase("Two.", 11.5), phrase("Four.", 15.0)], 0..128_000).unwrap();
        assert_eq!([half.start, half.end].map(seconds), [3, 7]);
        let rest = transcript.keep(&[phrase("Two.", 4.0)], half).unwrap();
        let last = transcript.keep(&[phrase("Three.", 3.8)], rest).unwrap();
        assert_eq!(seconds(last.start), 11);
        assert_eq!(transcript.keep(&[phrase(whole, 3.9)], last), None);
        assert_eq!(transcript.words.join(" "), format!("{whole} Two. Three. {whole}"));
    }

    #[test]
    fn the_context_is_the_questions_prose() {
        let context =
            |question| Transcript::new(Audio { samples: Vec::new(), rate: 8000 }, Language::English, question).context;
        assert_eq!(
            context("Why is **this** `join` slow?\n\n```sql\nselect 1\n```\nIn C#?"),
            "Why is this join slow? In C#?"
        );
        assert_eq!(context("인덱스는 무엇인가요?"), "");
    }
}
