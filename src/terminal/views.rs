//! How questions and reports read in the terminal.

use std::time::Duration;

use console::Style;

use super::{Screen, talk};
use crate::choices::Rank;
use crate::error::Error;
use crate::interview::{Interview, Report, Turn};
use crate::store::members::Member;

pub fn opening(screen: Screen, interview: &Interview, member: &Member) {
    let tokens = member.tokens;
    screen.heading(interview.setup.name(), Style::new());
    screen.note(&(screen.words().how_to_answer)(tokens));
    screen.note("/hint  /ask  /why  /skip  /retake  /tick  /end  /quit  /help");
    if tokens < 1 {
        screen.warn(&if member.owner { Error::OwnerHasNoTokens } else { Error::NoTokens }.say(screen.language));
    }
}

pub fn help(screen: Screen) {
    let words = screen.words();
    screen.note(words.help);
    let commands = [
        ("/hint", words.hint_help),
        ("/requirements", words.requirements_help),
        ("/ask TEXT", words.ask_help),
        ("/why [Q:] TEXT", words.why_help),
        ("/write", words.write_help),
        ("/skip", words.skip_help),
        ("/retake [N]", words.retake_help),
        ("/tick Q: 1 3", words.tick_help),
        ("/retry", words.retry_help),
        ("/end", words.end_help),
        ("/quit", words.quit_help),
    ];
    for (command, effect) in commands {
        screen.write(&format!("  {command:16}"), effect, Style::new());
    }
}

pub fn question(screen: Screen, interview: &Interview, turn: &Turn) {
    screen.heading(&format!("── {} ──", title(screen, interview, turn)), Style::new().cyan());
    screen.render("", &turn.question, Style::new().bold());
    for remark in interview.remarks.iter().filter(|remark| remark.turn == turn.n && remark.reply.is_some()) {
        screen.write("/ask ", remark.text.as_deref().unwrap_or_default(), Style::new());
        talk::reply(screen, remark);
    }
    if turn.writable {
        screen.note(&format!("/write: {}", screen.words().write_help));
    }
    if let Some(seconds) = interview.setup.answer_seconds.filter(|_| !turn.is_closed()) {
        screen.note(&(screen.words().time_allowed)(&clock(seconds as u64)));
    }
}

pub fn time_taken(screen: Screen, interview: &Interview, taken: Duration) {
    let Some(allowed) = interview.setup.answer_seconds else { return };
    let sentence = (screen.words().time_taken)(&clock(taken.as_secs()), &clock(allowed as u64));
    if taken.as_secs() > allowed as u64 { screen.warn(&sentence) } else { screen.note(&sentence) }
}

fn clock(seconds: u64) -> String {
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

pub fn report(screen: Screen, Report { interview, graded, skipped, to_study, to_retake, parts, .. }: &Report) {
    let rank = interview.average.map(Rank::nearest);
    let overall = rank.map_or(String::new(), |rank| format!(": {rank}"));
    screen.heading(&format!("── {}{overall} ──", screen.words().report), colour(rank));
    let words = screen.words();
    screen.note(&if rank.is_some() {
        (words.counts)(*graded, *skipped, interview.score)
    } else {
        (words.bare_counts)(*graded, *skipped)
    });
    for part in parts {
        screen.write(&format!("  {} ", part.rank.map_or("-", Rank::as_str)), &part.name, colour(part.rank));
    }
    if let Some(summary) = &interview.summary {
        screen.render("", summary, Style::new());
    }
    list(screen, screen.words().to_study, Style::new().yellow(), "  → ", to_study);
    if !to_retake.is_empty() {
        screen.heading(screen.words().to_retake, Style::new());
    }
    for turn in to_retake.iter().filter_map(|&n| interview.turn(n)) {
        let lead = format!("  /retake {:<2} {} ", turn.number, turn.letter().map_or("-", Rank::as_str));
        screen.render(&lead, &turn.question, Style::new());
    }
    screen.gap();
    screen.note(screen.words().how_to_leave);
}

pub fn title(screen: Screen, interview: &Interview, turn: &Turn) -> String {
    match turn.retake_of {
        Some(_) => (screen.words().question_retaken)(turn.number),
        None if turn.follow_up_of.is_some() => (screen.words().follow_up)(turn.number, interview.setup.questions),
        None => (screen.words().question_of)(turn.number, interview.setup.questions),
    }
}

pub fn list<'a>(screen: Screen, title: &str, style: Style, mark: &str, items: impl IntoIterator<Item = &'a String>) {
    for (index, item) in items.into_iter().enumerate() {
        if index == 0 {
            screen.heading(title, style.clone());
        }
        screen.render(mark, item, Style::new());
    }
}

pub fn colour(rank: Option<Rank>) -> Style {
    match rank {
        Some(Rank::A | Rank::B) => Style::new().green(),
        Some(Rank::C) => Style::new().yellow(),
        Some(Rank::D | Rank::F) => Style::new().red(),
        None => Style::new(),
    }
}
