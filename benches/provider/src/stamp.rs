//! A time written as a word, such as `Z3k09x`, which survives any service's escaping and framing.
//!
//! After the mark come five digits in base 36: one of the token's place in its reply, and four of tenths of a
//! millisecond. So times wrap around every 168 s, and only differences mean anything.

use std::time::{Duration, SystemTime};

pub const LENGTH: usize = 6;
const MARK: u8 = b'Z';
const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const BASE: u32 = DIGITS.len() as u32;
const WRAP: u32 = BASE.pow(4);
const TICK: Duration = Duration::from_micros(100);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    place: u32,
    pub time: u32,
}

/// The wall clock, which every process on the machine shares.
pub fn now() -> u32 {
    ticks(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

pub fn ticks(span: Duration) -> u32 {
    (span.as_micros() / TICK.as_micros() % u128::from(WRAP)) as u32
}

pub fn between(earlier: u32, later: u32) -> Duration {
    TICK * ((later + WRAP - earlier) % WRAP)
}

impl Stamp {
    pub fn new(place: u32, time: u32) -> Self {
        Self { place: place % BASE, time }
    }

    pub fn is_at(self, place: u32) -> bool {
        self.place == place % BASE
    }

    pub fn word(self) -> [u8; LENGTH] {
        let digit = |power| DIGITS[((self.place * WRAP + self.time) / BASE.pow(power) % BASE) as usize];
        [MARK, digit(4), digit(3), digit(2), digit(1), digit(0)]
    }

    /// The first whole stamp, and where it ends.
    pub fn find(bytes: &[u8]) -> Option<(Self, usize)> {
        memchr::memchr_iter(MARK, bytes).find_map(|start| {
            let digit = |byte: u8| char::from(byte).to_digit(BASE).filter(|_| !byte.is_ascii_uppercase());
            let digits = bytes.get(start + 1..start + LENGTH)?;
            let value = digits.iter().try_fold(0, |value, &byte| Some(value * BASE + digit(byte)?))?;
            Some((Self::new(value / WRAP, value % WRAP), start + LENGTH))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_is_found_among_other_text_once_it_is_whole() {
        for stamp in [Stamp::new(0, 0), Stamp::new(249, WRAP - 1)] {
            let text = [br#"{"at":"10:00Z","ZONE":" "#, &stamp.word()[..]].concat();
            assert_eq!(Stamp::find(&text), Some((stamp, text.len())));
            assert_eq!(Stamp::find(&text[..text.len() - 1]), None);
        }
    }

    #[test]
    fn a_delay_is_right_across_the_wrap() {
        assert_eq!(between(WRAP - 5, 10), Duration::from_micros(1500));
    }
}
