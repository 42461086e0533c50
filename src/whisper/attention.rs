//! Attention, to the sound or to the text so far.

use rayon::prelude::*;
use rten_gemm::{GemmInputB, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::Softmax;

use super::layers::Norm;
use crate::inference::Tensors;
use crate::inference::int8::{Batch, Linear};
use crate::inference::kernels::{HEAD_WIDTH, head, multiply, pack};

pub struct Attention {
    pub norm: Norm,
    query: Linear,
    key: Linear,
    value: Linear,
    mix: Linear,
    width: usize,
}

/// Each head's keys and values for a sound, which every query sees whole.
pub struct Sound(Vec<[PackedBMatrix<f32>; 2]>);

/// The keys and values of the tokens so far.
#[derive(Default)]
pub struct Text([Vec<f32>; 2]);

impl Attention {
    /// The batches are those of the queries, and of what they attend to.
    pub fn load(tensors: &Tensors, name: &str, [queries, keys]: [Batch; 2]) -> anyhow::Result<Self> {
        let linear = |part: &str, batch| Linear::load(tensors, &format!("{name}.{part}_proj"), batch);
        Ok(Self {
            norm: Norm::load(tensors, &format!("{name}_layer_norm"))?,
            query: linear("q", queries)?,
            key: linear("k", keys)?,
            value: linear("v", keys)?,
            mix: linear("out", queries)?,
            width: tensors.shape(&format!("{name}.q_proj.weight"))?[0],
        })
    }

    pub fn sound(&self, rows: &[f32]) -> Sound {
        let (keys, values) = rayon::join(|| self.key.of(rows), || self.value.of(rows));
        Sound(
            self.columns().map(|at| [pack(self.head(&keys, at).transposed()), pack(self.head(&values, at))]).collect(),
        )
    }

    pub fn to_sound(&self, rows: &mut [f32], sound: &Sound) {
        let of_head = |column: usize| sound.0[column / HEAD_WIDTH].each_ref().map(GemmInputB::Packed);
        self.attend(&self.norm.of(rows), rows, of_head, |_| 0);
    }

    /// Adds `rows` to the `text`. Each sees only itself and those before it.
    pub fn to_text(&self, rows: &mut [f32], Text([keys, values]): &mut Text) {
        let (normal, count) = (self.norm.of(rows), rows.len() / self.width);
        keys.extend(self.key.of(&normal));
        values.extend(self.value.of(&normal));
        let of_head = |at| [self.head(keys, at).transposed(), self.head(values, at)].map(GemmInputB::Unpacked);
        self.attend(&normal, rows, of_head, |row| count - 1 - row);
    }

    /// `hidden` is how many of the last keys a row may not see.
    fn attend<'a>(
        &self,
        normal: &[f32],
        rows: &mut [f32],
        keys_and_values: impl Fn(usize) -> [GemmInputB<'a, f32>; 2] + Sync,
        hidden: impl Fn(usize) -> usize + Sync,
    ) {
        let (queries, count) = (self.query.of(normal), rows.len() / self.width);
        let attend = |scores: &mut Vec<f32>, column| {
            let [keys, values] = keys_and_values(column);
            let (length, mut mixed) = (keys.cols(), vec![0.0; count * HEAD_WIDTH]);
            if scores.is_empty() {
                *scores = vec![0.0; count * length];
            }
            multiply(self.head(&queries, column), keys, (HEAD_WIDTH as f32).sqrt().recip(), scores);
            for (row, scores) in scores.chunks_mut(length).enumerate() {
                let (seen, unseen) = scores.split_at_mut(length - hidden(row));
                Softmax::new_mut(seen).dispatch();
                unseen.fill(0.0);
            }
            multiply(Matrix::from_data([count, length], &scores[..]), values, 1.0, &mut mixed);
            mixed
        };
        let heads: Vec<_> = self.columns().map_init(Vec::new, attend).collect();
        let parts = (0..count).flat_map(|row| heads.iter().map(move |head| &head[row * HEAD_WIDTH..][..HEAD_WIDTH]));
        self.mix.add_to(&parts.collect::<Vec<_>>().concat(), rows);
    }

    /// Where each head's part of a row starts.
    fn columns(&self) -> impl IndexedParallelIterator<Item = usize> {
        (0..self.width).into_par_iter().step_by(HEAD_WIDTH)
    }

    fn head<'a>(&self, rows: &'a [f32], column: usize) -> Matrix<'a> {
        head(rows, self.width, 0..rows.len() / self.width, column)
    }
}

impl Text {
    /// Keeps that many numbers of the keys, and of the values.
    pub fn truncate(&mut self, length: usize) {
        self.0.iter_mut().for_each(|rows| rows.truncate(length));
    }
}
