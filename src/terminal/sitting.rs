//! One interview, from its open question to its report.

use std::time::Instant;

use console::Style;

use super::input::{Command, Entry};
use super::refusal::Refusal;
use super::waiting::{self, Standing};
use super::{Client, Input, Screen, grade, talk, views};
use crate::api::bodies::{Hint, NewAnswer, Requirements, Ticks};
use crate::interview::Interview;
use crate::store::members::Member;

pub struct Sitting {
    client: Client,
    input: Input,
    screen: Screen,
    path: String,
    interview: Interview,
    /// What was typed above a command. The next entry starts with it.
    draft: String,
    /// An answer that was refused or could not be graded.
    ungraded: Option<String>,
    last_closed: Option<i32>,
    /// Whether to have the model write each question that it may.
    writes: bool,
    asked_at: Instant,
}

impl Sitting {
    pub fn new(mut client: Client, mut input: Input, interview: Interview, writes: bool) -> Self {
        let (screen, path) = (Screen::new(interview.setup.language), format!("/v1/interviews/{}", interview.id));
        // The interview's language may not be the locale's.
        (client.screen, input.screen) = (screen, screen);
        let last_closed = interview.turns_as_taken().into_iter().rfind(|turn| turn.is_closed()).map(|turn| turn.n);
        let asked_at = Instant::now();
        Self {
            client,
            input,
            screen,
            path,
            interview,
            draft: String::new(),
            ungraded: None,
            last_closed,
            writes,
            asked_at,
        }
    }

    pub fn run(mut self) -> anyhow::Result<()> {
        let member: Member = self.client.call("GET /v1/me")?;
        views::opening(self.screen, &self.interview, &member);
        let mut shown = None;
        loop {
            let outcome = if shown == Some(self.interview.current) {
                let entry = self.read()?;
                if entry.command == Some(Command::Quit) {
                    break;
                }
                self.act(entry)
            } else {
                shown = Some(self.interview.current);
                self.arrive()
            };
            if let Err(error) = outcome {
                self.recover(error)?;
            }
        }
        if self.interview.current.is_some() {
            self.screen.note(self.screen.words().how_to_resume);
        }
        Ok(())
    }

    /// Shows the open question and takes up its answer if it has one, or shows the report.
    fn arrive(&mut self) -> anyhow::Result<()> {
        (self.draft, self.ungraded) = (String::new(), None);
        let Some(turn) = self.interview.current.and_then(|n| self.interview.turn(n)).cloned() else {
            views::report(self.screen, &self.client.call(&format!("GET {}/report", self.path))?);
            return Ok(());
        };
        // The stock question stands if this is refused.
        let written = if self.writes && turn.writable { self.write(turn.n) } else { Ok(()) };
        self.ask(turn.n);
        let Some(answer) = turn.answer else { return written };
        self.screen.write("> ", &answer, Style::new());
        self.ungraded = Some(answer);
        let path = format!("{}/answers/{}", self.path, turn.n);
        self.follow(&path, self.client.call(&format!("GET {path}"))?)
    }

    fn ask(&mut self, n: i32) {
        self.interview.turn(n).into_iter().for_each(|turn| views::question(self.screen, &self.interview, turn));
        self.asked_at = Instant::now();
    }

    fn read(&mut self) -> anyhow::Result<Entry> {
        self.screen.gap();
        let entry = self.input.entry(&self.draft)?;
        let is_done = self.interview.current.is_none() && entry.command.is_none() && entry.text.is_empty();
        Ok(if is_done { Entry { command: Some(Command::Quit), ..entry } } else { entry })
    }

    fn act(&mut self, Entry { text, command }: Entry) -> anyhow::Result<()> {
        self.draft = if command.is_some() { text.clone() } else { String::new() };
        match (command, self.interview.current, self.ungraded.clone()) {
            (None, Some(n), _) if !text.is_empty() => {
                views::time_taken(self.screen, &self.interview, self.asked_at.elapsed());
                self.answer(n, text)?;
            }
            (Some(Command::Ask(text)), Some(n), _) => talk::remark(&self.client, &self.path, n, text)?,
            (Some(Command::Why(number, text)), ..) => self.why(number, text)?,
            (Some(Command::Write), Some(n), _) => self.write(n).map(|()| self.ask(n))?,
            (Some(Command::Retry), Some(n), Some(text)) => self.answer(n, text)?,
            (Some(Command::Hint), Some(n), _) => {
                let Hint { hint } = self.client.call(&format!("GET {}/turns/{n}/hint", self.path))?;
                self.screen.render(self.screen.words().hint_lead, &hint, Style::new().cyan());
            }
            (Some(Command::Requirements), Some(n), _) => {
                let Requirements { requirements } =
                    self.client.call(&format!("GET {}/turns/{n}/requirements", self.path))?;
                requirements.iter().for_each(|line| self.screen.write("  • ", line, Style::new().cyan()));
                if requirements.is_empty() {
                    self.screen.note(self.screen.words().no_requirements);
                }
            }
            (Some(Command::Skip), Some(n), _) => self.change(&format!("POST {}/turns/{n}/skip", self.path))?,
            (Some(Command::End), Some(_), _) => {
                let was_held = self.interview.held;
                self.interview = self.client.call(&format!("POST {}/end", self.path))?;
                if was_held {
                    grade::show_all(self.screen, &self.interview);
                }
            }
            (Some(Command::Retake(number)), ..) => self.retake(number)?,
            (Some(Command::Tick(number, made)), ..) => self.tick(number, made)?,
            (None, Some(_), _) => {}
            _ => views::help(self.screen),
        }
        Ok(())
    }

