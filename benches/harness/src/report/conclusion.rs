//! What the figures say, in sentences.

use super::tables::shown;
use crate::builds::POLLER_AGAIN;
use crate::distinct::distinct;
use crate::results::metric::number;
use crate::results::stats::{Spread, Verdict};
use crate::results::{Metric, Section};

/// One line for each headline figure.
pub fn of(section: &Section) -> Vec<String> {
    section.headlines().into_iter().map(|(case, metric)| on_figure(section, case, metric)).collect()
}

fn on_figure(section: &Section, case: &str, metric: Metric) -> String {
    let base = section.base(case);
    let value = |build| shown(metric, section.summary(case, metric, build));
    let others = section.builds_in(case).into_iter().filter(|&build| build != base && build != POLLER_AGAIN);
    let judged: Vec<_> = others.map(|build| (verdict(section, case, metric, build, base), build)).collect();
    let groups = [
        (Verdict::Wins, "Better"),
        (Verdict::Level, "No clear difference"),
        (Verdict::Loses, "Worse"),
        (Verdict::TooFewRounds, "Too few valid rounds to judge"),
    ];
    let mut line = format!("{case}, {}: {} on {base}.", metric.label(), value(base));
    for (verdict, heading) in groups {
        let members = judged.iter().filter(|(judgement, _)| *judgement == Some(verdict));
        let list: Vec<_> = members.map(|&(_, build)| format!("{build} {}", value(build))).collect();
        if !list.is_empty() {
            line += &format!(" {heading}: {}.", list.join(", "));
        }
    }
    line
}

/// `None` if either build lacks the figure.
pub fn verdict(section: &Section, case: &str, metric: Metric, build: &str, base: &str) -> Option<Verdict> {
    let (ours, theirs) = (section.summary(case, metric, build)?, section.summary(case, metric, base)?);
    let judge = |ratio: Spread| ratio.verdict(metric.better(), section.noise(case, metric));
    // Nothing can be divided by a base of zero, so then the base is judged against the build.
    let reversed = || match section.ratio(case, metric, base, build).map(judge) {
        Some(Verdict::Wins) => Verdict::Loses,
        Some(Verdict::Loses) => Verdict::Wins,
        Some(verdict) => verdict,
        None if !ours.void && !theirs.void && ours.spread.high == 0.0 && theirs.spread.high == 0.0 => Verdict::Level,
        None => Verdict::TooFewRounds,
    };
    Some(section.ratio(case, metric, build, base).map_or_else(reversed, judge))
}

/// What a reader must know before trusting a time: the work that it leaves out.
pub fn caveats(section: &Section) -> Vec<String> {
    let mut lines = section.caveats.clone();
    for case in distinct(section.headlines().into_iter().map(|(case, _)| case)) {
        let missed = |build: &str| {
            let counts = [Metric::Refused, Metric::TimedOut, Metric::Errors, Metric::LightMisses]
                .into_iter()
                .filter_map(|metric| {
                    let median = section.summary(case, metric, build)?.spread.median;
                    (median > 0.0).then(|| format!("{} {}", number(median), metric.label()))
                });
            Some(counts.collect::<Vec<_>>().join(", "))
                .filter(|counts| !counts.is_empty())
                .map(|counts| format!("{build} {counts}"))
        };
        let builds: Vec<_> = section.builds_in(case).into_iter().filter_map(missed).collect();
        if !builds.is_empty() {
            lines.push(format!("Not successes in {case}: {}.", builds.join("; ")));
        }
    }
    let plain = section.samples.iter().filter(|sample| sample.get(Metric::CallsWithoutTls).is_some());
    let plain = distinct(plain.map(|sample| sample.build.as_str()));
    if !plain.is_empty() {
        lines.push(format!("Called the model without TLS, which costs less: {}.", plain.join(", ")));
    }
    let void = section.samples.iter().filter(|sample| sample.void.is_some()).count();
    if void > 0 {
        lines.push(format!("{void} of {} samples are void: the harness was the limit.", section.samples.len()));
    }
    lines.extend(section.unsupported.iter().map(|text| format!("Unsupported: {text}")));
    lines.extend(section.failures.iter().map(|text| format!("Failed: {text}")));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::tests::section;

    #[test]
    fn the_conclusion_follows_the_figures_whoever_wins() {
        let rates =
            section(Metric::Rate, &[("poller", &[10.0, 10.0]), ("async", &[20.0, 20.0]), ("slow", &[5.0, 5.0])]);
        assert_eq!(of(&rates), ["case, completed a second: 10 on poller. Better: async 20. Worse: slow 5."]);
    }

    #[test]
    fn a_base_of_zero_is_still_judged() {
        let lost = section(Metric::LostIds, &[("pool", &[0.0, 0.0]), ("threads", &[0.0, 0.0]), ("tokio", &[9.0, 9.0])]);
        assert!(of(&lost)[0].ends_with("No clear difference: threads 0. Worse: tokio 9."));
    }
}
