//! Reading answers and commands, from a line editor or a pipe.

use std::io::{self, IsTerminal};

use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Config, Editor};

use super::Screen;
use crate::markup::is_fence;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Hint,
    Requirements,
    Skip,
    End,
    /// Of the question with this number, or else of the last one.
    Retake(Option<i32>),
    /// The points made in the question with this number, or else in the last one.
    Tick(Option<i32>, Vec<usize>),
    /// A clarifying question on the open question.
    Ask(String),
    /// A remark on the question with this number, or else on the last one.
    Why(Option<i32>, String),
    Write,
    Retry,
    Quit,
    Help,
}

/// What was typed: some text, a command, or a command under some text.
#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    pub text: String,
    pub command: Option<Command>,
}

pub struct Input {
    editor: Option<Editor<Paragraph, MemHistory>>,
    pub screen: Screen,
}

impl Input {
    pub fn new(screen: Screen) -> anyhow::Result<Self> {
        let config = Config::builder().auto_add_history(true).build();
        let edits = io::stdin().is_terminal() && !console::is_dumb();
        Ok(Self { editor: edits.then(|| Editor::with_history(config, MemHistory::new())).transpose()?, screen })
    }

    /// `None` at the end of the input, and on Ctrl-C.
    pub fn line(&mut self, prompt: &str) -> anyhow::Result<Option<String>> {
        let line = match &mut self.editor {
            Some(editor) => edit(editor, None, prompt, "")?,
            None => plain_line(self.screen)?,
        };
        Ok(line.map(|line| line.trim().to_owned()))
    }

    /// Reads on from `draft`, up to an empty line or a command.
    pub fn entry(&mut self, draft: &str) -> anyhow::Result<Entry> {
        let mut text = if draft.is_empty() { String::new() } else { format!("{draft}\n") };
        let quit = Entry { text: String::new(), command: Some(Command::Quit) };
        if let Some(editor) = &mut self.editor {
            return Ok(edit(editor, Some(Paragraph), "> ", &text)?.map_or(quit, |text| Entry::parse(&text)));
        }
        while let Some(line) = plain_line(self.screen)? {
            text += &line;
            if is_complete(&text) {
                return Ok(Entry::parse(&text));
            }
            text.push('\n');
        }
        // The end of a file ends its last answer.
        Ok(if text.trim().is_empty() { quit } else { Entry::parse(&text) })
    }
}

