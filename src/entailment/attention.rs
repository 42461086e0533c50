//! DeBERTa's attention, which scores a pair of tokens by their contents and by the distance between them.

use rayon::prelude::*;
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::Softmax;

use super::rows::{WIDTH, split};
use super::tokens::LONGEST;
use crate::inference::Tensors;
use crate::inference::kernels::{HEAD_WIDTH, Linear, head, product};

/// Distances up to this have an embedding each. Longer ones share as many again, on a logarithmic scale.
const NEAR: usize = 128;

pub struct Attention {
    query: Linear,
    key: Linear,
    value: Linear,
    /// The distances' embeddings as queries and as keys, which no input changes.
    distance_queries: Vec<f32>,
    distance_keys: Vec<f32>,
}

impl Attention {
    pub fn load(tensors: &Tensors, name: &str, distances: &[f32]) -> anyhow::Result<Self> {
        let linear = |part: &str| Linear::load(tensors, &format!("{name}.{part}_proj"));
        let (query, key, value) = (linear("query")?, linear("key")?, linear("value")?);
        Ok(Self { distance_queries: query.of(distances), distance_keys: key.of(distances), query, key, value })
    }

    /// `rows` holds sequences of these `lengths`, end to end and with no padding. Each attends only to itself.
    pub fn of(&self, rows: &[f32], lengths: &[usize]) -> Vec<f32> {
        let (queries, keys, values) = (self.query.of(rows), self.key.of(rows), self.value.of(rows));
        let sequences: Vec<_> =
            split(&queries, lengths).zip(split(&keys, lengths)).zip(split(&values, lengths)).collect();
        let attend = |((queries, keys), values)| self.attend([queries, keys, values]);
        sequences.into_par_iter().map(attend).collect::<Vec<_>>().concat()
    }

    /// Takes one sequence's queries, keys and values.
    fn attend(&self, sequence: [&[f32]; 3]) -> Vec<f32> {
        let (length, mut output) = (sequence[0].len() / WIDTH, vec![0.0; sequence[0].len()]);
        // Token `i` is at `buckets[i + length - 1 - j]` from token `j`.
        let mut buckets: Vec<_> = (1 - length as isize..length as isize).map(bucket).collect();
        let used = buckets[0]..buckets[buckets.len() - 1] + 1;
        buckets.iter_mut().for_each(|bucket| *bucket -= used.start);
        let (span, scale) = (used.len(), (3.0 * HEAD_WIDTH as f32).sqrt().recip());
        let (mut scores, mut mixed) = (vec![0.0; length * length], vec![0.0; length * HEAD_WIDTH]);
        let (mut of_queries, mut of_keys) = (vec![0.0; length * span], vec![0.0; length * span]);
        for column in (0..WIDTH).step_by(HEAD_WIDTH) {
            let [queries, keys, values] = sequence.map(|rows| head(rows, WIDTH, 0..length, column));
            product(queries, keys.transposed(), scale, &mut scores);
            let by_distance = |rows| head(rows, WIDTH, used.clone(), column).transposed();
            product(queries, by_distance(&self.distance_keys), scale, &mut of_queries);
            product(keys, by_distance(&self.distance_queries), scale, &mut of_keys);
            for (i, row) in scores.chunks_mut(length).enumerate() {
                for (j, score) in row.iter_mut().enumerate() {
                    let bucket = buckets[i + length - 1 - j];
                    *score += of_queries[i * span + bucket] + of_keys[j * span + bucket];
                }
                Softmax::new_mut(row).dispatch();
            }
            product(Matrix::from_data([length, length], &scores[..]), values, 1.0, &mut mixed);
            for (row, mixed) in output.chunks_mut(WIDTH).zip(mixed.chunks(HEAD_WIDTH)) {
                row[column..column + HEAD_WIDTH].copy_from_slice(mixed);
            }
        }
        output
    }
}

/// The row of a distance's embedding.
fn bucket(distance: isize) -> usize {
    let (far, near) = (distance.abs() as f32, NEAR as f32);
    let steps = ((far / near).ln() / ((LONGEST - 1) as f32 / near).ln() * (near - 1.0)).ceil();
    let size = if far <= near { far } else { near + steps };
    (2.0 * near + size.copysign(distance as f32)).clamp(0.0, 4.0 * near - 1.0) as usize
}
