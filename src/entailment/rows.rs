//! The tokens of several sequences, as the rows of one matrix.

use rten_tensor::Matrix;

use crate::inference::kernels::product;

/// The numbers that stand for one token.
pub const WIDTH: usize = 768;

/// The rows of each sequence, when they lie end to end.
pub fn split<'a>(mut rows: &'a [f32], lengths: &[usize]) -> impl Iterator<Item = &'a [f32]> {
    lengths.iter().map(move |length| rows.split_off(..length * WIDTH).expect("the lengths add up"))
}

/// The mean row, which is zero if there are none.
pub fn mean(rows: &[f32]) -> Vec<f32> {
    let (count, mut mean) = (rows.len() / WIDTH, vec![0.0; WIDTH]);
    let shares = vec![1.0 / count as f32; count];
    product(Matrix::from_data([1, count], &shares[..]), Matrix::from_data([count, WIDTH], rows), 1.0, &mut mean);
    mean
}
