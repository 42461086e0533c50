//! Sending an answer, and the three ways to get its result.

use super::{Call, Reply, decode, problem};
use crate::error::Result;
use crate::grading::Sink;
use crate::http::{self, Response};
use crate::interview::{AnswerKey, Snapshot};
use crate::pool::RequestId;
use crate::store::answers::Answer;

pub const EVENT_STREAM: &str = "text/event-stream";

pub fn submit(call: &Call) -> Result<Reply> {
    let answer =
        Answer { key: key(call)?, text: decode::answer_text(&call.request.body)?, request: RequestId::current() };
    Reply::later(|app, _, responder| {
        app.grading.submit(answer, Box::new(|result| responder.send(submit_reply(result))))
    })
}

pub fn status(call: &Call) -> Result<Reply> {
    let (key, wait) = (key(call)?, decode::wait(call.request.query())?);
    Reply::later(move |app, _, responder| {
        app.grading.status(key, wait, Box::new(|result| responder.send(status_reply(result))));
    })
}

pub fn events(call: &Call) -> Result<Reply> {
    let (member, interview) = (call.member(), call.id("interview")?);
    let since = call.app.grading.follow_from(member, interview)?;
    // nginx holds events back unless told not to.
    let head = Response::new(200, EVENT_STREAM, &b"retry: 1000\n\n"[..])
        .with_header("Cache-Control", "no-store")
        .with_header("X-Accel-Buffering", "no");
    Reply::later(move |app, _, responder| {
        app.grading.follow(member, interview, since, Box::new(responder.stream(head)))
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
    format!("event: answer\ndata: {}\n\n", snapshot.json)
}

fn key(call: &Call) -> Result<AnswerKey> {
    Ok(AnswerKey { member: call.member(), interview: call.id("interview")?, n: call.n()? })
}

impl Sink for http::Stream {
    fn status(&self, snapshot: &Snapshot) -> bool {
        self.write(event(snapshot).as_bytes())
    }

    fn heartbeat(&self) -> bool {
        self.write(b":\n\n")
    }
}
