//! One blocking call, from its first attempt to its deadline.

use std::cell::Cell;
use std::fmt;
use std::io::Read;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant, SystemTime};

use super::transport::{self, Condition, Transport};
use super::wire::{Call, LiveReply, Retry, Setback, Wire};
use super::{Audience, Cause, Failure, Reply, next_showing};
use crate::prompt::Prompt;

/// A read that brings this much may have left more behind.
const BACKLOG_BYTES: usize = 2 << 10;

/// Shared by all threads. `Display` names the provider, model and URL, without secrets.
pub struct Client {
    wire: Wire,
    transport: Transport,
    timeout: Duration,
}

impl Client {
    pub fn new(wire: Wire, timeout: Duration) -> Self {
        Self { transport: Transport::new(&wire, timeout), wire, timeout }
    }

    /// Blocks for the JSON object that the prompt asks for.
    pub fn ask(&self, prompt: &Prompt) -> Result<Reply, Failure> {
        let mut call = self.wire.call(prompt);
        Ok(Reply { json: self.run(&mut call)?, usage: call.usage() })
    }

    /// Blocks for a call of this client's [`wire`](Self::wire), until `--llm-timeout` from now at the latest.
    pub fn run<T>(&self, call: &mut Call<T>) -> Result<T, Failure> {
        self.attempt(call, |call, timeout| {
            let (head, body) = self.transport.open(call.request(SystemTime::now()), timeout)?;
            decode(call, &head, body)
        })
    }

    /// Like [`run`](Self::run), and shows the reply's `field` as it is written.
    pub fn stream<T>(&self, call: &mut Call<T>, field: &str, audience: &dyn Audience) -> Result<T, Failure> {
        let (departure, has_ended) = (audience.departure(), Rc::new(Cell::new(false)));
        // Some servers leave the connection open after their last event.
        let _condition = Condition::set({
            let (departure, has_ended) = (departure.clone(), has_ended.clone());
            move || departure.load(Relaxed) || has_ended.get()
        });
        let read = |call: &mut Call<T>, timeout| {
            has_ended.set(false);
            let (head, mut body) = self.transport.open(call.request(SystemTime::now()), timeout)?;
            if head.status != 200 {
                return decode(call, &head, body);
            }
            let (mut reply, mut bytes) = (LiveReply::new(&head.headers), vec![0; 2 * BACKLOG_BYTES]);
            let interruption = loop {
                let count = match body.read(&mut bytes) {
                    Ok(count @ 1..) => count,
                    outcome => break outcome.err().map(transport::setback),
                };
                reply.push(&bytes[..count]);
                if reply.has_failed() || departure.load(Relaxed) {
                    break None;
                }
                has_ended.set(reply.has_ended());
                let resume_at = next_showing();
                if let Some(text) = reply.so_far(field).filter(|text| !text.is_empty()) {
                    audience.show(&text);
                    if count < BACKLOG_BYTES && !reply.has_ended() {
                        std::thread::sleep(resume_at.saturating_duration_since(Instant::now()));
                    }
                }
            };
            call.conclude(&head.headers, reply, interruption)
        };
        let abandoned =
            || Setback { failure: Failure::new(Cause::Abandoned, "nobody waits for it"), retry: Retry::Never };
        call.stream();
        self.attempt(call, |call, timeout| match departure.load(Relaxed) {
            true => Err(abandoned()),
            false => read(call, timeout).map_err(|setback| if departure.load(Relaxed) { abandoned() } else { setback }),
        })
    }

    /// `once` gets the time that is left, except at first.
    fn attempt<T>(
        &self,
        call: &mut Call<T>,
        once: impl Fn(&mut Call<T>, Option<Duration>) -> Result<T, Setback>,
    ) -> Result<T, Failure> {
        let deadline = Instant::now() + self.timeout;
        let time_left = || deadline.saturating_duration_since(Instant::now());
        let mut shorter_timeout = None;
        loop {
            match once(call, shorter_timeout) {
                Ok(reply) => return Ok(reply),
                Err(setback) => std::thread::sleep(call.wait_after(setback, time_left())?),
            }
            shorter_timeout = Some(time_left());
        }
    }

    pub fn wire(&self) -> &Wire {
        &self.wire
    }

    /// The tokens that `system` and `user` may take together, when `--llm-context` is set.
    pub fn prompt_budget(&self) -> Option<usize> {
        self.wire.prompt_budget()
    }
}

fn decode<T>(call: &mut Call<T>, head: &http::response::Parts, mut body: impl Read) -> Result<T, Setback> {
    let mut bytes = Vec::new();
    body.read_to_end(&mut bytes).map_err(transport::setback)?;
    call.decode(head.status.as_u16(), &head.headers, &bytes)
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.wire.fmt(f)
    }
}
