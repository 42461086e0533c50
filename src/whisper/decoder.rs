//! From the sound and the tokens so far to a score for each token that could come next.

use super::attention::{Attention, Sound, Text};
use super::layers::{self, FeedForward, Norm};
use crate::inference::Tensors;
use crate::inference::int8::Batch::{Many, One};
use crate::inference::int8::Linear;

/// The tokens that the decoder has positions for.
pub const LONGEST: usize = 448;
/// A token's row is read from the file, in full precision. Only the copy that scores tokens is in memory.
const WORDS: &str = "model.decoder.embed_tokens";

pub struct Decoder {
    tensors: Tensors,
    positions: Vec<f32>,
    layers: Vec<Layer>,
    norm: Norm,
    words: Linear,
}

struct Layer {
    text: Attention,
    sound: Attention,
    feed_forward: FeedForward,
}

/// The decoder at work on one sound.
pub struct Reading<'a> {
    decoder: &'a Decoder,
    layers: Vec<(Text, Sound)>,
    length: usize,
}

impl Decoder {
    pub fn load(tensors: Tensors) -> anyhow::Result<Self> {
        let layer = |name: String| {
            anyhow::Ok(Layer {
                text: Attention::load(&tensors, &format!("{name}.self_attn"), [One, One])?,
                sound: Attention::load(&tensors, &format!("{name}.encoder_attn"), [One, Many])?,
                feed_forward: FeedForward::load(&tensors, &name, One)?,
            })
        };
        let layers = layers::names(&tensors, "decoder").map(layer).collect::<Result<_, _>>()?;
        Ok(Self {
            positions: tensors.whole("model.decoder.embed_positions.weight")?,
            layers,
            norm: Norm::load(&tensors, "model.decoder.layer_norm")?,
            words: Linear::load(&tensors, WORDS, One)?,
            tensors,
        })
    }

    /// `sound` is the encoder's output.
    pub fn listen_to(&self, sound: &[f32]) -> Reading<'_> {
        let layers = self.layers.iter().map(|layer| (Text::default(), layer.sound.sound(sound))).collect();
        Reading { decoder: self, layers, length: 0 }
    }

    fn width(&self) -> usize {
        self.positions.len() / LONGEST
    }
}

impl Reading<'_> {
    /// Reads more tokens, and gives the logits of the one after them.
    pub fn read(&mut self, tokens: &[u32]) -> anyhow::Result<Vec<f32>> {
        let (decoder, width) = (self.decoder, self.decoder.width());
        let mut rows = vec![0.0; tokens.len() * width];
        for (row, &token) in rows.chunks_mut(width).zip(tokens) {
            decoder.tensors.read(&format!("{WORDS}.weight"), token as usize * width, row)?;
        }
        layers::add(&mut rows, &decoder.positions[self.length * width..]);
        self.length += tokens.len();
        for (layer, (text, sound)) in decoder.layers.iter().zip(&mut self.layers) {
            layer.text.to_text(&mut rows, text);
            layer.sound.to_sound(&mut rows, sound);
            layer.feed_forward.update(&mut rows);
        }
        Ok(decoder.words.of(&decoder.norm.of(&rows[rows.len() - width..])))
    }

    /// Forgets all but the first `length` tokens.
    pub fn rewind(&mut self, length: usize) {
        self.length = length;
        self.layers.iter_mut().for_each(|(text, _)| text.truncate(length * self.decoder.width()));
    }
}
