//! What became of some requests. Only successes are timed as successes.

use std::time::{Duration, Instant};

use hdrhistogram::Histogram;
use viva::text::{prefix, printable};

/// Why a request was not a success.
#[derive(Debug, thiserror::Error)]
pub enum Miss {
    #[error("refused")]
    Refused,
    #[error("no reply in time")]
    TimedOut,
    #[error("the answer was not graded")]
    Failed,
    #[error("the connection failed: {0}")]
    Broken(#[from] std::io::Error),
    /// The server has no such endpoint.
    #[error("{0}")]
    Unsupported(String),
    /// A reply that the API does not allow, however loaded the server is.
    #[error("{0}")]
    Wrong(String),
}

impl Miss {
    pub fn unexpected(request: &[u8], status: u16, body: &[u8]) -> Self {
        let request = String::from_utf8_lossy(request);
        let line = request.split(" HTTP/").next().unwrap_or_default();
        let text = format!("{line} got {status}: {}", printable(prefix(&String::from_utf8_lossy(body), 200)));
        if matches!(status, 404 | 405 | 501) { Self::Unsupported(text) } else { Self::Wrong(text) }
    }
}

/// Durations, to the microsecond and three significant digits. The histogram grows to hold any of them.
pub struct Times(Histogram<u64>);

impl Default for Times {
    fn default() -> Self {
        Self(Histogram::new(3).expect("three digits are allowed"))
    }
}

impl Times {
    pub fn record(&mut self, time: Duration) {
        self.0.record(time.as_micros() as u64).expect("the histogram resizes itself");
    }

    pub fn count(&self) -> u64 {
        self.0.len()
    }

    /// In milliseconds.
    pub fn quantile(&self, quantile: f64) -> Option<f64> {
        (!self.0.is_empty()).then(|| self.0.value_at_quantile(quantile) as f64 / 1e3)
    }
}

#[derive(Default)]
pub struct Tally {
    pub successes: Times,
    pub refusals: Times,
    pub timed_out: u64,
    /// Failed answers, broken connections and wrong replies.
    pub errors: u64,
    pub first_wrong: Option<String>,
}

impl Tally {
    /// Times an outcome from `start`, which is when the request should have been sent.
    pub fn record<T>(&mut self, start: Instant, outcome: &Result<T, Miss>) {
        match outcome {
            Ok(_) => self.successes.record(start.elapsed()),
            Err(Miss::Refused) => self.refusals.record(start.elapsed()),
            Err(Miss::TimedOut) => self.timed_out += 1,
            Err(Miss::Failed | Miss::Broken(_)) => self.errors += 1,
            Err(Miss::Wrong(text) | Miss::Unsupported(text)) => {
                self.errors += 1;
                self.first_wrong.get_or_insert_with(|| text.clone());
            }
        }
    }

    pub fn misses(&self) -> u64 {
        self.refusals.count() + self.timed_out + self.errors
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_within_a_thousandth() {
        let mut times = Times::default();
        assert_eq!(times.quantile(0.5), None);
        (1..=1000).for_each(|seconds| times.record(Duration::from_secs(seconds)));
        for (quantile, expected) in [(0.5, 500e3), (0.99, 990e3), (1.0, 1000e3)] {
            assert!((times.quantile(quantile).unwrap() / expected - 1.0).abs() < 0.001);
        }
    }

    #[test]
    fn a_miss_is_counted_and_never_timed_as_a_success() {
        let mut tally = Tally::default();
        for miss in
            [Miss::Refused, Miss::TimedOut, Miss::Failed, Miss::Wrong("first".into()), Miss::Wrong("next".into())]
        {
            tally.record::<()>(Instant::now(), &Err(miss));
        }
        assert_eq!((tally.successes.count(), tally.refusals.count(), tally.timed_out, tally.errors), (0, 1, 1, 3));
        assert_eq!(tally.first_wrong.as_deref(), Some("first"));
    }
}
