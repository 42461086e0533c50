//! Where in a recording someone speaks. Models invent words for silence and noise, so they get none of it.
//!
//! A voice has a pitch, which hiss and clatter lack, and it rises and falls, which a hum does not.

use std::ops::Range;

use super::Audio;

/// Frames in a second. The lengths below are in frames.
const SECOND: usize = 50;
/// Pitch shows well at this rate, and is cheap to find.
const RATE: usize = 4000;
const FRAME: usize = RATE / SECOND;
/// From 400 Hz down to 66, in samples.
const PERIODS: Range<usize> = 10..61;
/// How well a frame must match itself one period later.
const LIKENESS: f32 = 0.55;
/// A frame must have this many times the power of the quietest in the second before it, and in the second after.
const CONTRAST: f32 = 4.0;
/// The power of a few steps of a 16-bit sample.
const FAINTEST: f32 = 16.0;
const SHORTEST_VOWEL: usize = 3;
/// Kept around the vowels, for the consonants.
const MARGIN: usize = SECOND / 2;
const LONGEST_PIECE: usize = 30 * SECOND;
/// A piece that must be cut ends in the quietest [`PAUSE`] of its last 8 s.
const EARLIEST_CUT: usize = 22 * SECOND;
const PAUSE: usize = SECOND / 4;

pub struct Voice {
    powers: Vec<f32>,
    /// The frames that are part of a vowel, in order.
    vowels: Vec<usize>,
    /// The recording's samples in a second, and in all.
    rate: usize,
    length: usize,
}

impl Voice {
    pub fn find(audio: &Audio) -> Self {
        let (rate, length) = (audio.rate as usize, audio.samples.len());
        let band = voice_band(&audio.samples, rate);
        let powers: Vec<_> = band.chunks(FRAME).map(|frame| dot(frame, frame) / frame.len() as f32).collect();
        let is_voiced = |&at: &usize| {
            // At either end of the recording, the nearest whole second counts.
            let least = |from: usize| {
                let frames = powers[from.min(powers.len().saturating_sub(SECOND))..].iter().take(SECOND);
                frames.copied().fold(f32::MAX, f32::min)
            };
            let floor = least(at.saturating_sub(SECOND)).max(least(at));
            powers[at] > FAINTEST.max(CONTRAST * floor) && has_pitch(&band[at * FRAME..])
        };
        let voiced: Vec<_> = (0..powers.len()).filter(is_voiced).collect();
        let runs = voiced.chunk_by(|frame, next| frame + 1 == *next).filter(|run| run.len() >= SHORTEST_VOWEL);
        Self { vowels: runs.flatten().copied().collect(), powers, rate, length }
    }

    /// The next samples with speech in them, from the sample `from` on: 30 s at most, ending in a pause.
    pub fn piece(&self, from: usize) -> Option<Range<usize>> {
        let start = self.vowels_in(from..self.length).first()?.saturating_sub(MARGIN).max(from * SECOND / self.rate);
        let limit = start + LONGEST_PIECE;
        let last = self.vowels[self.vowels.partition_point(|&frame| frame < limit) - 1];
        let end = if last + MARGIN < limit || self.powers.len() <= limit {
            last + 1 + MARGIN
        } else {
            self.pause(start + EARLIEST_CUT..limit)?
        };
        Some(from.max(self.sample(start))..self.length.min(self.sample(end)))
    }

    /// A pause near the middle of these samples.
    pub fn halfway(&self, samples: Range<usize>) -> Option<usize> {
        let vowels = self.vowels_in(samples);
        let edge = vowels.len() / 8;
        self.pause(*vowels.get(edge)?..vowels[vowels.len() - 1 - edge]).map(|frame| self.sample(frame))
    }

    /// The seconds of speech in these samples, without its pauses.
    pub fn seconds(&self, samples: Range<usize>) -> f32 {
        let steps = self.vowels_in(samples).windows(2).map(|pair| PAUSE.min(pair[1] - pair[0]));
        steps.sum::<usize>() as f32 / SECOND as f32
    }

    /// The middle of the quietest [`PAUSE`], and the last of them if there are several.
    fn pause(&self, frames: Range<usize>) -> Option<usize> {
        let power = |at: &usize| self.powers[*at..at + PAUSE].iter().sum::<f32>() as u64;
        Some((frames.start..frames.end.checked_sub(PAUSE)?).rev().min_by_key(power)? + PAUSE / 2)
    }

    fn sample(&self, frame: usize) -> usize {
        frame * self.rate / SECOND
    }

    fn vowels_in(&self, samples: Range<usize>) -> &[usize] {
        let place = |sample: usize| self.vowels.partition_point(|&frame| self.sample(frame) < sample);
        self.vowels.get(place(samples.start)..place(samples.end)).unwrap_or_default()
    }
}

/// The sound at [`RATE`], less any rumble under about 200 Hz.
fn voice_band(samples: &[i16], rate: usize) -> Vec<f32> {
    let groups = (0..samples.len() * RATE / rate).map(|at| &samples[at * rate / RATE..(at + 1) * rate / RATE]);
    let means = groups.map(|group| group.iter().map(|&sample| f32::from(sample)).sum::<f32>() / group.len() as f32);
    let filtered = means.scan(0.0, |slow, mean| {
        *slow += 0.25 * (mean - *slow);
        Some(mean - *slow)
    });
    filtered.collect()
}

fn has_pitch(band: &[f32]) -> bool {
    const WINDOW: usize = 2 * FRAME;
    let Some(band) = band.get(..WINDOW + PERIODS.end) else { return false };
    let (first, power) = (&band[..WINDOW], dot(&band[..WINDOW], &band[..WINDOW]));
    let mut later = PERIODS.map(|period| &band[period..period + WINDOW]);
    later.any(|later| {
        let likeness = dot(first, later);
        likeness > 0.0 && likeness > LIKENESS * (power * dot(later, later)).sqrt()
    })
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_any_rate_and_loudness_each_syllable_is_in_a_piece_and_no_piece_is_over_30_s() {
        let mut random = fastrand::Rng::with_seed(1);
        for rate in [8000, 11_025, 12_345, 16_000] {
            let (mut samples, mut syllables, loudness) = (Vec::new(), Vec::new(), random.i32(300..9000));
            while samples.len() < 70 * rate {
                let (length, period) = (random.usize(rate / 8..rate / 2), rate / random.usize(80..300));
                let pause = if random.u8(..60) == 0 { random.usize(..12 * rate) } else { rate / 16 };
                syllables.push(samples.len()..samples.len() + length);
                samples.extend(
                    (0..length).map(|at| (loudness * (at % period) as i32 / period as i32 - loudness / 2) as i16),
                );
                samples.extend((0..pause).map(|_| random.i16(-9..9)));
            }
            let voice = Voice::find(&Audio { samples, rate: rate as u32 });
            let pieces: Vec<_> = std::iter::successors(voice.piece(0), |piece| voice.piece(piece.end)).collect();
            assert!(pieces.iter().all(|piece| piece.len() <= 30 * rate));
            assert!(pieces.windows(2).all(|pair| pair[0].end <= pair[1].start));
            let is_heard = |sample| pieces.iter().any(|piece| piece.contains(&sample));
            assert!(syllables.iter().all(|syllable| is_heard(syllable.start) && is_heard(syllable.end - 1)), "{rate}");
        }
    }
}
