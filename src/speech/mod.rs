//! Spoken answers: from a recording to its text, by Whisper in this process or by a transcription server.
//!
//! Neither the sound nor its text is stored or logged.

mod allowance;
pub mod audio;
mod local;
mod remote;
mod settings;
mod transcript;
mod voice;

use std::fmt;

pub use allowance::Allowance;
use anyhow::Context;
pub use audio::Audio;
pub use settings::{ModelName, Settings};
pub use transcript::Transcript;

use crate::error::Result;
use crate::flags::filled;
use crate::weights;
use crate::whisper::{Phrase, Piece};

/// What turns speech into text.
pub trait Listener: fmt::Display + Send + Sync {
    /// Recordings that it may work on at once.
    fn workers(&self) -> usize;

    /// What members may spend, if it costs the host anything.
    fn allowance(&self) -> Option<&Allowance> {
        None
    }

    /// Does now what the first words would wait for.
    fn get_ready(&self) -> Result<()> {
        Ok(())
    }

    /// For `viva check`: what it found, or the cause of a failure in full.
    fn check(&self) -> anyhow::Result<String>;

    fn hear(&self, piece: &Piece) -> Result<Vec<Phrase>>;
}

/// Reads no weights, and calls no server.
pub fn listener(settings: &Settings, weights: &weights::Settings) -> anyhow::Result<Box<dyn Listener>> {
    if let Some(url) = filled(&settings.speech_url) {
        let model = filled(&settings.model.speech_model).context("--speech-url needs --speech-model")?;
        return Ok(Box::new(remote::Remote::new(url, model, Allowance::new(settings.speech_minutes))?));
    }
    Ok(Box::new(local::Local::new(settings.model.weights()?, weights.clone())))
}
