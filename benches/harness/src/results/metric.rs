//! Everything that an experiment can measure, in the order that tables show it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq)]
pub enum Better {
    Lower,
    Higher,
    /// Context for the other figures, with no ratio.
    Neither,
}

macro_rules! metrics {
    ($($name:ident: $label:literal, $unit:literal, $better:ident;)*) => {
        #[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Metric { $($name),* }

        impl Metric {
            pub fn label(self) -> &'static str {
                match self { $(Self::$name => $label),* }
            }

            fn unit(self) -> &'static str {
                match self { $(Self::$name => $unit),* }
            }

            pub fn better(self) -> Better {
                match self { $(Self::$name => Better::$better),* }
            }
        }
    };
}

metrics! {
    Offered: "offered a second", "", Neither;
    Rate: "completed a second", "", Higher;
    LateRate: "completed a second, in the last fifth", "", Higher;
    LocalGrades: "local grades a second", "", Higher;
    ShareOfPeak: "share of peak throughput", "%", Higher;
    InTime: "accepted answers graded in time", "%", Higher;
    Elapsed: "time for all", "ms", Lower;
    Takeover: "time until all are being graded again", "ms", Lower;
    AcceptP50: "time to 202, p50", "ms", Lower;
    AcceptP99: "time to 202, p99", "ms", Lower;
    Gathered: "time until all are waiting", "ms", Lower;
    ResultP50: "time to result, p50", "ms", Lower;
    ResultP99: "time to result, p99", "ms", Lower;
    ResultMax: "time to result, max", "ms", Lower;
    AddedP50: "added delay, p50", "ms", Lower;
    AddedP99: "added delay, p99", "ms", Lower;
    AddedShare: "added delay at p99, of the call", "%", Lower;
    FirstTokenP50: "added time to the first token, p50", "ms", Lower;
    FirstTokenP99: "added time to the first token, p99", "ms", Lower;
    TokenP50: "delay added to a token, p50", "ms", Lower;
    TokenP99: "delay added to a token, p99", "ms", Lower;
    ClosedP50: "time until the call is closed, p50", "ms", Lower;
    ClosedP99: "time until the call is closed, p99", "ms", Lower;
    ClosedShare: "calls closed", "%", Higher;
    RequestsPerResult: "requests for each result", "", Lower;
    LightP50: "light endpoint, p50", "ms", Lower;
    LightP99: "light endpoint, p99", "ms", Lower;
    LightMax: "light endpoint, max", "ms", Lower;
    LightCount: "light requests answered", "", Neither;
    LightMisses: "light requests refused or lost", "", Neither;
    RefusalP99: "time to a refusal, p99", "ms", Lower;
    CacheBuilds: "times the cache was built", "", Lower;
    LeakedIds: "tasks that began with another's id", "", Lower;
    LostIds: "tasks that lost their id", "", Lower;
    StillOpen: "connections still served", "", Neither;
    Succeeded: "succeeded", "", Neither;
    Refused: "refused", "", Neither;
    TimedOut: "timed out", "", Neither;
    Errors: "errors", "", Neither;
    PeakCalls: "most waiting at once", "", Neither;
    Handshakes: "TLS handshakes with the model", "", Neither;
    CallsWithoutTls: "calls made without TLS", "", Neither;
    Vacuums: "times autovacuum ran", "", Neither;
    IdleMemory: "memory before", "MiB", Lower;
    PeakMemory: "peak memory", "MiB", Lower;
    AfterMemory: "memory after", "MiB", Lower;
    KeptMemory: "memory above idle, after a rest", "MiB", Lower;
    MemoryPerCall: "memory a call", "KiB", Lower;
    KernelPerCall: "kernel stacks and page tables a call", "KiB", Lower;
    PeakThreads: "peak threads", "", Neither;
    AddedThreads: "threads added", "", Neither;
    VoluntarySwitches: "voluntary context switches", "", Lower;
    InvoluntarySwitches: "involuntary context switches", "", Lower;
    MachineSwitches: "context switches, whole machine", "", Lower;
    CpuPerSuccess: "server CPU for each success", "µs", Lower;
    ServerCpu: "CPU time", "ms", Neither;
    PostgresCpu: "CPU time of Postgres", "ms", Neither;
    RedisCpu: "CPU time of Redis", "ms", Neither;
    MockCpu: "CPU time of the mock", "ms", Neither;
    GeneratorCpu: "CPU time of the generator", "ms", Neither;
    SendLag: "generator's send lag, p99", "ms", Neither;
    MockLag: "mock's timer lag, p99", "ms", Neither;
    Steal: "CPU stolen by the host", "%", Neither;
    LoadAverage: "load average", "", Neither;
}

impl Metric {
    /// The value with its unit.
    pub fn show(self, value: f64) -> String {
        match self.unit() {
            "ms" if value >= 1000.0 => format!("{} s", number(value / 1000.0)),
            unit @ ("" | "%") => format!("{}{unit}", number(value)),
            unit => format!("{} {unit}", number(value)),
        }
    }
}

/// Three significant digits, but every digit before the point.
pub fn number(value: f64) -> String {
    match value.abs() {
        size if size >= 999.5 => {
            let whole = value.round() as i64;
            let thousands = number((whole / 1000) as f64);
            format!("{thousands},{:03}", (whole % 1000).abs())
        }
        size if size >= 100.0 || size.fract() == 0.0 => format!("{value:.0}"),
        size if size >= 10.0 => format!("{value:.1}"),
        size if size >= 0.1 => format!("{value:.2}"),
        _ => format!("{value:.3}"),
    }
}

/// A ratio keeps its decimals even when it is whole, so that `1` is not read as rounded.
pub fn factor(value: f64) -> String {
    if value < 10.0 && value.fract() == 0.0 { format!("{value:.2}") } else { number(value) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_shown_briefly_with_their_unit() {
        assert_eq!(Metric::Rate.show(1_234_056.7), "1,234,057");
        assert_eq!(Metric::Rate.show(999.7), "1,000");
        assert_eq!(Metric::LightP99.show(0.4567), "0.46 ms");
        assert_eq!(Metric::LightP99.show(22_340.0), "22.3 s");
        assert_eq!(Metric::InTime.show(100.0), "100%");
    }
}
