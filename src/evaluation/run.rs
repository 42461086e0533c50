//! Grading many answers.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::Sample;
use crate::graders::Grader;
use crate::graders::model::NoVerdict;
use crate::interview::Verdict;
use crate::llm::Failure;

pub struct Outcome {
    /// The cause is for whoever wrote the answers, so it has the provider's own words.
    pub verdict: Result<Verdict, String>,
    pub took: Duration,
}

/// Gives `each` every outcome, in order. A hosted model gets up to `calls` at once.
pub fn grade_all(grader: &Grader, samples: &[Sample], calls: usize, mut each: impl FnMut(&Sample, Outcome)) {
    let threads = if grader.model().is_some() { calls.min(samples.len()) } else { 1 };
    let (next, (sender, outcomes)) = (&AtomicUsize::new(0), crossbeam_channel::unbounded());
    std::thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, threads) {
            scope.spawn(move || {
                let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                let taken = indices.map_while(|index| Some((index, samples.get(index)?)));
                taken.for_each(|(index, sample)| drop(sender.send((index, grade(grader, sample)))));
            });
        }
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, outcome) in outcomes {
            early.insert(index, outcome);
            while let Some(outcome) = early.remove(&due) {
                each(&samples[due], outcome);
                due += 1;
            }
        }
    });
}

fn grade(grader: &Grader, Sample { case, bank, .. }: &Sample) -> Outcome {
    let started = Instant::now();
    let verdict = match grader.model() {
        None => grader.grade(case, bank).map_err(|failure| failure.to_string()),
        Some(model) => model.grade(case, bank, None).map_err(|why| match &why {
            NoVerdict::Failed(Failure { provider_message: Some(message), .. }) => {
                format!("{why}. The provider said: {message}")
            }
            _ => why.to_string(),
        }),
    };
    Outcome { verdict, took: started.elapsed() }
}
