//! Queries on what signs a member in: access tokens, links and passwords. Only hashes are stored.

use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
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

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinkHolder {
    pub id: Uuid,
    pub name: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct OpenInvitation {
    /// It is no part of the link.
    pub id: String,
    /// How many may still join.
    pub people: i64,
    pub tokens: i64,
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub expires_at: Timestamp,
}

/// Gives a row if this is a session of the owner's. A key may have been handed to a program, so it is not one.
pub fn owners_session(token: Digest) -> Query<Uuid> {
    let sql = "select to_json(member) from access_tokens
               where hash = $1 and expires_at > now() and (select owner from members where id = member)";
    Query::new(sql).bind(token)
}

pub fn bearer(token: Digest) -> Query<Bearer> {
    let sql = "
        select to_json(b) from (
            select member, (select coalesce(allowance_day < current_date, true) from members where id = member) as allowance_due
            from access_tokens where hash = $1 and coalesce(expires_at > now(), true)
        ) b";
    Query::new(sql).bind(token)
}

/// The places in `tokens` of those that no longer sign anyone in.
pub fn ended(tokens: Vec<Digest>) -> Query<usize> {
    let sql = "
        select to_json(place - 1) from unnest($1::bytea[]) with ordinality as t(token, place)
        where (select coalesce(expires_at > now(), true) from access_tokens where hash = token) is not true";
    Query::new(sql).bind(tokens)
}

/// A session has a `lifetime` and a key has none. A member keeps their newest 100 sessions.
pub fn add_token(member: Uuid, token: Digest, lifetime: Option<Duration>) -> Query<()> {
    let sql = "
        with old as (
            delete from access_tokens where member = $1 and expires_at < greatest(now(), (
                select expires_at from access_tokens where member = $1 and expires_at is not null
                order by expires_at desc offset 98 limit 1
            ))
        )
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

pub fn remove_tokens(member: Uuid) -> Query<()> {
    Query::new("delete from access_tokens where member = $1").bind(member)
}

/// It waits for a link that is being used, so the next statement sees that link's session.
pub fn remove_links(member: Uuid) -> Query<()> {
    Query::new("delete from links where member = $1").bind(member)
}

/// The login stays, so that nobody else takes the name meanwhile.
pub fn remove_password(member: Uuid) -> Query<()> {
    let sql = "
        with tries as (delete from sign_in_tries where login = (select login from members where id = $1))
        update members set password_hash = null where id = $1";
    Query::new(sql).bind(member)
}

/// Gives a row if `hash` is still the member's, and keeps it so until the transaction ends.
pub fn hold_password(member: Uuid, hash: &str) -> Query<Uuid> {
    Query::new("select to_json(id) from members where id = $1 and password_hash = $2 for share")
        .bind(member)
        .bind(hash.to_owned())
}

pub fn add_link(link: Digest, member: Option<Uuid>, uses: i32, tokens: i64, lifetime: Duration) -> Query<()> {
    let sql = "insert into links (hash, member, uses_left, tokens, expires_at)
               values ($1, $2, $3, $4, now() + make_interval(secs => $5))";
    Query::new(sql).bind(link).bind(member).bind(uses).bind(tokens).bind(lifetime.as_secs_f64())
}

/// Gives a row if the link still works, with its member unless it is an invitation.
pub fn open_link(link: Digest) -> Query<Option<LinkHolder>> {
    let sql =
        "select coalesce((select json_build_object('id', id, 'name', name) from members where id = member), 'null')
               from links where hash = $1 and uses_left > 0 and expires_at > now()";
    Query::new(sql).bind(link)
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

pub fn invitations() -> Query<OpenInvitation> {
    Query::new(
        "select to_json(i) from (
            select left(encode(hash, 'hex'), 12) as id, uses_left as people, tokens, expires_at from links
            where member is null and uses_left > 0 and expires_at > now() order by expires_at
        ) i",
    )
}

/// Removes the open invitation with this id, or all. Gives a row for each.
pub fn remove_invitations(id: Option<&str>) -> Query<i64> {
    let sql = "delete from links where member is null and uses_left > 0 and expires_at > now()
                   and coalesce(left(encode(hash, 'hex'), 12) = $1, true)
               returning to_json(uses_left)";
    Query::new(sql).bind(id.map(|id| id.trim().to_lowercase().replace('\0', "")))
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

/// Gives no row if the session or key has ended.
pub fn password_of(token: Digest) -> Query<Password> {
    password!("id = (select member from access_tokens where hash = $1 and coalesce(expires_at > now(), true))")
        .bind(token)
}

/// Gives no row if another member has the login, if the password is no longer `checked`, or if `token` has ended.
/// The caller has locked the member, so this sees whatever a reset or another change has done.
pub fn set_password(checked: &Password, token: Digest, login: &str, hash: &str) -> Query<Uuid> {
    let sql = "update members set login = $4, password_hash = $5
               where id = $1 and password_hash is not distinct from $2
                 and exists (select from access_tokens where hash = $3)
                 and not exists (select from members where login = $4 and id <> $1)
               returning to_json(id)";
    let query = Query::new(sql).bind(checked.member).bind(checked.hash.clone()).bind(token);
    query.bind(login.to_owned()).bind(hash.to_owned())
}

/// Counts a try at a password in the current window of `counter`, or opens a window.
/// One that ends too far ahead is from before the clock was put back.
pub fn count_try(counter: &str, window: Duration) -> Query<Tries> {
    let sql = "
        insert into sign_in_tries as t values ($1, 1, now() + make_interval(secs => $2))
        on conflict (login) do update set (tries, until) = (
            select case when is_open then t.tries + 1 else 1 end, case when is_open then t.until else excluded.until end
            from (select t.until between now() and clock_timestamp() + make_interval(secs => $2) as is_open) w
        )
        returning json_build_object('tries', tries, 'seconds_left', ceil(extract(epoch from until - now()))::integer)";
    Query::new(sql).bind(counter.to_owned()).bind(window.as_secs_f64())
}

pub fn forget_tries(counter: &str) -> Query<()> {
    Query::new("delete from sign_in_tries where login = $1").bind(counter.to_owned())
}

pub fn remove_expired() -> Query<()> {
    Query::new(
        "with links as (delete from links where expires_at < now()) delete from sign_in_tries where until < now()",
    )
}
