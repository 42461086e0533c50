//! `viva check`: would `viva serve` work with these flags, and can the model tell wrong from right?

use anyhow::ensure;

use super::questions::Unread;
use super::{print, rehearsal, serve};
use crate::bank::{Bank, Source};
use crate::graders::{Grader, terms};
use crate::weights::GRADER;
use crate::{evaluation, speech, text};

pub fn run(mut args: serve::Args) -> anyhow::Result<()> {
    let mut failures = 0;
    let mut report = |name: &str, outcome: anyhow::Result<String>| {
        failures += usize::from(outcome.is_err());
        let (mark, detail) = outcome.map_or_else(|error| ("FAILED", format!("{error:#}")), |detail| ("ok", detail));
        print(&format!("{mark:7}{name:10}{}\n", text::printable_lines(&detail)));
    };
    report("settings", rehearsal::settings(&mut args));
    match args.stores.attach(true) {
        Ok(open) => {
            report("Postgres", rehearsal::postgres(&args, &open.database));
            report("Redis", rehearsal::redis(&open.stores.redis_url));
        }
        Err(error) => report("stores", Err(error)),
    }
    report("questions", questions(&args));
    report("grading", grading(&args));
    report("speech", speech::listener(&args.speech, &args.weights).and_then(|listener| listener.check()));
    if args.llm.llm_url.is_some() {
        print(&format!(
            "If this model runs on your own hardware, set --llm-workers (now {}) to the calls that it serves at once, \
             often 1 to 4.\nAnswers then wait in viva's queue, where members see their place and --llm-timeout is not yet running.\n",
            args.llm.llm_workers
        ));
    }
    ensure!(failures == 0, "{failures} of the checks failed");
    Ok(())
}

fn questions(args: &serve::Args) -> anyhow::Result<String> {
    let unread = args.questions.unread(&args.stores)?;
    let notes: String = unread.iter().map(|file| format!("\n{:17}{file}", "")).collect();
    let bank = args.questions.bank(&args.stores)?;
    ensure!(!unread.iter().any(Unread::is_sheet), "{}", notes.trim_start());
    Ok(describe(&bank) + &notes)
}

fn describe(bank: &Bank) -> String {
    let counts: Vec<_> = bank
        .topics()
        .map(|(id, topic)| format!("{id} {}", topic.questions().filter(Source::is_opening).count()))
        .collect();
    let notes = terms::unmade_points(bank).into_iter().map(|(id, language, question, point)| {
        format!("\n{:17}{id} ({language}), question {question}: strong_answer has no term of point {point}", "")
    });
    counts.join(", ") + &notes.collect::<String>()
}

fn grading(args: &serve::Args) -> anyhow::Result<String> {
    match Grader::choose(&args.llm, &args.weights)? {
        Grader::Terms => Ok(format!(
            "word matching, which cannot tell right from wrong and gives C at best. \
             `viva models fetch` gets a grader that can ({} MB)",
            GRADER.megabytes()
        )),
        grader => evaluation::screen(&grader, args.llm.llm_workers),
    }
}
