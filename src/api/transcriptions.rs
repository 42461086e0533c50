//! From a recording to its text.

use std::sync::Arc;

use super::{Call, Handled, Resources, decode};
use crate::choices::Language;
use crate::error::{Error, Result};
use crate::http::{Responder, Response, problem};
use crate::pool::Seat;
use crate::speech::{Audio, Transcript};
use crate::store::interviews;

#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Transcription {
    /// Empty if nobody spoke.
    text: String,
}

pub fn make(call: &Call) -> Result<Handled> {
    let (member, query) = (call.member(), call.request.query());
    let language = decode::parameter(query, "language", Error::BadLanguage)?;
    let find = |id| call.db().first(interviews::find(member, id))?.ok_or(Error::NoSuchInterview);
    let interview = decode::parameter(query, "interview", Error::NoSuchInterview)?.map(find).transpose()?;
    let language =
        language.or(interview.as_ref().map(|interview| interview.setup.language)).unwrap_or(Language::English);
    // Never its key points: the model would write them for a member who only mumbled.
    let question = interview.and_then(|interview| Some(interview.turn(interview.current?)?.question.clone()));
    Handled::queued(&call.app.recordings, move |app, request, responder, seat| {
        match Audio::from_wav(request.body).and_then(|audio| app.speech.get_ready().map(|()| audio)) {
            Ok(audio) => {
                let transcript = Transcript::new(audio, language, &question.unwrap_or_default());
                Work { app, member, transcript, responder }.go_on(seat);
            }
            Err(error) => responder.send(problem(&error)),
        }
    })
}

struct Work {
    app: Arc<Resources>,
    member: uuid::Uuid,
    transcript: Transcript,
    responder: Responder,
}

impl Work {
    /// After each piece it goes to the back of the queue, so a long recording does not hold up a short one.
    fn go_on(mut self, seat: Seat) {
        if self.responder.has_left() {
            return;
        }
        let advanced = self.transcript.advance(&*self.app.speech, self.app.jobs.statuses().cache(), self.member);
        match advanced.map(|()| self.transcript.text()) {
            Ok(None) => seat.run(|seat| self.go_on(seat)),
            Ok(Some(text)) => self.responder.send(Response::json(200, &Transcription { text })),
            Err(error) => self.responder.send(problem(&error)),
        }
    }
}
