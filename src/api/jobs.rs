//! Asking for a priced job, and the three ways to get its result.

use super::auth::Caller;
use super::bodies::{MoreText, NewRemark};
use super::{Call, Handled, decode};
use crate::cache::Snapshot;
use crate::error::{Error, Result};
use crate::field;
use crate::http::{self, Response, problem};
use crate::pool::RequestId;
use crate::practice::{answer, aside};
use crate::statuses::Sink;
use crate::store::jobs::NewJob;
use crate::store::{JobKey, Kind};

pub const EVENT_STREAM: &str = "text/event-stream";

pub fn answer(call: &Call) -> Result<Handled> {
    submit(decode::answer(key(call, &answer::KIND)?, &call.request.body)?)
}

pub fn remark(call: &Call) -> Result<Handled> {
    let (key, NewRemark { turn, text, stream }) = (key(call, &aside::REMARK)?, call.body()?);
    field::check_text("text", &text, field::REMARK_CHARS)?;
    if turn < 1 {
        return Err(Error::BadTurnNumber);
    }
    if key.n > aside::MOST_REMARKS {
        return Err(Error::TooManyRemarks { limit: aside::MOST_REMARKS as usize });
    }
    require_model(call)?;
    submit(NewJob { key, input: aside::remark_input(turn, &text), streams: stream, request: RequestId::current() })
}

pub fn question(call: &Call) -> Result<Handled> {
    let key = key(call, &aside::QUESTION)?;
    require_model(call)?;
    submit(NewJob { key, input: String::new(), streams: false, request: RequestId::current() })
}

pub fn answer_status(call: &Call) -> Result<Handled> {
    status(call, &answer::KIND)
}

pub fn remark_status(call: &Call) -> Result<Handled> {
    status(call, &aside::REMARK)
}

pub fn question_status(call: &Call) -> Result<Handled> {
    status(call, &aside::QUESTION)
}

fn submit(job: NewJob) -> Result<Handled> {
    Handled::later(|app, _, responder| app.jobs.submit(job, Box::new(|result| responder.send(submit_reply(result)))))
}

fn status(call: &Call, kind: &'static Kind) -> Result<Handled> {
    let (key, token, wait) = (key(call, kind)?, call.caller().token, decode::wait(call.request.query())?);
    Handled::later(move |app, _, responder| {
        app.jobs.status(key, token, wait, Box::new(|result| responder.send(status_reply(result))));
    })
}

pub fn events(call: &Call) -> Result<Handled> {
    let (Caller { member, token }, interview) = (call.caller(), call.interview_id()?);
    let since = call.app.jobs.statuses().follow_from(member, interview)?.ok_or(Error::NoSuchInterview)?;
    // nginx holds events back unless told not to.
    let head = Response::new(200, EVENT_STREAM, &b"retry: 1000\n\n"[..])
        .with_header("Cache-Control", "no-store")
        .with_header("X-Accel-Buffering", "no");
    Handled::later(move |app, _, responder| {
        app.jobs.statuses().follow(member, token, interview, since, Box::new(responder.stream(head)))
    })
}

pub fn submit_reply(result: Result<Snapshot>) -> Response {
    let pending = result.as_ref().is_ok_and(|snapshot| snapshot.pending);
    let response = status_reply(result);
    if pending { Response { status: 202, ..response } } else { response }
}

pub fn status_reply(result: Result<Snapshot>) -> Response {
    match result {
        Ok(snapshot) => Response::new(200, "application/json", snapshot.json.as_bytes().to_vec()),
        Err(error) => problem(&error),
    }
}

/// The JSON has no line break, so no text in it can start another event.
pub fn event(snapshot: &Snapshot) -> String {
    format!("event: {}\ndata: {}\n\n", snapshot.key.kind.name, snapshot.json)
}

pub fn text_event(key: JobKey, text: &str, restart: bool) -> String {
    let data = serde_json::to_string(&MoreText { n: key.n, text: text.into(), restart }).expect("keys are strings");
    format!("event: {}\ndata: {data}\n\n", key.kind.text_event)
}

fn key(call: &Call, kind: &'static Kind) -> Result<JobKey> {
    Ok(JobKey { kind, member: call.member(), subject: call.interview_id()?, n: call.n()? })
}

fn require_model(call: &Call) -> Result<()> {
    if call.app.practice.has_model() { Ok(()) } else { Err(Error::TalkNeedsModel) }
}

impl Sink for http::Stream {
    fn status(&self, snapshot: &Snapshot) -> bool {
        self.write(event(snapshot).as_bytes())
    }

    fn text(&self, key: JobKey, text: &str, restart: bool) -> bool {
        self.write(text_event(key, text, restart).as_bytes())
    }

    fn heartbeat(&self) -> bool {
        self.write(b":\n\n")
    }
}
