//! How long the mock's calls take.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::flags;

/// The 99th percentile of the standard normal distribution.
const Z_99: f64 = 2.326_347_874;

/// Log-normal with this median and 99th percentile, or fixed when they are equal.
/// As text it is `8s` or `2s,20s`, and `Display` gives text that parses back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Latency {
    pub p50: Duration,
    pub p99: Duration,
}

impl Latency {
    pub fn fixed(latency: Duration) -> Self {
        Self { p50: latency, p99: latency }
    }

    pub fn sample(&self, random: &mut fastrand::Rng) -> Duration {
        if self.p50 == self.p99 {
            return self.p50;
        }
        // The Box-Muller transform.
        let normal = (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos();
        self.scaled(self.sigma() * normal)
    }

    /// With Little's law, this gives the most calls a second that a number of workers can finish.
    pub fn mean(&self) -> Duration {
        if self.p50 == self.p99 { self.p50 } else { self.scaled(self.sigma().powi(2) / 2.0) }
    }

    fn sigma(&self) -> f64 {
        self.p99.div_duration_f64(self.p50).ln() / Z_99
    }

    /// The cap keeps a far tail from overflowing the clock.
    fn scaled(&self, exponent: f64) -> Duration {
        Duration::from_secs_f64((self.p50.as_secs_f64() * exponent.exp()).min(1e9))
    }
}

impl FromStr for Latency {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (p50, p99) = text.split_once(',').unwrap_or((text, text));
        let (p50, p99) = (flags::duration(p50)?, flags::duration(p99)?);
        if p50 > p99 || (p50.is_zero() && !p99.is_zero()) {
            return Err("in P50,P99 the median must be above zero and at most the 99th percentile".into());
        }
        Ok(Self { p50, p99 })
    }
}

impl fmt::Display for Latency {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.p50)?;
        if self.p50 == self.p99 { Ok(()) } else { write!(f, ",{:?}", self.p99) }
    }
}
