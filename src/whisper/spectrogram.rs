//! From samples to what the encoder reads: the loudness in each band of the mel scale, every 10 ms for 30 s.

use std::f32::consts::TAU;

use realfft::RealFftPlanner;
use rten_tensor::Matrix;

use crate::inference::kernels::product;

const RATE: usize = 16_000;
const FRAMES: usize = 3000;
const HOP: usize = 160;
const WINDOW: usize = 400;
const BINS: usize = WINDOW / 2 + 1;
/// The power that counts as none, as a logarithm.
const SILENCE: f32 = -10.0;

/// A row of `bands` numbers for each frame. Silence follows the samples.
pub fn of(samples: &[i16], rate: u32, bands: usize) -> Vec<f32> {
    let samples = resample(samples.iter().map(|&sample| f32::from(sample) / 32768.0).collect(), rate as usize);
    let power = power(&samples);
    let (count, mut frames) = (power.len() / BINS, vec![SILENCE; FRAMES * bands]);
    let (filters, sounding) = (filters(bands), &mut frames[..count * bands]);
    let filters = Matrix::from_data([bands, BINS], &filters[..]).transposed();
    product(Matrix::from_data([count, BINS], &power[..]), filters, 1.0, sounding);
    sounding.iter_mut().for_each(|value| *value = value.log10().max(SILENCE));
    let floor = sounding.iter().copied().fold(SILENCE, f32::max) - 8.0;
    frames.iter_mut().for_each(|value| *value = (value.max(floor) + 4.0) / 4.0);
    frames
}

/// Keeps the part of the spectrum that [`RATE`] can hold.
fn resample(mut samples: Vec<f32>, rate: usize) -> Vec<f32> {
    if rate == RATE {
        return samples;
    }
    let (seconds, mut planner) = (samples.len().div_ceil(rate).max(1), RealFftPlanner::new());
    let (forward, inverse) = (planner.plan_fft_forward(seconds * rate), planner.plan_fft_inverse(seconds * RATE));
    let (mut spectrum, mut output) = (forward.make_output_vec(), inverse.make_output_vec());
    samples.resize(forward.len(), 0.0);
    forward.process(&mut samples, &mut spectrum).expect("the lengths agree");
    spectrum.truncate(inverse.complex_len() - 1);
    spectrum.resize(inverse.complex_len(), 0.0.into());
    spectrum[0].im = 0.0;
    spectrum.iter_mut().for_each(|bin| *bin /= forward.len() as f32);
    inverse.process(&mut spectrum, &mut output).expect("the lengths agree, and both ends are real");
    output
}

/// The spectrum of each frame that has a sample in it. Frames are centred, and the start is mirrored for that.
fn power(samples: &[f32]) -> Vec<f32> {
    let mirrored = (1..=WINDOW / 2).rev().map(|at| samples.get(at).copied().unwrap_or(0.0));
    let padded = [&mirrored.collect::<Vec<_>>(), samples, &[0.0; WINDOW]].concat();
    let hann: Vec<_> = (0..WINDOW).map(|at| 0.5 - 0.5 * (TAU * at as f32 / WINDOW as f32).cos()).collect();
    let fft = RealFftPlanner::new().plan_fft_forward(WINDOW);
    let (mut frame, mut spectrum, mut power) = (Vec::new(), fft.make_output_vec(), Vec::new());
    for samples in padded.windows(WINDOW).step_by(HOP).take(FRAMES) {
        frame.clear();
        frame.extend(samples.iter().zip(&hann).map(|(sample, weight)| sample * weight));
        fft.process(&mut frame, &mut spectrum).expect("the lengths agree");
        power.extend(spectrum.iter().map(|bin| bin.norm_sqr()));
    }
    power
}

/// Triangles of equal area, evenly spaced on Slaney's mel scale: linear up to 1 kHz, and logarithmic above.
fn filters(bands: usize) -> Vec<f32> {
    let step = 6.4_f32.ln() / 27.0;
    let highest = 15.0 + (RATE as f32 / 2000.0).ln() / step;
    let hertz = |edge: usize| match highest * edge as f32 / (bands + 1) as f32 {
        mel @ ..15.0 => mel * 200.0 / 3.0,
        mel => 1000.0 * ((mel - 15.0) * step).exp(),
    };
    let triangle = |band| {
        let [low, peak, high] = [band, band + 1, band + 2].map(hertz);
        let height = move |at: f32| ((at - low) / (peak - low)).min((high - at) / (high - peak)).max(0.0);
        (0..BINS).map(move |bin| height((bin * RATE / WINDOW) as f32) * 2.0 / (high - low))
    };
    (0..bands).flat_map(triangle).collect()
}
