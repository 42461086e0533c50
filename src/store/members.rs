//! Queries on members and their tokens. A balance changes only in a statement that also writes the ledger.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Page, Query};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Member {
    pub id: Uuid,
    pub name: String,
    pub tokens: i64,
    /// Whether this is the member that `viva serve --welcome` signs in.
    pub owner: bool,
    pub has_password: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct LedgerEntry {
    #[serde(skip_serializing)]
    pub position: i64,
    pub delta: i64,
    /// `grant`, `allowance`, `answer`, `remark` or `question`.
    pub reason: String,
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub at: Timestamp,
}

#[derive(Debug, Serialize)]
pub struct NewMember<'a> {
    pub id: Uuid,
    pub name: &'a str,
    pub folded_name: String,
    pub tokens: i64,
    pub login: Option<String>,
    pub password_hash: Option<String>,
    pub owner: bool,
}

macro_rules! members {
    ($choice:literal) => {
        Query::new(concat!(
            "select to_json(m) from (select id, name, tokens, owner, password_hash is not null as has_password from members ",
            $choice,
            ") m"
        ))
    };
}

/// Gives no row if the login is taken, or if it would be a second owner.
pub fn create(member: &NewMember) -> Query<Uuid> {
    let sql = "
        with created as (
            insert into members (id, name, folded_name, tokens, login, password_hash, owner)
            select id, name, folded_name, tokens, login, password_hash, owner from json_populate_record(null::members, $1)
            on conflict do nothing
            returning id, tokens
        ), granted as (
            insert into ledger (member, delta, reason) select id, tokens, 'grant' from created where tokens > 0
        )
        select to_json(id) from created";
    Query::new(sql).bind_json(member)
}

pub fn find(ids: Vec<Uuid>) -> Query<Member> {
    members!("where id = any($1) and not removed").bind(ids)
}

/// With those whose names were stored unfolded, which the caller must compare.
pub fn perhaps_named(folded_name: &str) -> Query<Member> {
    // With `or`, no plain index scan can serve it.
    members!(
        "where not removed and id = any(array(
            select id from members where folded_name = $1 union all select id from members where folded_name is null
        ))"
    )
    .bind(folded_name.to_owned())
}

pub fn owner() -> Query<Member> {
    members!("where owner")
}

/// The members who joined after `previous`, in that order.
pub fn list(previous: Option<Uuid>, limit: i64) -> Query<Member> {
    members!(
        "where not removed and (created_at, id) > (
            coalesce((select created_at from members where id = $1), '-infinity'), coalesce($1, gen_random_uuid())
         )
         order by created_at, id limit $2"
    )
    .bind(previous)
    .bind(limit)
}

/// Locks the member's row for the rest of the transaction, and gives the balance.
pub fn lock(member: Uuid) -> Query<i64> {
    Query::new("select to_json(tokens) from members where id = $1 and not removed for no key update").bind(member)
}

/// How many tokens were granted under `reference`.
pub fn granted(member: Uuid, reference: &str) -> Query<i64> {
    Query::new("select to_json(delta) from ledger where member = $1 and reference = $2")
        .bind(member)
        .bind(reference.to_owned())
}

pub fn grant(member: Uuid, tokens: i64, reference: Option<&str>) -> Query<()> {
    let sql = "
        with entry as (insert into ledger (member, delta, reason, reference) values ($1, $2, 'grant', $3))
        update members set tokens = tokens + $2 where id = $1";
    Query::new(sql).bind(member).bind(tokens).bind(reference.map(str::to_owned))
}

/// Once a UTC day, raises the balance to `allowance` if it is lower.
pub fn give_allowance(member: Uuid, allowance: i64) -> Query<()> {
    let sql = "
        with due as (
            select id, greatest($2 - tokens, 0) as delta from members
            where id = $1 and (allowance_day is null or allowance_day < current_date)
            for no key update
        ), entry as (
            insert into ledger (member, delta, reason) select id, delta, 'allowance' from due where delta > 0
        )
        update members m set tokens = tokens + delta, allowance_day = current_date from due where m.id = due.id";
    Query::new(sql).bind(member).bind(allowance)
}

/// Takes away the member's name and every way in. The row and its ledger stay, for the audit.
pub fn remove(member: Uuid) -> Query<()> {
    let sql = "update members set removed = true, name = '', folded_name = null, login = null, password_hash = null,
                   in_ranking = false, seen = default, practised_at = null
               where id = $1";
    Query::new(sql).bind(member)
}

/// Those who were removed, and still have an interview.
pub fn half_removed() -> Query<Uuid> {
    Query::new(
        "select to_json(id) from members m
         where removed and (select true from interviews where member = m.id and not deleted limit 1)",
    )
}

pub fn ledger(member: Uuid, page: Page) -> Query<LedgerEntry> {
    let sql = "
        select to_json(entry) from (
            select position, delta, reason, at from ledger where member = $1 and position < $2 order by position desc limit $3
        ) entry";
    Query::new(sql).bind(member).bind(page.cursor).bind(page.limit + 1)
}
