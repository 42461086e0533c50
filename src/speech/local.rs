//! Whisper in this process. Its weights are looked for when they are first needed, so fetching them needs no restart.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Listener;
use crate::error::{Error, Result};
use crate::weights::{self, Weights};
use crate::whisper::{self, Phrase, Piece, Whisper};

pub struct Local {
    weights: Weights<'static>,
    store: weights::Settings,
    model: Mutex<Option<Arc<dyn Whisper>>>,
}

impl Local {
    pub fn new(weights: Weights<'static>, store: weights::Settings) -> Self {
        Self { weights, store, model: Mutex::default() }
    }

    fn folder(&self) -> Option<PathBuf> {
        self.store.find(&self.weights).filter(|_| cfg!(feature = "local-models"))
    }

    /// `None` without weights. A failure is not remembered, so they can be repaired.
    fn load(&self) -> anyhow::Result<Option<Arc<dyn Whisper>>> {
        let mut model = self.model.lock();
        if model.is_none() {
            *model = self.folder().map(|folder| whisper::load(&self.weights, &folder).map(Arc::from)).transpose()?;
        }
        Ok(model.clone())
    }

    fn model(&self) -> Result<Arc<dyn Whisper>> {
        self.load().map_err(broken)?.ok_or(Error::NoSpeechModel)
    }
}

impl Listener for Local {
    /// They take turns with the grader on the same threads, so more would slow its grades and gain nothing.
    fn workers(&self) -> usize {
        2
    }

    fn get_ready(&self) -> Result<()> {
        self.model().map(drop)
    }

    fn check(&self) -> anyhow::Result<String> {
        self.load().map(|_| self.to_string())
    }

    fn hear(&self, piece: &Piece) -> Result<Vec<Phrase>> {
        self.model()?.hear(piece).map_err(broken)
    }
}

impl fmt::Display for Local {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Weights { name, repository, .. }, size) = (self.weights, self.weights.megabytes());
        match self.folder() {
            Some(_) => write!(f, "{repository}, in this process"),
            None => write!(f, "no model (`viva models fetch {name}` gets one, {size} MB)"),
        }
    }
}

fn broken(error: anyhow::Error) -> Error {
    log::error!("the speech model failed: {error:#}");
    Error::SpeechModelBroken
}
