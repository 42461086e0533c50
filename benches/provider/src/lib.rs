//! What the harness and its stand-in model tell each other.

pub mod stamp;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use viva::llm::mock::{Latency, Stats};

/// The body of `PUT /plan`: how calls are answered from now on. The default answers at once.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Plan {
    /// The time to the first token is log-normal, with this median and 99th percentile.
    pub p50: Duration,
    pub p99: Duration,
    /// Decides the sequence of those times.
    pub seed: u64,
    pub hold: Option<Hold>,
    pub pace: Option<Pace>,
    /// A whole reply's feedback is a stamp of the time that was drawn for it.
    pub tells_latency: bool,
}

/// No call's time starts until this many have arrived, the limit has passed since the first, or the plan is replaced.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Hold {
    pub calls: usize,
    pub limit: Duration,
}

/// A streamed reply's feedback is this many tokens, each a stamp of the clock as it is written.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Pace {
    pub tokens: u32,
    pub gap: Duration,
}

/// The body of `GET /stats`, which counts from the last `DELETE /stats`. Its times are of [`stamp::now`].
#[derive(Default, Deserialize, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub stats: Stats,
    pub handshakes: u64,
    pub calls_without_tls: u64,
    /// How long calls were held, all together.
    pub held: Duration,
    /// When the last call that a hold waited for arrived.
    pub gathered_at: Option<u32>,
    /// When each call that was closed before its end was seen to be.
    pub abandoned_at: Vec<u32>,
}

impl Plan {
    pub fn latency(&self) -> Latency {
        Latency { p50: self.p50, p99: self.p99 }
    }

    pub fn holding(self, calls: usize, limit: Duration) -> Self {
        Self { hold: Some(Hold { calls, limit }), ..self }
    }
}

impl From<Latency> for Plan {
    fn from(Latency { p50, p99 }: Latency) -> Self {
        Self { p50, p99, ..Self::default() }
    }
}
