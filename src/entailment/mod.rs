//! Does one text follow from another, or contradict it? mDeBERTa answers that, on this machine's processor.

#[cfg(feature = "local-models")]
mod attention;
#[cfg(feature = "local-models")]
mod model;
#[cfg(feature = "local-models")]
mod network;
#[cfg(feature = "local-models")]
mod rows;
#[cfg(feature = "local-models")]
mod tokens;

use std::path::Path;

#[cfg(feature = "local-models")]
pub use model::Model;

/// The logits for entailment, neutrality and contradiction.
pub type Logits = [f32; 3];
/// What the network makes of one sentence, two layers before its last: the mean of its tokens' 768 numbers.
pub type State = Vec<f32>;

/// Two texts, each as its sentences.
#[derive(Clone, Debug, Hash)]
pub struct Pair<'a> {
    pub premise: Vec<&'a str>,
    pub hypothesis: Vec<&'a str>,
}

pub trait Reader: Send + Sync {
    /// How each hypothesis stands to its premise.
    fn judge(&self, pairs: &[Pair]) -> anyhow::Result<Vec<Logits>>;

    /// For each pair, the state of each sentence of its hypothesis.
    fn read(&self, pairs: &[Pair]) -> anyhow::Result<Vec<Vec<State>>>;
}

/// Verifies the files in `folder`, and reads them.
pub fn load(folder: &Path) -> anyhow::Result<Box<dyn Reader>> {
    #[cfg(feature = "local-models")]
    return Ok(Box::new(Model::load(folder)?));
    #[cfg(not(feature = "local-models"))]
    anyhow::bail!("this build of viva cannot run the model in {}: it lacks the feature local-models", folder.display())
}
