//! What the admin key and the owner do with members.

use uuid::Uuid;

use super::bodies::{Balance, Enrolled, Grant, Invitations, Link, Members, NewMember};
use super::{Call, Handled, decode};
use crate::error::{Error, Result};
use crate::http::Response;
use crate::store::{accounts, members};

pub fn enrol(call: &Call) -> Result<Handled> {
    let NewMember { name, tokens } = call.body()?;
    let access = call.app.accounts.enrol(&name, tokens)?;
    Handled::json(201, &Enrolled { id: access.member, access_token: access.token })
}

pub fn list(call: &Call) -> Result<Handled> {
    let (query, limit) = (call.request.query(), decode::limit(call.request.query())?);
    let mut members = call.db().all(members::list(decode::cursor(query)?, limit + 1))?;
    let more = members.drain(members.len().min(limit as usize)..).count() > 0;
    Handled::json(200, &Members { next: members.last().filter(|_| more).map(|last| last.id.to_string()), members })
}

pub fn grant(call: &Call) -> Result<Handled> {
    let Grant { tokens, reference } = call.body()?;
    Handled::json(
        200,
        &Balance { tokens: call.app.accounts.grant(call.id(Error::NoSuchMember)?, tokens, Some(&reference))? },
    )
}

pub fn invite(call: &Call) -> Result<Handled> {
    Handled::json(201, &Link { url: call.app.accounts.invite(&call.app.site.url, &call.body()?)? })
}

pub fn invitations(call: &Call) -> Result<Handled> {
    Handled::json(200, &Invitations { invitations: call.db().all(accounts::invitations())? })
}

pub fn cancel_invitation(call: &Call) -> Result<Handled> {
    call.app.accounts.cancel_invitations(call.params.get("invitation")).map(|_| Handled::Now(Response::empty(204)))
}

pub fn remove(call: &Call) -> Result<Handled> {
    remove_member(call, call.id(Error::NoSuchMember)?)
}

pub fn leave(call: &Call) -> Result<Handled> {
    remove_member(call, call.member())
}

/// If the erasing is cut short, the next tidying finishes it.
fn remove_member(call: &Call, member: Uuid) -> Result<Handled> {
    Handled::on(&call.app.exports, move |app, _| {
        app.accounts.remove(member)?;
        app.group.erase(member, |gone| app.jobs.announce(gone)).map(|()| Response::empty(204))
    })
}
