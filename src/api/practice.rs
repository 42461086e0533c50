//! The free parts of practising: hints, moves, reports and reading a résumé.

use super::bodies::{Document, Hint, Requirements, Ticks};
use super::{Call, Handled, markup};
use crate::document;
use crate::error::{Error, Result};
use crate::http::{Response, problem};
use crate::interview::{Interview, Report, Step};
use crate::practice::moves;
use crate::store::interviews;

pub fn hint(call: &Call) -> Result<Handled> {
    let interview = call.interview()?;
    let turn = interview.turn(call.n()?).ok_or(Error::NoSuchTurn)?;
    let from_model = call.db().first(interviews::hint(interview.id, turn.n))?;
    let body = Hint { hint: from_model.unwrap_or_else(|| interview.hint(turn, &call.app.practice.bank.get())) };
    markup::reply(call, &body, [&body.hint])
}

pub fn requirements(call: &Call) -> Result<Handled> {
    let interview = call.interview()?;
    let turn = interview.turn(call.n()?).ok_or(Error::NoSuchTurn)?;
    Handled::json(200, &Requirements { requirements: interview.requirements(turn, &call.app.practice.bank.get()) })
}

pub fn skip(call: &Call) -> Result<Handled> {
    let n = call.n()?;
    change(call, |interview| interview.skip(n, &call.app.practice.bank.get()))
}

pub fn retake(call: &Call) -> Result<Handled> {
    let n = call.n()?;
    change(call, |interview| interview.retake(n))
}

pub fn tick(call: &Call) -> Result<Handled> {
    let Ticks { made } = call.body()?;
    let (interview, news) = moves::tick(call.db(), call.member(), call.interview_id()?, call.n()?, &made)?;
    call.app.jobs.announce(&news);
    Handled::json(200, &interview)
}

pub fn end(call: &Call) -> Result<Handled> {
    change(call, Interview::end)
}

pub fn report(call: &Call) -> Result<Handled> {
    let report = Report { model: call.app.practice.has_model(), ..Report::of(call.interview()?) };
    markup::reply(call, &report, report.interview.interviewers_texts())
}

pub fn read_document(call: &Call) -> Result<Handled> {
    Handled::queued(&call.app.files, |_, request, responder, _seat| {
        let text = document::text_of(&request.body, &|| responder.has_left());
        responder.send(text.map_or_else(|error| problem(&error), |text| Response::json(200, &Document { text })));
    })
}

fn change(call: &Call, decide: impl FnOnce(&Interview) -> Result<Option<Step>>) -> Result<Handled> {
    Handled::json(200, &moves::change(call.db(), call.member(), call.interview_id()?, call.app.quota, decide)?)
}
