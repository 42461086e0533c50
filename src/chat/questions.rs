//! A viewer's `!ask`: who may ask, and when the answer may leave.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::bot::chat_line;
use super::channel::{Channel, State};
use super::event::{Line, Loss};
use super::limit::Limit;
use super::sample::{Hidden, Quote, fingerprint};
use super::source::Platform;
use super::view::Shown;
use crate::text;

const MOST_WAITING: usize = 16;
/// By then the chat has moved on.
const STALE: Duration = Duration::from_secs(180);

/// Twitch allows an account 20 lines in 30 s, and mutes it for an hour after more. The extra is for jitter.
static TWITCH_LINES: Limit = Limit::new(20, Duration::from_secs(33));

#[derive(Default)]
pub struct Questions {
    taken: u64,
    waiting: VecDeque<Question>,
    last_asked: HashMap<u64, Instant>,
    last_reply: Option<Instant>,
}

struct Question {
    number: u64,
    asked: Instant,
    quote: Quote,
    answer: Option<String>,
}

#[derive(Serialize)]
pub struct Reply {
    user: Option<Arc<str>>,
    question: Arc<str>,
    pub text: String,
    sent: bool,
}

impl Questions {
    pub fn hide(&mut self, hidden: Hidden) {
        self.waiting.retain(|question| !hidden.covers(&question.quote));
    }

    pub fn unanswered(&self) -> u64 {
        self.waiting.len() as u64
    }

    fn position(&self, number: u64) -> Option<usize> {
        self.waiting.iter().position(|question| question.number == number)
    }
}

impl Channel {
    pub fn consider_question(self: &Arc<Self>, state: &mut State, line: &Line) {
        let (Some(bot), Some(model)) = (&self.run.bot, &self.run.model) else { return };
        let Some(question) = question_in(&line.text) else { return };
        if bot.account(self.source.platform).is_some_and(|account| account.ignores(&self.source, line)) {
            return;
        }
        let (questions, author) = (&mut state.questions, fingerprint(line.author()));
        let cooling = |asked: &Instant| asked.elapsed() < self.run.settings.cooldown;
        let may_ask = !questions.last_asked.get(&author).is_some_and(cooling) && questions.waiting.len() < MOST_WAITING;
        let Some(place) = may_ask.then(|| bot.calls.take_with(|| model.reserve())).flatten() else {
            return state.lose(Loss::Question, 1);
        };
        questions.last_asked.retain(|_, asked| cooling(asked));
        questions.last_asked.insert(author, Instant::now());
        questions.taken += 1;
        let (number, mut quote) = (questions.taken, Quote::new(line));
        quote.text = text::prefix(question, 500).into();
        questions.waiting.push_back(Question { number, asked: Instant::now(), quote, answer: None });
        let channel = self.clone();
        place.run(move |_| channel.answer(number));
    }

    fn answer(&self, number: u64) {
        let (Some(bot), Some(model)) = (&self.run.bot, &self.run.model) else { return };
        let state = self.state.lock();
        let Some(index) = state.questions.position(number) else { return };
        let quote = state.questions.waiting[index].quote.clone();
        drop(state);
        let reply = model.client.ask(&bot.prompt(self.source.platform, &quote.text));
        let answer = reply.map_err(|failure| failure.to_string()).and_then(|reply| {
            let answer = reply.json["answer"].as_str().filter(|answer| !answer.trim().is_empty());
            Ok(chat_line(self.source.platform, quote.name(), answer.ok_or("the model's reply has no answer")?))
        });
        let mut state = self.state.lock();
        let Some(index) = state.questions.position(number) else { return };
        match answer {
            Ok(answer) => state.questions.waiting[index].answer = Some(answer),
            Err(why) => {
                log::warn!("{}: {why}", self.name);
                state.questions.waiting.remove(index);
                state.lose(Loss::Question, 1);
            }
        }
    }

    /// The oldest question's answer, once it is ready and the rate limits allow it. The caller sends it at once.
    pub fn next_reply(&self) -> Option<Reply> {
        let state = &mut *self.state.lock();
        while state.questions.waiting.pop_front_if(|question| question.asked.elapsed() > STALE).is_some() {
            state.lose(Loss::Question, 1);
        }
        let questions = &mut state.questions;
        questions.waiting.front()?.answer.as_ref()?;
        // Twitch allows a line a second in each channel. CHZZK does not say.
        let rested = |millis| questions.last_reply.is_none_or(|last| last.elapsed().as_millis() >= millis);
        match self.source.platform {
            Platform::Twitch => rested(1200).then(|| TWITCH_LINES.take())??,
            Platform::Chzzk => rested(2000).then_some(())?,
        }
        questions.last_reply = Some(Instant::now());
        let Question { quote, answer, .. } = questions.waiting.pop_front()?;
        Some(Reply { user: quote.user, question: quote.text, text: answer?, sent: false })
    }

    pub fn replied(&self, reply: Reply, sent: bool) {
        self.emit(&mut self.state.lock(), &Reply { sent, ..reply });
    }
}

impl Shown for Reply {
    const EVENT: &str = "reply";

    fn view(&self) -> Vec<String> {
        vec![format!(">> {}{}", if self.sent { "" } else { "(not sent) " }, self.text)]
    }
}

fn question_in(text: &str) -> Option<&str> {
    let (command, question) = text.trim().split_once(char::is_whitespace)?;
    command.eq_ignore_ascii_case("!ask").then_some(question.trim_start())
}
