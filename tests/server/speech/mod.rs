//! Spoken answers. The voice is espeak-ng's.

mod files;
mod remote;
mod whisper;

use std::f32::consts::TAU;
use std::process::Command;

use viva::speech::Audio;
use viva::speech::audio::to_wav;

use crate::support::{Member, Reply};

const RATE: u32 = 16_000;

/// As espeak-ng writes to a pipe: at 22,050 Hz, and with no true length.
fn spoken(voice: &str, text: &str) -> Vec<u8> {
    let output = Command::new("espeak-ng").args(["--stdout", "-s", "150", "-v", voice, text]).output();
    output.expect("espeak-ng is missing: scripts/test installs it").stdout
}

fn speech(text: &str) -> Audio {
    Audio::from_wav(spoken("en-us", text)).unwrap()
}

/// Four seconds of a `wave`, which gets the time and stays within ±1.
fn sound(mut wave: impl FnMut(f32) -> f32) -> Vec<u8> {
    to_wav(&(0..4 * RATE).map(|at| (wave(at as f32 / RATE as f32) * 8000.0) as i16).collect::<Vec<_>>(), RATE)
}

fn tone(hertz: f32, time: f32) -> f32 {
    (1..4).map(|overtone| (TAU * hertz * overtone as f32 * time).sin() / 3.0).sum()
}

fn transcribe(member: &Member, query: &str, file: &[u8]) -> Reply {
    member.send("POST", &format!("/v1/transcriptions?{query}"), file).unwrap()
}

#[track_caller]
fn text(reply: Reply) -> String {
    reply.expect(200)["text"].as_str().unwrap().into()
}

fn lend(interview: &str) -> String {
    format!("interview={}", interview.rsplit('/').next().unwrap())
}
