//! When threads will do and when they will not, in a few sentences that follow from the figures.

use super::ladder::{Ladder, Step, listed};
use crate::builds::{ASYNC, HYBRID};
use crate::results::Metric;
use crate::results::stats::Verdict;

type Judge = fn(&Ladder, Step, &str) -> Option<(Verdict, Metric)>;

const COSTS: [(&str, Judge); 3] = [
    ("time", |ladder, step, rival| ladder.time_verdict(step, rival)),
    ("processor time", |ladder, step, rival| ladder.verdict(step, &[Metric::CpuPerSuccess], rival)),
    ("memory", |ladder, step, rival| ladder.verdict(step, &[Metric::PeakMemory], rival)),
];

/// Two to four sentences, or none without a ladder.
pub fn of(ladders: &[Ladder]) -> Vec<String> {
    match ladders {
        [] => Vec::new(),
        _ if !ladders.iter().any(|ladder| ladder.steps.iter().any(|&step| is_judged(ladder, step, ASYNC))) => vec![
            "There are too few valid rounds to judge threads against async: that takes two or more.".into(),
            on_memory(ladders),
        ],
        _ => ladders.iter().map(on_time).chain([on_memory(ladders), on_winners(ladders)]).collect(),
    }
}

fn is_judged(ladder: &Ladder, step: Step, rival: &str) -> bool {
    ladder.time_verdict(step, rival).is_some_and(|(verdict, _)| verdict != Verdict::TooFewRounds)
}

fn on_time(ladder: &Ladder) -> String {
    let decided = |step: Step, wanted| ladder.time_verdict(step, ASYNC).filter(|(verdict, _)| *verdict == wanted);
    let loss = ladder.steps.iter().find_map(|&step| Some((step, decided(step, Verdict::Loses)?.1)));
    let below = ladder.steps.iter().take_while(|&&step| loss.is_none_or(|(lost, _)| step != lost));
    let free = below.filter(|&&step| is_judged(ladder, step, ASYNC)).last();
    let noun = ladder.noun;
    let cost = |(step, metric): (Step, Metric)| format!("({}: {})", metric.label(), ladder.both(step, metric));
    let mut clauses = vec![match (free, loss) {
        (None, None) => return format!("For {noun}, too few rounds are valid to judge what threads cost in time."),
        (Some(free), None) => format!("Up to {} {noun}, threads cost no measurable time against async", free.count()),
        (Some(free), Some(loss)) => format!(
            "Up to {} {noun}, threads cost no measurable time against async, but at {} they do {}",
            free.count(),
            loss.0.count(),
            cost(loss)
        ),
        (None, Some(loss)) => {
            format!("Threads cost time against async already at {} {noun} {}", loss.0.count(), cost(loss))
        }
    }];
    clauses.extend(
        ladder.loads(|step| decided(step, Verdict::Wins).is_some()).map(|at| format!("they do better at {at}")),
    );
    let unjudged = ladder.loads(|step| !is_judged(ladder, step, ASYNC));
    clauses.extend(unjudged.map(|at| format!("at {at}, too few rounds are valid to judge")));
    clauses.join("; ") + "."
}

fn on_memory(ladders: &[Ladder]) -> String {
    let at_the_top = |ladder: &Ladder| {
        let step = ladder.steps[ladder.steps.len() - 1];
        format!("{} with {} {}", ladder.both(step, Metric::PeakMemory), step.count(), ladder.noun)
    };
    format!("In memory, threads peak at {}.", ladders.iter().map(at_the_top).collect::<Vec<_>>().join(", and "))
}

