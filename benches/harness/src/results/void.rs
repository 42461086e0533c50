//! The rule, fixed in advance, by which a round measured the harness and not the server.

const BUSY_SHARE: f64 = 0.9;
const LAG_MS: f64 = 25.0;
const LAG_SHARE_OF_CALL: f64 = 0.05;

/// What is unknown, as without /proc, is zero and voids nothing.
#[derive(Default)]
pub struct Evidence {
    /// Shares of one core.
    pub generator_cpu: f64,
    pub mock_cpu: f64,
    pub send_lag_p99_ms: f64,
    pub mock_lag_p99_ms: f64,
    pub call_ms: f64,
    pub exhausted: u64,
    /// The rate of calls to the mock, as a share of what the generator got from the mock with no server between.
    pub share_of_ceiling: f64,
}

impl Evidence {
    pub fn void_because(&self) -> Option<String> {
        let percent = |share: f64| (share * 100.0).round();
        Some(if self.exhausted > 0 {
            format!("the generator lacked a port or a descriptor {} times", self.exhausted)
        } else if self.generator_cpu > BUSY_SHARE {
            format!("the generator used {}% of a core", percent(self.generator_cpu))
        } else if self.mock_cpu > BUSY_SHARE {
            format!("the mock used {}% of a core", percent(self.mock_cpu))
        } else if self.send_lag_p99_ms > LAG_MS {
            format!("the generator sent {:.0} ms late at p99", self.send_lag_p99_ms)
        } else if self.mock_lag_p99_ms > LAG_MS.max(self.call_ms * LAG_SHARE_OF_CALL) {
            format!("the mock answered {:.0} ms late at p99", self.mock_lag_p99_ms)
        } else if self.share_of_ceiling > 0.5 {
            format!("calls came at {}% of the most that the mock can take", percent(self.share_of_ceiling))
        } else {
            return None;
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at_the_limits() -> Evidence {
        Evidence {
            generator_cpu: 0.9,
            mock_cpu: 0.9,
            send_lag_p99_ms: 25.0,
            mock_lag_p99_ms: 25.0,
            call_ms: 0.0,
            exhausted: 0,
            share_of_ceiling: 0.5,
        }
    }

    #[test]
    fn each_limit_voids_a_round_once_it_is_passed() {
        assert_eq!(at_the_limits().void_because(), None);
        assert_eq!(Evidence::default().void_because(), None);
        for (evidence, cause) in [
            (Evidence { generator_cpu: 0.95, ..at_the_limits() }, "generator used 95%"),
            (Evidence { mock_cpu: 0.95, ..at_the_limits() }, "mock used 95%"),
            (Evidence { send_lag_p99_ms: 26.0, ..at_the_limits() }, "sent 26 ms late"),
            (Evidence { mock_lag_p99_ms: 26.0, ..at_the_limits() }, "answered 26 ms late"),
            (Evidence { exhausted: 1, ..at_the_limits() }, "port or a descriptor"),
            (Evidence { share_of_ceiling: 0.6, ..at_the_limits() }, "60% of the most"),
        ] {
            assert!(evidence.void_because().is_some_and(|reason| reason.contains(cause)), "{cause}");
        }
    }

    #[test]
    fn the_mock_may_be_later_on_a_long_call() {
        let late = |mock_lag_p99_ms| Evidence { call_ms: 8000.0, mock_lag_p99_ms, ..at_the_limits() }.void_because();
        assert!(late(400.0).is_none() && late(401.0).is_some());
    }
}
