//! The parts that the encoder and the decoder share.

use crate::inference::Tensors;
use crate::inference::int8::{Batch, Linear};
use crate::inference::kernels::{LayerNorm, gelu};

pub struct Norm(LayerNorm);

impl Norm {
    pub fn load(tensors: &Tensors, name: &str) -> anyhow::Result<Self> {
        LayerNorm::load(tensors, name, 1e-5).map(Self)
    }

    pub fn of(&self, rows: &[f32]) -> Vec<f32> {
        let mut rows = rows.to_vec();
        self.0.apply(&mut rows);
        rows
    }
}

pub struct FeedForward {
    norm: Norm,
    widen: Linear,
    narrow: Linear,
}

impl FeedForward {
    pub fn load(tensors: &Tensors, layer: &str, batch: Batch) -> anyhow::Result<Self> {
        Ok(Self {
            norm: Norm::load(tensors, &format!("{layer}.final_layer_norm"))?,
            widen: Linear::load(tensors, &format!("{layer}.fc1"), batch)?,
            narrow: Linear::load(tensors, &format!("{layer}.fc2"), batch)?,
        })
    }

    pub fn update(&self, rows: &mut [f32]) {
        self.narrow.add_to(&gelu(self.widen.of(&self.norm.of(rows))), rows);
    }
}

/// The names of the layers of the encoder or the decoder, whose number depends on the model's size.
pub fn names(tensors: &Tensors, half: &str) -> impl Iterator<Item = String> {
    let names = (0..).map(move |index| format!("model.{half}.layers.{index}"));
    names.take_while(|layer| tensors.has(&format!("{layer}.fc1.weight")))
}

pub fn add(rows: &mut [f32], more: &[f32]) {
    rows.iter_mut().zip(more).for_each(|(value, more)| *value += more);
}
