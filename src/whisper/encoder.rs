//! From a spectrogram to a row of numbers for each 20 ms.

use rayon::prelude::*;

use super::attention::Attention;
use super::layers::{self, FeedForward, Norm};
use crate::inference::int8::Batch::Many;
use crate::inference::kernels::{Linear, gelu};
use crate::inference::{Tensors, Threads};

/// Rows that go through a layer together, so that their scores stay in the processor's cache.
const BLOCK: usize = 96;
/// The frames that a convolution sees at once.
const SPAN: usize = 3;

pub struct Encoder {
    pub bands: usize,
    width: usize,
    convolutions: [Linear; 2],
    positions: Vec<f32>,
    layers: Vec<(Attention, FeedForward)>,
    norm: Norm,
}

impl Encoder {
    pub fn load(tensors: &Tensors, threads: &Threads) -> anyhow::Result<Self> {
        let layer = |name: String| {
            let attention = Attention::load(tensors, &format!("{name}.self_attn"), [Many; 2])?;
            anyhow::Ok((attention, FeedForward::load(tensors, &name, Many)?))
        };
        let shape = tensors.shape("model.encoder.conv1.weight")?;
        Ok(Self {
            bands: shape[1],
            width: shape[0],
            convolutions: [convolution(tensors, "model.encoder.conv1")?, convolution(tensors, "model.encoder.conv2")?],
            positions: tensors.whole("model.encoder.embed_positions.weight")?,
            layers: layers::names(tensors, "encoder")
                .map(|name| threads.in_turn(|| layer(name)))
                .collect::<Result<_, _>>()?,
            norm: Norm::load(tensors, "model.encoder.layer_norm")?,
        })
    }

    /// It takes a turn on the `threads` for each layer.
    pub fn of(&self, frames: &[f32], threads: &Threads) -> Vec<f32> {
        let mut rows = threads.in_turn(|| {
            let rows = gelu(self.convolutions[0].of(&spans(frames, self.bands, 1)));
            gelu(self.convolutions[1].of(&spans(&rows, self.width, 2)))
        });
        layers::add(&mut rows, &self.positions);
        for (attention, feed_forward) in &self.layers {
            threads.in_turn(|| {
                let sound = attention.sound(&attention.norm.of(&rows));
                rows.par_chunks_mut(BLOCK * self.width).for_each(|rows| {
                    attention.to_sound(rows, &sound);
                    feed_forward.update(rows);
                });
            });
        }
        threads.in_turn(|| self.norm.of(&rows))
    }
}

/// As a linear layer over [`spans`]. The file has each channel's frames together, and a span each frame's channels.
fn convolution(tensors: &Tensors, name: &str) -> anyhow::Result<Linear> {
    let (weights, bias) = (tensors.whole(&format!("{name}.weight"))?, tensors.whole(&format!("{name}.bias"))?);
    let outputs = weights.chunks(weights.len() / bias.len());
    let by_frame = outputs.flat_map(|output| (0..SPAN).flat_map(|frame| output[frame..].iter().step_by(SPAN)));
    Ok(Linear::new(&by_frame.copied().collect::<Vec<_>>(), bias))
}

/// Every `step`th row, between its neighbours.
fn spans(rows: &[f32], width: usize, step: usize) -> Vec<f32> {
    let edge = vec![0.0; width];
    [&edge, rows, &edge].concat().windows(SPAN * width).step_by(step * width).collect::<Vec<_>>().concat()
}
