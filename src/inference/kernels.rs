//! The networks' arithmetic, on rten's kernels. A matrix is a slice with a row for each token.

use std::ops::Range;

use rayon::prelude::*;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Sum, SumSquareSub};

use super::Tensors;

/// The numbers that one head of attention has of a token, in every model here.
pub const HEAD_WIDTH: usize = 64;
/// The numbers that are worth a task of their own.
const TASK: usize = 12 << 10;

pub struct Linear {
    weights: PackedBMatrix<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

impl Linear {
    pub fn load(tensors: &Tensors, name: &str) -> anyhow::Result<Self> {
        Ok(Self::new(&tensors.whole(&format!("{name}.weight"))?, tensors.whole(&format!("{name}.bias"))?))
    }

    /// `weights` has a row for each output.
    pub fn new(weights: &[f32], bias: Vec<f32>) -> Self {
        let inputs = weights.len() / bias.len();
        let weights = pack(Matrix::from_data([bias.len(), inputs], weights).transposed());
        Self { weights, bias, inputs }
    }

    pub fn of(&self, rows: &[f32]) -> Vec<f32> {
        let mut output = vec![0.0; rows.len() / self.inputs * self.bias.len()];
        self.write(rows, 0.0, &mut output);
        output
    }

    /// For a residual connection.
    pub fn add_to(&self, rows: &[f32], output: &mut [f32]) {
        self.write(rows, 1.0, output);
    }

    fn write(&self, rows: &[f32], beta: f32, output: &mut [f32]) {
        let rows = GemmInputA::Unpacked(Matrix::from_data([rows.len() / self.inputs, self.inputs], rows));
        let options = GemmOptions { beta, bias: Some(BiasVector::Row(&self.bias)), ..GemmOptions::default() };
        gemm().gemm(output, rows, GemmInputB::Packed(&self.weights), options).expect("the shapes agree");
    }
}

pub struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub fn load(tensors: &Tensors, name: &str, epsilon: f32) -> anyhow::Result<Self> {
        let part = |part: &str| tensors.whole(&format!("{name}.{part}"));
        Ok(Self { scale: part("weight")?, bias: part("bias")?, epsilon })
    }

    pub fn apply(&self, rows: &mut [f32]) {
        let width = self.scale.len();
        rows.par_chunks_mut(width).with_min_len(TASK / width).for_each(|row| {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        });
    }
}

pub fn gelu(mut values: Vec<f32>) -> Vec<f32> {
    values.par_chunks_mut(TASK).for_each(|chunk| Gelu {}.map_mut(chunk));
    values
}

/// One head's part of some `rows`, which starts at `column`.
pub fn head(matrix: &[f32], width: usize, rows: Range<usize>, column: usize) -> Matrix<'_> {
    Matrix::from_slice_with_strides([rows.len(), HEAD_WIDTH], &matrix[rows.start * width + column..], [width, 1])
        .expect("the rows are there")
}

/// `scale` × `left` × `right`.
pub fn product(left: Matrix, right: Matrix, scale: f32, output: &mut [f32]) {
    multiply(left, GemmInputB::Unpacked(right), scale, output);
}

/// Like [`product`], for a `right` that may have been packed.
pub fn multiply(left: Matrix, right: GemmInputB<f32>, scale: f32, output: &mut [f32]) {
    let options = GemmOptions { alpha: scale, ..GemmOptions::default() };
    gemm().gemm(output, GemmInputA::Unpacked(left), right, options).expect("the shapes agree");
}

/// Lays out the right side of many products.
pub fn pack(matrix: Matrix) -> PackedBMatrix<f32> {
    gemm().prepack_b(matrix)
}

/// The best that this processor runs.
fn gemm() -> GemmExecutor {
    GemmExecutor::new()
}
