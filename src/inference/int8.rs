//! A linear layer in 8-bit integers: a quarter of the memory to read, and up to four times the products a cycle.
//!
//! Each output's weights have a scale of their own, and so has each row of the input.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::ops::{BitOps, FloatOps, NarrowSaturate, NumOps, ToFloat};
use rten_simd::{Isa, SimdOp};
use rten_tensor::Matrix;
use rten_vecmath::MinMax;

use super::Tensors;

const SIGNS: u64 = u64::from_ne_bytes([0x80; 8]);

thread_local! {
    /// Making one asks the processor what it can do, which is slow in a virtual machine.
    static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

/// Its inputs must be a multiple of 64.
pub struct Linear {
    weights: Layout,
    scales: Vec<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

/// How many rows a layer usually gets at once.
#[derive(Clone, Copy)]
pub enum Batch {
    One,
    Many,
}

enum Layout {
    Plain(Vec<u8>),
    Packed(PackedBMatrix<i8>),
}

impl Linear {
    /// A bias that the file lacks is zero.
    pub fn load(tensors: &Tensors, name: &str, batch: Batch) -> anyhow::Result<Self> {
        let (weight, bias) = (format!("{name}.weight"), format!("{name}.bias"));
        let &[outputs, inputs] = tensors.shape(&weight)? else { anyhow::bail!("{weight} is not a matrix") };
        // Some processors add pairs of products in 16 bits, where larger weights could overflow.
        let largest = if GEMM.with(GemmExecutor::may_saturate) { 64.0 } else { 127.0 };
        let (mut row, mut bytes, mut scales) = (vec![0.0; inputs], vec![0; outputs * inputs], Vec::new());
        for (output, bytes) in bytes.chunks_mut(inputs).enumerate() {
            tensors.read(&weight, output * inputs, &mut row)?;
            let (least, most) = MinMax::new(&row).dispatch();
            let scale = (most.max(-least) / largest).max(f32::MIN_POSITIVE);
            Quantize { row: &row, scale, zero: 128, bytes }.dispatch();
            scales.push(scale);
        }
        // From an offset of 128 to two's complement.
        bytes
            .as_chunks_mut()
            .0
            .iter_mut()
            .for_each(|eight| *eight = (u64::from_ne_bytes(*eight) ^ SIGNS).to_ne_bytes());
        let weights = match batch {
            Batch::One => Layout::Plain(bytes),
            Batch::Many => Layout::Packed(GEMM.with(|gemm| gemm.prepack_b(transposed(&bytes, inputs)))),
        };
        let bias = if tensors.has(&bias) { tensors.whole(&bias)? } else { vec![0.0; outputs] };
        Ok(Self { weights, scales, bias, inputs })
    }

    pub fn of(&self, rows: &[f32]) -> Vec<f32> {
        let mut output = vec![0.0; rows.len() / self.inputs * self.bias.len()];
        self.add_to(rows, &mut output);
        output
    }

    /// For a residual connection.
    pub fn add_to(&self, rows: &[f32], output: &mut [f32]) {
        let (mut bytes, mut scales, mut zeros) = (vec![0; rows.len()], Vec::new(), Vec::new());
        for (row, bytes) in rows.chunks(self.inputs).zip(bytes.chunks_mut(self.inputs)) {
            let (least, most) = MinMax::new(row).dispatch();
            let scale = ((most.max(0.0) - least.min(0.0)) / 255.0).max(f32::MIN_POSITIVE);
            let zero = (-least / scale).round() as u8;
            Quantize { row, scale, zero, bytes }.dispatch();
            scales.push(scale);
            zeros.push(zero);
        }
        let weights = match &self.weights {
            Layout::Plain(bytes) => GemmInputB::Unpacked(transposed(bytes, self.inputs)),
            Layout::Packed(packed) => GemmInputB::Packed(packed),
        };
        let rows = GemmInputA::Unpacked(Matrix::from_data([scales.len(), self.inputs], &bytes[..]));
        let options = GemmOptions { a_quant: Some(QuantParams { zero_point: &zeros }), ..GemmOptions::default() };
        let (mut sums, outputs) = (vec![0; output.len()], self.bias.len());
        GEMM.with(|gemm| gemm.gemm(&mut sums, rows, weights, options)).expect("the shapes agree");
        for ((output, sums), scale) in output.chunks_mut(outputs).zip(sums.chunks(outputs)).zip(scales) {
            AddRow { layer: self, sums, scale, output }.dispatch();
        }
    }
}

/// Rounds a row to steps of `scale` from `zero`. rten's own is not inlined, and takes a tenth of a transcription's time.
struct Quantize<'a> {
    row: &'a [f32],
    scale: f32,
    zero: u8,
    bytes: &'a mut [u8],
}

impl SimdOp for Quantize<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let (floats, lanes) = (isa.f32(), isa.f32().len());
        let (factor, zero) = (floats.splat(self.scale.recip()), floats.splat(self.zero.into()));
        for (row, bytes) in self.row.chunks(4 * lanes).zip(self.bytes.chunks_mut(4 * lanes)) {
            let mut steps = [isa.i32().zero(); 4];
            for (part, steps) in steps.iter_mut().enumerate() {
                *steps = floats.to_int_round(floats.mul_add(floats.load(&row[part * lanes..]), factor, zero));
            }
            let (low, high) =
                (isa.i32().narrow_saturate(steps[0], steps[1]), isa.i32().narrow_saturate(steps[2], steps[3]));
            isa.u8().store(isa.i16().narrow_saturate(low, high), bytes);
        }
    }
}

/// Scales one row's sums back, and adds them and the bias to `output`.
struct AddRow<'a> {
    layer: &'a Linear,
    sums: &'a [i32],
    scale: f32,
    output: &'a mut [f32],
}

impl SimdOp for AddRow<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let (Self { layer: Linear { scales, bias, .. }, sums, scale, output }, floats) = (self, isa.f32());
        let whole = sums.len() - sums.len() % floats.len();
        for at in (0..whole).step_by(floats.len()) {
            let sum = isa.i32().to_float(isa.i32().load(&sums[at..]));
            let scale = floats.mul(floats.load(&scales[at..]), floats.splat(scale));
            let rest = floats.add(floats.load(&bias[at..]), floats.load(&output[at..]));
            floats.store(floats.mul_add(sum, scale, rest), &mut output[at..]);
        }
        for at in whole..sums.len() {
            output[at] += sums[at] as f32 * scales[at] * scale + bias[at];
        }
    }
}

fn transposed(bytes: &[u8], inputs: usize) -> Matrix<'_, i8> {
    Matrix::from_data([bytes.len() / inputs, inputs], bytemuck::cast_slice::<u8, i8>(bytes)).transposed()
}
