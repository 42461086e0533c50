use std::io::Cursor;

use hound::{SampleFormat, WavSpec, WavWriter};
use viva::error::Error;
use viva::speech::Audio;
use viva::speech::audio::to_wav;

use super::transcribe;
use crate::support::Cluster;

const SAMPLES: [i16; 5] = [0, 256, -256, 32512, -32768];

fn written(channels: u16, bits_per_sample: u16, sample_format: SampleFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut writer =
        WavWriter::new(&mut file, WavSpec { channels, sample_rate: 44_100, bits_per_sample, sample_format }).unwrap();
    for sample in SAMPLES.iter().flat_map(|&sample| vec![sample; channels.into()]) {
        match sample_format {
            SampleFormat::Int => writer.write_sample((i32::from(sample) << 16) >> (32 - bits_per_sample)).unwrap(),
            SampleFormat::Float => writer.write_sample(f32::from(sample) / 32768.0).unwrap(),
        }
    }
    writer.finalize().unwrap();
    file.into_inner()
}

#[test]
fn every_common_kind_of_wav_gives_the_same_samples() {
    let plain = to_wav(&SAMPLES, 44_100);
    let with_length = |length: u32| [&plain[..40], &length.to_le_bytes(), &plain[44..]].concat();
    let mut files = vec![written(2, 32, SampleFormat::Float), with_length(0), with_length(u32::MAX)];
    files
        .extend([(1, 8), (2, 16), (1, 24), (6, 32)].map(|(channels, bits)| written(channels, bits, SampleFormat::Int)));
    files.push([&plain[..36], b"LIST\x03\0\0\0odd\0", &plain[36..], b"id3 \x02\0\0\0ab"].concat());
    for (index, file) in files.into_iter().enumerate() {
        let audio = Audio::from_wav(file).unwrap_or_else(|error| panic!("{index}: {error}"));
        assert_eq!((&audio.samples[..], audio.rate), (&SAMPLES[..], 44_100), "{index}");
    }
}

#[test]
fn a_file_that_is_cut_short_is_damaged_and_no_change_to_one_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    for whole in [to_wav(&SAMPLES, 16_000), written(2, 32, SampleFormat::Float), written(1, 24, SampleFormat::Int)] {
        for length in 4..whole.len() {
            assert_eq!(Audio::from_wav(whole[..length].to_vec()).err(), Some(Error::AudioDamaged), "{length}");
        }
        for _ in 0..20_000 {
            let mut file = whole.clone();
            for _ in 0..3 {
                file[random.usize(12..whole.len())] = [0, 1, 255, random.u8(..)][random.usize(..4)];
            }
            assert!(Audio::from_wav(file).map_or(true, |audio| audio.samples.len() < whole.len()));
        }
    }
}

#[test]
fn each_refusal_names_its_cause() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let (member, other, fine) = (node.member(0), node.member(0), to_wav(&SAMPLES, 16_000));
    let mut compressed = fine.clone();
    compressed[20] = 7;
    let silence = |seconds: u32| [&to_wav(&[], 8000)[..], &vec![0; 16_000 * seconds as usize]].concat();
    let cases = [
        ("", &b"\x1a\x45\xdf\xa3 WebM"[..], 400, "audio_not_wav"),
        ("", b"", 400, "audio_not_wav"),
        ("", &fine[..47], 400, "audio_damaged"),
        ("", &compressed, 400, "audio_unsupported"),
        ("", &to_wav(&SAMPLES, 100), 400, "audio_unsupported"),
        ("", &silence(331), 400, "audio_too_long"),
        ("language=fr", &fine, 400, "bad_language"),
        ("interview=7", &fine, 404, "no_such_interview"),
        (&super::lend(&other.start(1)), &fine, 404, "no_such_interview"),
        ("language=KO", &fine, 503, "no_speech_model"),
    ];
    for (query, file, status, reason) in cases {
        assert_eq!(transcribe(&member, query, file).expect(status)["reason"], reason);
    }
    assert!(cluster.output(&["check"]).contains("no model (`viva models fetch speech` gets one, 293 MB)"));
    assert!(cluster.failure(&["check", "--speech-model", "huge"]).contains("base, small or turbo"));
    assert!(cluster.failure(&["serve", "--speech-url", &cluster.model.url]).contains("needs --speech-model"));
}
