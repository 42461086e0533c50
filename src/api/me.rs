//! The calling member.

use jiff::Timestamp;
use uuid::Uuid;

use super::bodies::Ledger;
use super::{Call, Handled, decode};
use crate::choices::Language;
use crate::error::{Error, Result};
use crate::http::{Responder, Response, problem};
use crate::interview::Review;
use crate::store::{Db, interviews, members};

/// Pages ask for the balance often, so these requests share a statement.
pub struct Lookup {
    member: Uuid,
    responder: Responder,
}

impl Lookup {
    pub fn refuse(self, error: &Error) {
        self.responder.send(problem(error));
    }
}

pub fn show(call: &Call) -> Result<Handled> {
    let member = call.member();
    Handled::later(move |app, _, responder| {
        app.lookups.offer(Lookup { member, responder }).unwrap_or_else(|lookup| lookup.refuse(&Error::TooManyReads));
    })
}

pub fn look_up(db: &Db, lookups: Vec<Lookup>) {
    let found = db.all(members::find(lookups.iter().map(|lookup| lookup.member).collect()));
    for lookup in lookups {
        match found.as_ref().map(|found| found.iter().find(|member| member.id == lookup.member)) {
            Ok(Some(member)) => lookup.responder.send(Response::json(200, member)),
            Ok(None) => lookup.refuse(&Error::WrongKey),
            Err(error) => lookup.refuse(error),
        }
    }
}

pub fn ledger(call: &Call) -> Result<Handled> {
    let page = decode::page(call.request.query())?;
    Handled::json(200, &Ledger::new(call.db().all(members::ledger(call.member(), page))?, page))
}

pub fn progress(call: &Call) -> Result<Handled> {
    let practice = &call.app.practice;
    let mut progress = call.db().first(interviews::progress(call.member()))?.ok_or(Error::Internal)?;
    if let Some(language) = decode::language(call.request.query())? {
        progress.translate(&practice.bank.get(), language);
    }
    Handled::json(200, &progress.with_next_topic(&practice.bank.get(), practice.has_model()))
}

pub fn review(call: &Call) -> Result<Handled> {
    Handled::json(200, &missed(call, decode::language(call.request.query())?)?)
}

pub fn missed(call: &Call, language: Option<Language>) -> Result<Review> {
    let (tries, practice) = (call.db().all(interviews::tries(call.member()))?, &call.app.practice);
    let language = language.unwrap_or(Language::English);
    Ok(Review::of(&tries, &practice.bank.get(), practice.has_model(), language, Timestamp::now()))
}
