//! A viewer's `!ask`: who may ask, and when the answer may leave.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use crate::chat::event::{Deletion, Line, Reply};
use crate::chat::quote::{Quote, fingerprint};
use crate::chat::rate_limit::RateLimit;
use crate::chat::source::Platform;
use crate::text;

const MOST_WAITING: usize = 16;
/// By then the chat has moved on.
const STALE: Duration = Duration::from_secs(180);

/// Twitch allows an account 20 lines in 30 s, and mutes it for an hour after more. The extra is for jitter.
static TWITCH_LINES: RateLimit = RateLimit::new(20, Duration::from_secs(33));

/// One channel's questions, in the order of asking.
pub struct Asks {
    cooldown: Duration,
    taken: u64,
    waiting: VecDeque<Ask>,
    last_asked: HashMap<u64, Instant>,
    last_reply: Option<Instant>,
}

struct Ask {
    number: u64,
    asked: Instant,
    quote: Quote,
    answer: Option<String>,
}

impl Asks {
    pub fn new(cooldown: Duration) -> Self {
        Self { cooldown, taken: 0, waiting: VecDeque::new(), last_asked: HashMap::new(), last_reply: None }
    }

    pub fn may_ask(&self, line: &Line) -> bool {
        let rested = self.last_asked.get(&fingerprint(line.author())).is_none_or(|it| it.elapsed() >= self.cooldown);
        rested && self.waiting.len() < MOST_WAITING
    }

    /// Gives the question's number.
    pub fn push(&mut self, line: &Line, question: &str) -> u64 {
        self.last_asked.retain(|_, asked| asked.elapsed() < self.cooldown);
        self.last_asked.insert(fingerprint(line.author()), Instant::now());
        self.taken += 1;
        let mut quote = Quote::new(line);
        quote.text = text::prefix(question, 500).into();
        self.waiting.push_back(Ask { number: self.taken, asked: Instant::now(), quote, answer: None });
        self.taken
    }

    pub fn hide(&mut self, deletion: &Deletion) {
        self.waiting.retain(|ask| !ask.quote.origin.is_named_by(deletion));
    }

    pub fn unanswered(&self) -> u64 {
        self.waiting.len() as u64
    }

    /// None once it is hidden or stale.
    pub fn question(&self, number: u64) -> Option<Quote> {
        Some(self.waiting[self.position(number)?].quote.clone())
    }

    /// Fails as the call did, unless the question is gone already.
    pub fn settle(&mut self, number: u64, answer: Result<String, String>) -> Result<(), String> {
        let Some(index) = self.position(number) else { return Ok(()) };
        let answer = answer.inspect_err(|_| drop(self.waiting.remove(index)))?;
        self.waiting[index].answer = Some(answer);
        Ok(())
    }

    /// Gives how many there were.
    pub fn drop_stale(&mut self) -> u64 {
        std::iter::from_fn(|| self.waiting.pop_front_if(|ask| ask.asked.elapsed() > STALE)).count() as u64
    }

    /// The oldest question's reply, once it is ready and the rate limits allow it.
    pub fn next_reply(&mut self, platform: Platform) -> Option<Reply> {
        self.waiting.front()?.answer.as_ref()?;
        // Twitch allows a line a second in each channel. CHZZK does not say.
        let rested = |millis| self.last_reply.is_none_or(|last| last.elapsed().as_millis() >= millis);
        match platform {
            Platform::Twitch => rested(1200).then(|| TWITCH_LINES.take())??,
            Platform::Chzzk => rested(2000).then_some(())?,
        }
        self.last_reply = Some(Instant::now());
        let Ask { quote, answer, .. } = self.waiting.pop_front()?;
        Some(Reply { user: quote.user, question: quote.text, text: answer?, sent: false })
    }

    fn position(&self, number: u64) -> Option<usize> {
        self.waiting.iter().position(|ask| ask.number == number)
    }
}

pub fn question_in(text: &str) -> Option<&str> {
    let (command, question) = text.trim().split_once(char::is_whitespace)?;
    command.eq_ignore_ascii_case("!ask").then_some(question.trim_start())
}
