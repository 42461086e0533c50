//! Writing to the terminal. All text passes through here, and loses its control characters.

use std::time::Instant;

use console::{Style, Term};

use super::layout;
use crate::choices::Language;
use crate::{markup, words};

/// Longer lines are hard to read.
const WIDEST: u16 = 100;

#[derive(Clone, Copy)]
pub struct Screen {
    pub language: Language,
}

impl Screen {
    pub fn new(language: Language) -> Self {
        Self { language }
    }

    pub fn words(self) -> &'static words::Terminal {
        &words::of(self.language).terminal
    }

    pub fn gap(self) {
        print("");
    }

    pub fn heading(self, text: &str, style: Style) {
        self.gap();
        self.write("", text, style.bold());
    }

    pub fn note(self, text: &str) {
        self.write("", text, Style::new().dim());
    }

    pub fn warn(self, text: &str) {
        self.write("", text, Style::new().yellow());
    }

    /// `lead` starts the first line, and the others are indented as far.
    pub fn write(self, lead: &str, text: &str, style: Style) {
        for line in layout::hanging(lead, width(), |width| layout::plain(text, width)) {
            print(&style.apply_to(line).to_string());
        }
    }

    /// Like [`write`](Self::write), for a question or a grade, which may have Markdown.
    pub fn render(self, lead: &str, text: &str, style: Style) {
        for line in layout::hanging(lead, width(), |width| layout::blocks(&markup::parse(text), width, &style)) {
            print(&line);
        }
    }

    pub fn activity(self) -> Activity {
        Activity { screen: self, started: Instant::now(), label: String::new(), text: String::new(), lines_above: 0 }
    }
}

/// The reader, such as `head`, may have gone.
fn print(line: &str) {
    let _ = Term::stdout().write_line(line);
}

fn width() -> usize {
    Term::stdout().size().1.min(WIDEST).into()
}

/// What is being waited for. On a terminal it is a line with a clock, under any text so far. Both go when this ends.
pub struct Activity {
    screen: Screen,
    started: Instant,
    label: String,
    pub text: String,
    lines_above: usize,
}

impl Activity {
    pub fn show(&mut self, label: &str) {
        if !Term::stdout().is_term() && label != self.label {
            self.screen.note(&format!("{label}…"));
        }
        self.label = label.into();
        self.draw();
    }

    pub fn draw(&mut self) {
        let terminal = Term::buffered_stdout();
        if !terminal.is_term() || self.label.is_empty() {
            return;
        }
        // A line that wraps, or that has scrolled away, could not be cleared.
        let (rows, columns) = (usize::from(terminal.size().0), width().saturating_sub(1));
        let text = if self.text.is_empty() { Vec::new() } else { layout::plain(&self.text, columns) };
        let last = &text[text.len().saturating_sub(rows.saturating_sub(2))..];
        let clock =
            format!("{}… {}{}", self.label, self.started.elapsed().as_secs(), self.screen.words().seconds_suffix);
        self.clear(&terminal);
        for line in last {
            let _ = terminal.write_line(&console::truncate_str(line, columns, ""));
        }
        self.lines_above = last.len();
        let _ = terminal.write_str(&layout::plain(&clock, columns)[0]).and(terminal.flush());
    }

    /// Nothing is drawn after this.
    pub fn end(&mut self) {
        if !std::mem::take(&mut self.label).is_empty() && Term::stdout().is_term() {
            self.clear(&Term::stdout());
        }
    }

    fn clear(&self, terminal: &Term) {
        let _ = terminal.clear_line().and(terminal.clear_last_lines(self.lines_above));
    }
}

impl Drop for Activity {
    fn drop(&mut self) {
        self.end();
    }
}