fn edit(
    editor: &mut Editor<Paragraph, MemHistory>,
    helper: Option<Paragraph>,
    prompt: &str,
    initial: &str,
) -> anyhow::Result<Option<String>> {
    editor.set_helper(helper);
    match editor.readline_with_initial(prompt, (initial, "")) {
        Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}

fn plain_line(screen: Screen) -> anyhow::Result<Option<String>> {
    let line = io::stdin().lines().next().transpose().map_err(|error| match error.kind() {
        io::ErrorKind::InvalidData => anyhow::anyhow!(screen.words().input_not_utf8),
        _ => error.into(),
    })?;
    Ok(line.map(|line| line.trim_start_matches('\u{feff}').to_owned()))
}

impl Entry {
    fn parse(typed: &str) -> Self {
        let typed = typed.trim_end();
        let (above, last) = typed.rsplit_once('\n').unwrap_or(("", typed));
        let command = Command::parse(last, above.trim().is_empty());
        Self { text: if command.is_some() { above } else { typed }.trim_end().trim_start_matches('\n').into(), command }
    }
}

impl Command {
    /// A mistyped command that stands `alone` brings help, rather than being graded for a token.
    fn parse(line: &str, alone: bool) -> Option<Self> {
        let typed = line.trim().strip_prefix('/')?;
        let (line, rest) =
            (typed.to_lowercase(), typed.trim_start().split_once(char::is_whitespace).unwrap_or_default().1.trim());
        match *line.split_whitespace().collect::<Vec<_>>() {
            ["hint"] => Some(Self::Hint),
            ["skip"] => Some(Self::Skip),
            ["requirements"] => Some(Self::Requirements),
            ["end"] => Some(Self::End),
            ["retake"] => Some(Self::Retake(None)),
            ["retake", number] => Some(number.parse().map_or(Self::Help, |number| Self::Retake(Some(number)))),
            ["tick", ..] => Some(Self::tick(&line.trim_start()["tick".len()..]).unwrap_or(Self::Help)),
            ["ask", _, ..] => Some(Self::Ask(rest.into())),
            ["why", ..] => {
                let numbered =
                    rest.split_once(':').and_then(|(number, text)| Some((number.trim().parse().ok()?, text.trim())));
                Some(Self::Why(numbered.map(|(number, _)| number), numbered.map_or(rest, |(_, text)| text).into()))
            }
            ["write"] => Some(Self::Write),
            ["retry"] => Some(Self::Retry),
            ["quit" | "exit"] => Some(Self::Quit),
            ["help"] => Some(Self::Help),
            [] | [_] if alone && !line.contains(['/', '*']) => Some(Self::Help),
            _ => None,
        }
    }

    /// `2: 1 3` or `1, 3`. With a question and no points, none was made.
    fn tick(typed: &str) -> Option<Self> {
        let (question, points) = match typed.split_once(':') {
            Some((question, points)) => (Some(question.trim().parse().ok()?), points),
            None => (None, Some(typed).filter(|points| !points.trim().is_empty())?),
        };
        let points = points.split([' ', ',']).filter(|point| !point.is_empty()).map(|point| point.parse().ok());
        Some(Self::Tick(question, points.collect::<Option<_>>()?))
    }
}

/// Whether Enter, after `typed`, ends the entry. Inside a block of code it never does.
fn is_complete(typed: &str) -> bool {
    let in_code = typed.lines().filter(|line| is_fence(line)).count() % 2 == 1;
    let on_empty_line = typed.rsplit('\n').next().is_some_and(|last| last.trim().is_empty());
    !in_code && (on_empty_line || Entry::parse(typed).command.is_some())
}

/// Makes the editor take several lines.
struct Paragraph;

impl Validator for Paragraph {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if is_complete(context.input()) { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}

impl rustyline::Helper for Paragraph {}
impl rustyline::highlight::Highlighter for Paragraph {}

impl rustyline::completion::Completer for Paragraph {
    type Candidate = String;
}

impl rustyline::hint::Hinter for Paragraph {
    type Hint = String;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_line_or_a_command_ends_an_entry_except_in_code() {
        for done in ["", "one\n", "one\ntwo\n ", "/hint", "one\n /SKIP ", "```\na\n\n```\n", "```x``` is code\n"] {
            assert!(is_complete(done), "{done:?}");
        }
        for open in ["one", "one\n\ntwo", "```sql\nselect\n", "```\n/end", "/users lists them", "one\n/users"] {
            assert!(!is_complete(open), "{open:?}");
        }
    }

    #[test]
    fn commands_are_told_from_answers() {
        let check = |typed, text: &str, command| assert_eq!(Entry::parse(typed), Entry { text: text.into(), command });
        check("  indented\nmore\n", "  indented\nmore", None);
        check("so far\n/Hint", "so far", Some(Command::Hint));
        check("/retake  2", "", Some(Command::Retake(Some(2))));
        check("/retake two", "", Some(Command::Help));
        check("/tick 2: 1, 3", "", Some(Command::Tick(Some(2), vec![1, 3])));
        check("/Tick 2 3", "", Some(Command::Tick(None, vec![2, 3])));
        check("/tick 2:", "", Some(Command::Tick(Some(2), vec![])));
        check("/tick", "", Some(Command::Help));
        check("/tick all", "", Some(Command::Help));
        check("so far\n/Ask  How many Users?", "so far", Some(Command::Ask("How many Users?".into())));
        check("/why 2: Not B?", "", Some(Command::Why(Some(2), "Not B?".into())));
        check("/why note: I said so", "", Some(Command::Why(None, "note: I said so".into())));
        check("/ask", "", Some(Command::Help));
        check("/hnit", "", Some(Command::Help));
        check("/v1/users\n", "/v1/users", None);
    }
}
