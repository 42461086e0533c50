//! The loaded model.

use std::path::Path;

use super::decoder::Decoder;
use super::encoder::Encoder;
use super::tokens::Vocabulary;
use super::{Phrase, Piece, Whisper, search, spectrogram};
use crate::inference::{Tensors, Threads};
use crate::weights;

pub struct Model {
    vocabulary: Vocabulary,
    encoder: Encoder,
    decoder: Decoder,
    threads: &'static Threads,
}

impl Model {
    /// The files must have been verified.
    pub fn load(folder: &Path) -> anyhow::Result<Self> {
        let (threads, open) = (Threads::shared()?, || Tensors::open(&folder.join(weights::TENSORS)));
        let (vocabulary, encoder) = (Vocabulary::load(folder)?, Encoder::load(&open()?, threads)?);
        Ok(Self { vocabulary, encoder, decoder: Decoder::load(open()?)?, threads })
    }
}

impl Whisper for Model {
    fn hear(&self, piece: &Piece) -> anyhow::Result<Vec<Phrase>> {
        let frames = self.threads.in_turn(|| spectrogram::of(piece.samples, piece.rate, self.encoder.bands));
        let sound = self.encoder.of(&frames, self.threads);
        let mut reading = self.threads.in_turn(|| self.decoder.listen_to(&sound));
        search::transcribe(&mut reading, &self.vocabulary, piece, self.threads)
    }
}