fn on_winners(ladders: &[Ladder]) -> String {
    let wins = |rival: &str| {
        let steps = || ladders.iter().flat_map(|ladder| ladder.steps.iter().map(move |&step| (ladder, step)));
        if !steps().any(|(ladder, step)| is_judged(ladder, step, rival)) {
            return "has too few valid rounds to judge".into();
        }
        let in_cost = |(cost, judge): (&str, Judge)| {
            let lost = |ladder: &Ladder, step: Step| {
                judge(ladder, step, rival).is_some_and(|(verdict, _)| verdict == Verdict::Loses)
            };
            let places: Vec<_> = ladders.iter().filter_map(|ladder| ladder.loads(|step| lost(ladder, step))).collect();
            let everywhere = steps().all(|(ladder, step)| lost(ladder, step));
            let at = if everywhere { "every load".into() } else { places.join(" and at ") };
            (!places.is_empty()).then(|| format!("in {cost} at {at}"))
        };
        match &COSTS.into_iter().filter_map(in_cost).collect::<Vec<_>>()[..] {
            [] => "beats threads nowhere".into(),
            costs => format!("beats threads {}", listed(costs)),
        }
    };
    let has_hybrid = ladders.iter().any(|ladder| ladder.section.builds.iter().any(|build| build == HYBRID));
    let (of_async, of_hybrid): (String, _) = (wins(ASYNC), has_hybrid.then(|| format!("; hybrid {}", wins(HYBRID))));
    format!("Async {of_async}{}.", of_hybrid.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::super::ladder;
    use super::*;
    use crate::builds::POLLER;
    use crate::results::{Run, Sample, Section};

    /// Each step has its load, and the time and memory of the poller, async and the hybrid in every round.
    fn waiting(rounds: u32, steps: &[(usize, [(f64, f64); 3])]) -> Run {
        let builds = [POLLER, ASYNC, HYBRID].map(String::from);
        let mut section = Section { name: "waiting".into(), builds: builds.to_vec(), ..Section::default() };
        for (round, &(calls, figures)) in (1..=rounds).flat_map(|round| steps.iter().map(move |step| (round, step))) {
            for (build, (time, memory)) in builds.clone().into_iter().zip(figures) {
                let sample = Sample { build, round, at_once: Some(calls), ..Sample::new(calls.to_string(), &[]) };
                let sample = section.samples.push_mut(sample);
                sample.set(Metric::ResultP50, time);
                sample.set(Metric::PeakMemory, memory);
                sample.set(Metric::Errors, 0.0);
            }
        }
        Run { sections: vec![section], ..Run::default() }
    }

    fn rule(run: &Run) -> Vec<String> {
        of(&ladder::all(run))
    }

    const LEVEL: [(f64, f64); 3] = [(500.0, 30.0), (490.0, 30.0), (500.0, 30.0)];
    const THREADS_LOSE: [(f64, f64); 3] = [(900.0, 600.0), (600.0, 300.0), (890.0, 310.0)];
    const THREADS_WIN: [(f64, f64); 3] = [(600.0, 300.0), (900.0, 600.0), (900.0, 600.0)];

    #[test]
    fn where_async_wins_the_rule_says_from_what_load() {
        assert_eq!(
            rule(&waiting(3, &[(10_000, THREADS_LOSE), (100, LEVEL), (1000, LEVEL)])),
            [
                "Up to 1,000 waiting calls, threads cost no measurable time against async, but at 10,000 they do \
                 (time to result, p50: 900 ms against async's 600 ms).",
                "In memory, threads peak at 600 MiB against async's 300 MiB with 10,000 waiting calls.",
                "Async beats threads in time at 10,000 waiting calls and in memory at 10,000 waiting calls; \
                 hybrid beats threads in memory at 10,000 waiting calls.",
            ]
        );
        let from_the_start = rule(&waiting(3, &[(100, THREADS_LOSE), (1000, LEVEL)]));
        assert!(from_the_start[0].starts_with("Threads cost time against async already at 100 waiting calls"));
    }

    #[test]
    fn where_threads_win_the_rule_says_so() {
        let rule = rule(&waiting(3, &[(100, LEVEL), (1000, THREADS_WIN)]));
        assert_eq!(
            rule[0],
            "Up to 1,000 waiting calls, threads cost no measurable time against async; they do better at 1,000 waiting calls."
        );
        assert_eq!(rule[2], "Async beats threads nowhere; hybrid beats threads nowhere.");
    }

    #[test]
    fn a_gap_under_a_millisecond_is_no_cost() {
        let rule = rule(&waiting(3, &[(100, [(2.6, 30.0), (2.0, 30.0), (2.0, 30.0)])]));
        assert_eq!(rule[0], "Up to 100 waiting calls, threads cost no measurable time against async.");
    }

    #[test]
    fn one_round_or_void_rounds_are_not_judged() {
        assert!(rule(&waiting(1, &[(100, THREADS_LOSE)]))[0].starts_with("There are too few valid rounds"));
        let mut run = waiting(3, &[(100, LEVEL), (1000, LEVEL)]);
        let top = run.sections[0].samples.iter_mut().filter(|sample| sample.at_once == Some(1000));
        top.for_each(|sample| sample.void = Some("late".into()));
        let rule = rule(&run);
        assert!(rule[0].starts_with("Up to 100 waiting") && rule[0].contains("at 1,000 waiting calls, too few"));
        assert!(rule[1].contains("(void)"));
    }

    #[test]
    fn quick_successes_do_not_make_up_for_failed_calls() {
        let mut run = waiting(3, &[(100, THREADS_WIN)]);
        let ours = run.sections[0].samples.iter_mut().filter(|sample| sample.build == POLLER);
        ours.for_each(|sample| sample.set(Metric::Errors, 40.0));
        assert!(rule(&run)[0].ends_with("already at 100 waiting calls (errors: 40 against async's 0)."));
    }
}
