//! Queries on what signs a member in: access tokens, links and passwords. Only hashes are stored.

use std::time::Duration;

use serde::Deserialize;
use uuid::Uuid;

use super::Query;
use crate::secret::Digest;

#[derive(Debug, Deserialize)]
pub struct Bearer {
    pub member: Uuid,
    pub allowance_due: bool,
}

#[derive(Debug, Deserialize)]
pub struct Password {
    pub member: Uuid,
    pub name: String,
    pub owner: bool,
    pub hash: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Tries {
    pub tries: u32,
    pub seconds_left: u32,
}

pub fn bearer(token: Digest) -> Query<Bearer> {
    let sql = "
        select to_json(b) from (
            select member, (select coalesce(allowance_day < current_date, true) from members where id = member) as allowance_due
            from access_tokens where hash = $1 and coalesce(expires_at > now(), true)
        ) b";
    Query::new(sql).bind(token)
}

pub fn add_token(member: Uuid, token: Digest, lifetime: Option<Duration>) -> Query<()> {
    let sql = "
        with expired as (delete from access_tokens where member = $1 and expires_at < now())
        insert into access_tokens (member, hash, expires_at) values ($1, $2, now() + make_interval(secs => $3))";
    Query::new(sql).bind(member).bind(token).bind(lifetime.map(|lifetime| lifetime.as_secs_f64()))
}

pub fn remove_token(token: Digest) -> Query<()> {
    Query::new("delete from access_tokens where hash = $1").bind(token)
}

/// Ends the member's sessions, but for the one that is asking.
pub fn end_other_sessions(member: Uuid, kept: Digest) -> Query<()> {
    Query::new("delete from access_tokens where member = $1 and hash <> $2 and expires_at is not null")
        .bind(member)
        .bind(kept)
}

/// Takes away every way in. The login stays, so that nobody else takes the name meanwhile.
pub fn lock_out(member: Uuid) -> Query<()> {
    let sql = "
        with tokens as (delete from access_tokens where member = $1), links as (delete from links where member = $1),
        tries as (delete from sign_in_tries where login = (select login from members where id = $1))
        update members set password_hash = null where id = $1";
    Query::new(sql).bind(member)
}

pub fn add_link(link: Digest, member: Option<Uuid>, uses: i32, tokens: i64, lifetime: Duration) -> Query<()> {
    let sql = "insert into links (hash, member, uses_left, tokens, expires_at)
               values ($1, $2, $3, $4, now() + make_interval(secs => $5))";
    Query::new(sql).bind(link).bind(member).bind(uses).bind(tokens).bind(lifetime.as_secs_f64())
}

macro_rules! use_link {
    ($rest:literal) => {
        Query::new(concat!(
            "update links set uses_left = uses_left - $2 where hash = $1 and uses_left > 0 and expires_at > now() and ",
            $rest
        ))
    };
}

/// Spends `uses` of an invitation, and gives the tokens that it brings.
pub fn use_invitation(link: Digest, uses: i32) -> Query<i64> {
    use_link!("member is null returning to_json(tokens)").bind(link).bind(uses)
}

/// Gives, for each open invitation that it removed, how many people could still have joined.
pub fn remove_invitations() -> Query<i64> {
    Query::new(
        "delete from links where member is null and uses_left > 0 and expires_at > now() returning to_json(uses_left)",
    )
}

/// Spends a sign-in link, and gives its member.
pub fn use_sign_in_link(link: Digest) -> Query<Uuid> {
    use_link!("member is not null returning to_json(member)").bind(link).bind(1)
}

macro_rules! password {
    ($choice:literal) => {
        Query::new(concat!(
            "select to_json(p) from (select id as member, name, owner, password_hash as hash from members where ",
            $choice,
            ") p"
        ))
    };
}

pub fn password_by_login(login: &str) -> Query<Password> {
    password!("login = $1").bind(login.to_owned())
}

pub fn password_of(member: Uuid) -> Query<Password> {
    password!("id = $1").bind(member)
}

/// Gives no row if another member has the login.
pub fn set_password(member: Uuid, login: &str, hash: String) -> Query<Uuid> {
    let sql = "update members set login = $2, password_hash = $3
               where id = $1 and not exists (select from members where login = $2 and id <> $1)
               returning to_json(id)";
    Query::new(sql).bind(member).bind(login.to_owned()).bind(hash)
}

/// Counts a try at `login`'s password in the current window, or opens a window.
pub fn count_try(login: &str, window: Duration) -> Query<Tries> {
    let sql = "
        insert into sign_in_tries as t values ($1, 1, now() + make_interval(secs => $2))
        on conflict (login) do update
        set tries = case when t.until > now() then t.tries + 1 else 1 end,
            until = case when t.until > now() then t.until else excluded.until end
        returning json_build_object('tries', tries, 'seconds_left', ceil(extract(epoch from until - now()))::integer)";
    Query::new(sql).bind(login.to_owned()).bind(window.as_secs_f64())
}

pub fn forget_tries(login: &str) -> Query<()> {
    Query::new("delete from sign_in_tries where login = $1").bind(login.to_owned())
}

pub fn remove_expired() -> Query<()> {
    Query::new(
        "with links as (delete from links where expires_at < now()) delete from sign_in_tries where until < now()",
    )
}
