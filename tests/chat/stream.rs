//! Made-up streams.

use crate::writers::{RECORDING, Said, Writer};

#[derive(Clone, Default)]
pub struct Stream(pub Vec<Said>);

impl Stream {
    /// Evenly spaced small talk.
    pub fn steady(seconds: u64, lines_a_minute: u64) -> Self {
        Self::talk((0..seconds * lines_a_minute / 60).map(|n| (n * 60) as f64 / lines_a_minute as f64))
    }

    /// Small talk at random times between these seconds.
    pub fn random(seed: u64, seconds: std::ops::Range<u64>, lines_a_minute: u64) -> Self {
        let (mut random, length) = (fastrand::Rng::with_seed(seed), seconds.end - seconds.start);
        Self::talk((0..length * lines_a_minute / 60).map(|_| seconds.start as f64 + random.f64() * length as f64))
    }

    fn talk(seconds: impl Iterator<Item = f64>) -> Self {
        let line =
            |(n, second): (usize, f64)| (second, format!("v{}", (n + second as usize) % 997), format!("line {n}"));
        Self::default().with(seconds.enumerate().map(line))
    }

    /// So many other viewers each say the text once.
    pub fn burst(self, from: u64, seconds: u64, viewers: u64, text: &str) -> Self {
        let second = |n| from as f64 + (n * seconds) as f64 / viewers as f64;
        self.with((0..viewers).map(|n| (second(n), format!("b{from}_{n}"), text.into())))
    }

    /// Adds each second's viewer and text.
    pub fn with(self, lines: impl IntoIterator<Item = (f64, String, String)>) -> Self {
        let said = lines.into_iter().map(|(second, user, text)| Said { millis: (second * 1000.0) as u64, user, text });
        self.and(Self(said.collect()))
    }

    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self.0.sort_by_key(|said| said.millis);
        self
    }

    pub fn written_by(&self, writer: &Writer) -> String {
        let mut file = Vec::new();
        writer.write(&mut file, self.0.clone()).unwrap();
        String::from_utf8(file).unwrap()
    }

    pub fn recording(&self) -> String {
        self.written_by(&RECORDING)
    }
}
