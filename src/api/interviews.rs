//! Starting, reading and deleting interviews.

use uuid::Uuid;

use super::bodies::{Interviews, Topics};
use super::{Call, Handled, decode, me};
use crate::choices::{Language, RoundKind};
use crate::error::{Error, Result};
use crate::http::Response;
use crate::interview::NewInterview;
use crate::practice::moves;
use crate::store::interviews::{self, Start};

pub fn topics(call: &Call) -> Result<Handled> {
    let language = decode::language(call.request.query())?.unwrap_or(Language::English);
    let kind = match decode::parameter::<String>(call.request.query(), "kind", Error::BadKind)? {
        Some(typed) if typed.eq_ignore_ascii_case("all") => None,
        Some(typed) => Some(typed.parse().or(Err(Error::BadKind))?),
        None => Some(RoundKind::default()),
    };
    Handled::json(200, &Topics::new(&call.app.practice.bank.get(), kind, language, call.app.practice.grader.kind()))
}

pub fn start(call: &Call) -> Result<Handled> {
    let (request, practice): (NewInterview, _) = (call.body()?, &call.app.practice);
    let assigned = request.assignment.map(|id| call.app.group.assigned(&request, id)).transpose()?;
    let (id, bank, has_model) = (Uuid::new_v4(), &practice.bank.get(), practice.has_model());
    let plan = match request.review {
        true => request.plan_review(id, bank, has_model, me::missed(call, request.language)?)?,
        false => assigned.as_ref().unwrap_or(&request).plan(id, bank, has_model)?,
    };
    let once = decode::idempotency(call.request.header("Idempotency-Key"), &request)?;
    Handled::json(201, &call.app.starts.start(Start { member: call.member(), plan: plan.into(), once })?)
}

pub fn list(call: &Call) -> Result<Handled> {
    let page = decode::page(call.request.query())?;
    let only_active = match decode::parameter::<String>(call.request.query(), "state", Error::BadState)? {
        Some(state) if !state.eq_ignore_ascii_case("active") => return Err(Error::BadState),
        state => state.is_some(),
    };
    Handled::json(200, &Interviews::new(call.db().all(interviews::list(call.member(), page, only_active))?, page))
}

pub fn show(call: &Call) -> Result<Handled> {
    Handled::json(200, &call.interview()?)
}

pub fn delete(call: &Call) -> Result<Handled> {
    call.app.jobs.announce(&moves::delete(call.db(), call.member(), call.interview_id()?)?);
    Ok(Handled::Now(Response::empty(204)))
}
