//! How a grade reads in the terminal.

use console::Style;

use super::Screen;
use super::views::{self, colour, list};
use crate::interview::{GradedBy, Interview, Mistake, Turn};

/// What a turn missed is the answer to its follow-up, so that waits, and comes after the follow-up's own grade.
pub fn show(screen: Screen, interview: &Interview, turn: &Turn) {
    let parent = turn.follow_up_of.and_then(|n| interview.turn(n));
    verdict(screen, turn);
    if interview.awaits_follow_up(turn) {
        findings(screen, turn, false);
        screen.gap();
        return screen.note(screen.words().after_follow_up);
    }
    findings(screen, turn, true);
    if let Some(parent) = parent {
        screen.heading(&(screen.words().back_to)(parent.number), Style::new().cyan());
        findings(screen, parent, true);
    }
    list(screen, screen.words().strong_answer, Style::new(), "  ", &parent.unwrap_or(turn).notes.strong_answer);
}

/// The grades that an exam has held back.
pub fn show_all(screen: Screen, interview: &Interview) {
    for turn in interview.turns_as_taken() {
        views::question(screen, interview, turn);
        verdict(screen, turn);
        findings(screen, turn, true);
        list(screen, screen.words().strong_answer, Style::new(), "  ", &turn.notes.strong_answer);
    }
}

pub fn verdict(screen: Screen, turn: &Turn) {
    let words = screen.words();
    let title = match turn.letter() {
        Some(rank) => format!("{} {rank} ({:+})", words.grade, rank.points()),
        None if turn.skipped => words.skipped.into(),
        None => words.unjudged.into(),
    };
    screen.heading(&title, colour(turn.letter()));
    if let Some(feedback) = &turn.feedback {
        screen.render("", feedback, Style::new());
    }
}

fn findings(screen: Screen, turn: &Turn, is_whole: bool) {
    let (words, notes) = (screen.words(), &turn.notes);
    flagged(screen, words.mistakes, Style::new().red(), &notes.mistakes, is_whole);
    flagged(screen, words.doubts, Style::new().yellow(), &notes.doubts, is_whole);
    if notes.points.is_empty() {
        list(screen, words.strengths, Style::new().green(), "  ✓ ", notes.strengths.iter().flatten());
        return list(screen, words.gaps, Style::new().yellow(), "  → ", notes.missing());
    }
    // A term that was mentioned is not known to be right.
    let has_mentions = turn.graded_by == Some(GradedBy::Terms) && notes.points.iter().any(|point| point.made);
    let (title, made) = if has_mentions { (words.mentioned, '~') } else { (words.key_points, '✓') };
    for (index, (number, point)) in (1..).zip(&notes.points).filter(|(_, point)| is_whole || point.made).enumerate() {
        if index == 0 {
            screen.heading(title, Style::new());
        }
        screen.render(&format!("  {number} {} ", if point.made { made } else { '→' }), &point.text, Style::new());
        point.quote.iter().for_each(|quote| screen.write("      ", &format!("“{quote}”"), Style::new().dim()));
    }
    if is_whole {
        screen.note(&(words.how_to_tick)(turn.number));
    }
}

fn flagged(screen: Screen, title: &str, style: Style, mistakes: &[Mistake], with_corrections: bool) {
    for (index, Mistake { quote, correction }) in mistakes.iter().enumerate() {
        if index == 0 {
            screen.heading(title, style.clone());
        }
        quote.iter().for_each(|quote| screen.write("  ", &format!("“{quote}”"), Style::new().dim()));
        if with_corrections {
            screen.render("  → ", correction, Style::new());
        }
    }
}
