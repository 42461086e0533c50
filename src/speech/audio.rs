//! A recording, from a WAV file and back.

use std::io::Cursor;

use hound::{Sample, SampleFormat, WavReader, WavSpec, WavWriter};

use crate::error::{Error, Result};

/// Five minutes, and some to spare.
pub const MOST_SECONDS: u32 = 330;
/// Holds that much at 16 kHz.
pub const MOST_BYTES: usize = 12 << 20;
const RATES: std::ops::RangeInclusive<u32> = 8000..=192_000;
/// A program that writes to a pipe cannot go back to fill in the length, and leaves 0 or about this many bytes.
const UNKNOWN_LENGTH: u32 = 0x7fff_0000;

/// One channel.
pub struct Audio {
    pub samples: Vec<i16>,
    pub rate: u32,
}

impl Audio {
    pub fn from_wav(mut file: Vec<u8>) -> Result<Self> {
        if !file.starts_with(b"RIFF") || file.get(8..12).is_some_and(|kind| kind != b"WAVE") {
            return Err(Error::AudioNotWav);
        }
        fill_in_length(&mut file)?;
        let reader = WavReader::new(&file[..]).map_err(unreadable)?;
        let WavSpec { sample_rate: rate, sample_format, bits_per_sample, .. } = reader.spec();
        if !RATES.contains(&rate) || bits_per_sample > 32 {
            return Err(Error::AudioUnsupported);
        } else if reader.duration() > MOST_SECONDS * rate {
            return Err(Error::AudioTooLong { seconds: MOST_SECONDS });
        }
        let scale = 2_f32.powi(16 - i32::from(bits_per_sample));
        let samples = match sample_format {
            SampleFormat::Int => mix(reader, |sample: i32| sample as f32 * scale),
            SampleFormat::Float => mix(reader, |sample: f32| sample * 32768.0),
        };
        Ok(Self { samples: samples.map_err(unreadable)?, rate })
    }
}

pub fn to_wav(samples: &[i16], rate: u32) -> Vec<u8> {
    let spec = WavSpec { channels: 1, sample_rate: rate, bits_per_sample: 16, sample_format: SampleFormat::Int };
    let mut file = Cursor::new(Vec::new());
    let written = WavWriter::new(&mut file, spec).and_then(|mut writer| {
        samples.iter().try_for_each(|&sample| writer.write_sample(sample))?;
        writer.finalize()
    });
    written.expect("memory takes any write");
    file.into_inner()
}

fn fill_in_length(file: &mut [u8]) -> Result<()> {
    let mut at = 12;
    while let Some(&[a, b, c, d]) = file.get(at + 4..at + 8) {
        let (length, rest) = (u32::from_le_bytes([a, b, c, d]), file.len() - at - 8);
        if file[at..].starts_with(b"data") {
            if length == 0 || length >= UNKNOWN_LENGTH {
                file[at + 4..at + 8].copy_from_slice(&(rest as u32).to_le_bytes());
            }
            return Ok(());
        }
        // A chunk of odd length has a byte after it, which hound would take for the start of the next.
        let padded = (length as usize).min(rest).next_multiple_of(2);
        file[at + 4..at + 8].copy_from_slice(&(padded as u32).to_le_bytes());
        at += 8 + padded;
    }
    Err(Error::AudioDamaged)
}

/// The mean of the channels.
fn mix<S: Sample>(reader: WavReader<&[u8]>, value: impl Fn(S) -> f32) -> hound::Result<Vec<i16>> {
    let (channels, mut sum, mut mixed) = (usize::from(reader.spec().channels), 0.0, Vec::new());
    for (count, sample) in (1..).zip(reader.into_samples()) {
        sum += value(sample?);
        if count % channels == 0 {
            mixed.push((std::mem::take(&mut sum) / channels as f32) as i16);
        }
    }
    Ok(mixed)
}

fn unreadable(error: hound::Error) -> Error {
    match error {
        hound::Error::IoError(_) | hound::Error::FormatError(_) => Error::AudioDamaged,
        _ => Error::AudioUnsupported,
    }
}
