//! Whisper, which writes down up to 30 s of speech at a time, on this machine's processor.

#[cfg(feature = "local-models")]
mod attention;
#[cfg(feature = "local-models")]
mod decoder;
#[cfg(feature = "local-models")]
mod encoder;
#[cfg(feature = "local-models")]
mod layers;
#[cfg(feature = "local-models")]
mod model;
#[cfg(feature = "local-models")]
mod rules;
#[cfg(feature = "local-models")]
mod search;
#[cfg(feature = "local-models")]
mod spectrogram;
#[cfg(feature = "local-models")]
mod tokens;

use std::path::Path;

use crate::choices::Language;
use crate::weights::Weights;

/// At most 30 s of sound.
pub struct Piece<'a> {
    pub samples: &'a [i16],
    pub rate: u32,
    pub language: Language,
    /// The model reads it as what was said just before, and so expects its words.
    pub context: &'a str,
}

pub struct Phrase {
    pub text: String,
    /// The second at which it ends, if the model said.
    pub until: Option<f32>,
}

pub trait Whisper: Send + Sync {
    fn hear(&self, piece: &Piece) -> anyhow::Result<Vec<Phrase>>;
}

/// Verifies the files in `folder`, and reads them.
pub fn load(weights: &Weights, folder: &Path) -> anyhow::Result<Box<dyn Whisper>> {
    weights.verify(folder)?;
    #[cfg(feature = "local-models")]
    return Ok(Box::new(model::Model::load(folder)?));
    #[cfg(not(feature = "local-models"))]
    anyhow::bail!("this build of viva cannot run Whisper: it lacks the feature local-models")
}
