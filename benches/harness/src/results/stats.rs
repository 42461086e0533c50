//! Medians, paired ratios, and whether a gap is more than noise.

use std::collections::BTreeMap;
use std::fmt;

use super::metric::{Better, factor};

/// A gap under this is never called a difference, however steady the rounds.
const SMALLEST_GAP: f64 = 1.05;

/// One figure's value in each round that has it.
pub type ByRound = BTreeMap<u32, f64>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub median: f64,
    pub low: f64,
    pub high: f64,
    pub rounds: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Wins,
    Loses,
    Level,
    /// One round has no spread to judge a gap by.
    TooFewRounds,
}

impl Spread {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted: Vec<f64> = values.into_iter().collect();
        sorted.sort_by(f64::total_cmp);
        let (&low, &high, rounds) = (sorted.first()?, sorted.last()?, sorted.len());
        Some(Self { median: sorted[(rounds - 1) / 2].midpoint(sorted[rounds / 2]), low, high, rounds })
    }

    /// Divides round by round, so that what slowed the machine in one round cancels out.
    pub fn ratio(top: &ByRound, bottom: &ByRound) -> Option<Self> {
        let ratios = top.iter().filter_map(|(round, value)| Some(value / bottom.get(round)?));
        Self::of(ratios.filter(|ratio| ratio.is_finite()))
    }

    /// For figures from two runs, whose rounds cannot be paired.
    pub fn is_apart_from(self, other: Self) -> bool {
        (self.low > other.high || other.low > self.high) && gap(self.median / other.median) > SMALLEST_GAP
    }

    /// A ratio is a difference when every round agrees, and its median is further from 1 than any round of `noise`,
    /// the ratio of a build to itself.
    pub fn verdict(self, better: Better, noise: Option<Self>) -> Verdict {
        let floor = noise.map_or(SMALLEST_GAP, |noise| gap(noise.low).max(gap(noise.high)).max(SMALLEST_GAP));
        if self.rounds < 2 {
            Verdict::TooFewRounds
        } else if (self.low..=self.high).contains(&1.0) || gap(self.median) <= floor {
            Verdict::Level
        } else if (self.median > 1.0) == (better == Better::Higher) {
            Verdict::Wins
        } else {
            Verdict::Loses
        }
    }
}

fn gap(ratio: f64) -> f64 {
    ratio.max(ratio.recip())
}

/// As a ratio.
impl fmt::Display for Spread {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}×", factor(self.median))?;
        if self.rounds > 1 {
            write!(out, " ({}–{})", factor(self.low), factor(self.high))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spread(values: &[f64]) -> Option<Spread> {
        Spread::of(values.iter().copied())
    }

    #[test]
    fn the_median_ignores_order_and_an_outlier() {
        assert_eq!(spread(&[900.0, 1.0, 2.0]), Some(Spread { median: 2.0, low: 1.0, high: 900.0, rounds: 3 }));
        assert_eq!(spread(&[4.0, 1.0, 2.0, 9.0]).unwrap().median, 3.0);
        assert_eq!(spread(&[]), None);
    }

    #[test]
    fn ratios_pair_rounds_and_skip_those_that_one_side_lacks() {
        let top = ByRound::from([(1, 20.0), (2, 2.0), (3, 7.0), (4, 5.0)]);
        let bottom = ByRound::from([(1, 10.0), (2, 1.0), (4, 0.0), (5, 3.0)]);
        assert_eq!(Spread::ratio(&top, &bottom), Some(Spread { median: 2.0, low: 2.0, high: 2.0, rounds: 2 }));
    }

    #[test]
    fn only_a_steady_gap_beyond_the_noise_is_a_difference() {
        let cases: [(&[f64], Better, &[f64], Verdict); 8] = [
            (&[1.2, 1.3, 1.4], Better::Higher, &[], Verdict::Wins),
            (&[1.2, 1.3, 1.4], Better::Lower, &[], Verdict::Loses),
            (&[0.0, 0.0], Better::Lower, &[], Verdict::Wins),
            (&[1.2, 1.3, 1.4], Better::Higher, &[0.9, 1.1], Verdict::Wins),
            (&[1.2, 1.3, 1.4], Better::Higher, &[0.7, 1.0], Verdict::Level),
            (&[0.9, 1.5, 1.6], Better::Higher, &[], Verdict::Level),
            (&[1.02, 1.03], Better::Higher, &[], Verdict::Level),
            (&[3.0], Better::Higher, &[], Verdict::TooFewRounds),
        ];
        for (ratios, better, noise, verdict) in cases {
            assert_eq!(spread(ratios).unwrap().verdict(better, spread(noise)), verdict, "{ratios:?} {noise:?}");
        }
    }
}
