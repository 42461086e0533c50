//! The loaded model.

use std::path::Path;

use super::network::Network;
use super::tokens::{Sequence, Tokenizer};
use super::{Logits, Pair, Reader, State};
use crate::inference::{Tensors, Threads};
use crate::weights::{self, GRADER};

/// Tokens that go through the network together. It bounds the working memory, and holds the longest sequence.
const BATCH_TOKENS: usize = 640;

pub struct Model {
    tokenizer: Tokenizer,
    network: Network,
    threads: &'static Threads,
}

impl Model {
    /// Verifies the files in `folder`, and reads them.
    pub fn load(folder: &Path) -> anyhow::Result<Self> {
        let threads = Threads::shared()?;
        let (tokenizer, network) = threads.alongside(|| {
            GRADER.verify(folder)?;
            let (tokenizer, network) = rayon::join(
                || Tokenizer::load(&folder.join(weights::VOCABULARY)),
                || Network::load(Tensors::open(&folder.join(weights::TENSORS))?),
            );
            anyhow::Ok((tokenizer?, network?))
        })?;
        Ok(Self { tokenizer, network, threads })
    }

    /// The ids that the network reads for `pair`.
    pub fn tokens(&self, pair: &Pair) -> anyhow::Result<Vec<u32>> {
        Ok(self.tokenizer.sequence(pair)?.ids)
    }

    /// Runs `network` on a few sequences at a time. The caller's thread only waits.
    fn in_batches<T: Send>(
        &self,
        pairs: &[Pair],
        network: fn(&Network, &[Sequence]) -> anyhow::Result<Vec<T>>,
    ) -> anyhow::Result<Vec<T>> {
        let sequences = pairs.iter().map(|pair| self.tokenizer.sequence(pair)).collect::<Result<Vec<_>, _>>()?;
        let (mut results, mut rest) = (Vec::new(), &sequences[..]);
        while !rest.is_empty() {
            let mut tokens = 0;
            let count = rest.iter().take_while(|next| {
                tokens += next.ids.len();
                tokens <= BATCH_TOKENS
            });
            let batch;
            (batch, rest) = rest.split_at(count.count());
            results.extend(self.threads.in_turn(|| network(&self.network, batch))?);
        }
        Ok(results)
    }
}

impl Reader for Model {
    fn judge(&self, pairs: &[Pair]) -> anyhow::Result<Vec<Logits>> {
        self.in_batches(pairs, Network::logits)
    }

    fn read(&self, pairs: &[Pair]) -> anyhow::Result<Vec<Vec<State>>> {
        self.in_batches(pairs, Network::states)
    }
}
