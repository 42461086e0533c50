//! `DebertaV2ForSequenceClassification`, in the one shape that the pinned weights have.

use super::attention::Attention;
use super::rows::{WIDTH, mean, split};
use super::tokens::Sequence;
use super::{Logits, State};
use crate::inference::Tensors;
use crate::inference::kernels::{LayerNorm, Linear, gelu};

const LAYERS: usize = 12;
/// Whether a sentence is true shows best here. The last layers keep little but the three labels.
const STATE_LAYER: usize = 10;
/// Two thirds of the file, of which an answer needs a few rows. So it stays on disk.
const WORDS: &str = "deberta.embeddings.word_embeddings.weight";

pub struct Network {
    tensors: Tensors,
    word_norm: LayerNorm,
    layers: Vec<Layer>,
    pooler: Linear,
    classifier: Linear,
}

struct Layer {
    attention: Attention,
    mix: Linear,
    mix_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    narrow_norm: LayerNorm,
}

impl Network {
    pub fn load(tensors: Tensors) -> anyhow::Result<Self> {
        let mut distances = tensors.whole("deberta.encoder.rel_embeddings.weight")?;
        norm(&tensors, "deberta.encoder")?.apply(&mut distances);
        Ok(Self {
            word_norm: norm(&tensors, "deberta.embeddings")?,
            // One at a time, since each holds a second copy of its weights while it packs them.
            layers: (0..LAYERS).map(|index| Layer::load(&tensors, index, &distances)).collect::<Result<_, _>>()?,
            pooler: Linear::load(&tensors, "pooler.dense")?,
            classifier: Linear::load(&tensors, "classifier")?,
            tensors,
        })
    }

    pub fn logits(&self, sequences: &[Sequence]) -> anyhow::Result<Vec<Logits>> {
        let (rows, lengths) = self.rows_after(LAYERS - 1, sequences)?;
        // The classifier reads only each sequence's first token, so the last layer need not finish the others.
        let first_rows = |rows: &[f32]| split(rows, &lengths).map(|rows| &rows[..WIDTH]).collect::<Vec<_>>().concat();
        let (last, mut first) = (&self.layers[LAYERS - 1], first_rows(&rows));
        last.update(&mut first, &first_rows(&last.attention.of(&rows, &lengths)));
        Ok(self.classifier.of(&gelu(self.pooler.of(&first))).as_chunks().0.to_vec())
    }

    pub fn states(&self, sequences: &[Sequence]) -> anyhow::Result<Vec<Vec<State>>> {
        let (rows, lengths) = self.rows_after(STATE_LAYER, sequences)?;
        let states = |(rows, sequence): (&[f32], &Sequence)| {
            sequence.sentences.iter().map(|tokens| mean(&rows[tokens.start * WIDTH..tokens.end * WIDTH])).collect()
        };
        Ok(split(&rows, &lengths).zip(sequences).map(states).collect())
    }

    /// The sequences' rows, end to end, and their lengths.
    fn rows_after(&self, layers: usize, sequences: &[Sequence]) -> anyhow::Result<(Vec<f32>, Vec<usize>)> {
        let lengths: Vec<_> = sequences.iter().map(|sequence| sequence.ids.len()).collect();
        let mut rows = vec![0.0; lengths.iter().sum::<usize>() * WIDTH];
        for (row, &id) in rows.chunks_mut(WIDTH).zip(sequences.iter().flat_map(|sequence| &sequence.ids)) {
            self.tensors.read(WORDS, id as usize * WIDTH, row)?;
        }
        self.word_norm.apply(&mut rows);
        for layer in &self.layers[..layers] {
            let attended = layer.attention.of(&rows, &lengths);
            layer.update(&mut rows, &attended);
        }
        Ok((rows, lengths))
    }
}

impl Layer {
    fn load(tensors: &Tensors, index: usize, distances: &[f32]) -> anyhow::Result<Self> {
        let name = |part: &str| format!("deberta.encoder.layer.{index}.{part}");
        Ok(Self {
            attention: Attention::load(tensors, &name("attention.self"), distances)?,
            mix: Linear::load(tensors, &name("attention.output.dense"))?,
            mix_norm: norm(tensors, &name("attention.output"))?,
            widen: Linear::load(tensors, &name("intermediate.dense"))?,
            narrow: Linear::load(tensors, &name("output.dense"))?,
            narrow_norm: norm(tensors, &name("output"))?,
        })
    }

    fn update(&self, rows: &mut [f32], attended: &[f32]) {
        self.mix.add_to(attended, rows);
        self.mix_norm.apply(rows);
        self.narrow.add_to(&gelu(self.widen.of(rows)), rows);
        self.narrow_norm.apply(rows);
    }
}

fn norm(tensors: &Tensors, name: &str) -> anyhow::Result<LayerNorm> {
    LayerNorm::load(tensors, &format!("{name}.LayerNorm"), 1e-7)
}