    fn answer(&mut self, n: i32, text: String) -> anyhow::Result<()> {
        self.ungraded = Some(text.clone());
        let path = format!("{}/answers/{n}", self.path);
        self.follow(&path, self.client.send(&format!("PUT {path}"), &NewAnswer { text, stream: waiting::streams() })?)
    }

    /// `status` is that of the answer at `path`.
    fn follow(&mut self, path: &str, status: Standing) -> anyhow::Result<()> {
        let Some(cause) = waiting::wait(&self.client, path, status, self.screen.words().grading)? else {
            return self.change(&format!("GET {}", self.path));
        };
        self.screen.warn(self.screen.words().grading_failed);
        self.explain(&cause);
        Ok(())
    }

    fn why(&mut self, number: Option<i32>, text: String) -> anyhow::Result<()> {
        let Some(n) = self.closed_turn(number) else {
            self.screen.warn(self.screen.words().nothing_to_ask_about);
            return Ok(());
        };
        talk::remark(&self.client, &self.path, n, if text.is_empty() { self.screen.words().why.into() } else { text })
    }

    fn write(&mut self, n: i32) -> anyhow::Result<()> {
        if talk::write(&self.client, &self.path, n)? {
            self.interview = self.client.call(&format!("GET {}", self.path))?;
        }
        Ok(())
    }

    fn retake(&mut self, number: Option<i32>) -> anyhow::Result<()> {
        match self.closed_turn(number) {
            Some(n) => self.change(&format!("POST {}/turns/{n}/retake", self.path))?,
            None => self.screen.warn(self.screen.words().nothing_to_retake),
        }
        Ok(())
    }

    fn tick(&mut self, number: Option<i32>, made: Vec<usize>) -> anyhow::Result<()> {
        let Some(n) = self.closed_turn(number) else {
            self.screen.warn(self.screen.words().nothing_to_tick);
            return Ok(());
        };
        self.interview = self.client.send(&format!("PUT {}/turns/{n}/points", self.path), &Ticks { made })?;
        self.interview.turn(n).into_iter().for_each(|turn| grade::verdict(self.screen, turn));
        if self.interview.current.is_none() { self.arrive() } else { Ok(()) }
    }

    /// The latest try at the question with this number, or else the turn that closed last.
    fn closed_turn(&self, number: Option<i32>) -> Option<i32> {
        let Some(number) = number else { return self.last_closed };
        self.interview
            .turns_as_taken()
            .into_iter()
            .rfind(|turn| turn.is_closed() && turn.number == number)
            .map(|turn| turn.n)
    }

    /// Takes the interview from a request, and shows the grade if the open question has closed.
    fn change(&mut self, route: &str) -> anyhow::Result<()> {
        let (was_open, was_held) = (self.interview.current, self.interview.held);
        self.interview = self.client.call(route)?;
        let closed =
            was_open.and_then(|n| self.interview.turn(n)).filter(|turn| turn.is_closed() && !turn.is_cancelled());
        if let Some(turn) = closed {
            match (was_held, self.interview.held) {
                (_, true) => self.screen.note(self.screen.words().held),
                (true, false) => grade::show_all(self.screen, &self.interview),
                (false, false) => grade::show(self.screen, &self.interview, turn),
            }
            self.last_closed = Some(turn.n);
        }
        Ok(())
    }

    /// A refusal does not end the sitting, unless the session or the interview is gone.
    fn recover(&mut self, error: anyhow::Error) -> anyhow::Result<()> {
        let Some(refusal) = error.downcast_ref::<Refusal>().filter(|refusal| !matches!(refusal.status, 401 | 404))
        else {
            return Err(error);
        };
        let was_open = self.interview.current;
        // It may have moved on in a browser.
        self.change(&format!("GET {}", self.path))?;
        if self.interview.current != was_open {
            self.ungraded = None;
        }
        self.explain(&refusal.sentence);
        Ok(())
    }

    fn explain(&self, cause: &str) {
        self.screen.warn(cause);
        if self.ungraded.is_some() {
            self.screen.note(self.screen.words().answer_kept);
        }
    }
}
