//! Members: enrolling them, granting tokens, and the ways in which they sign in.

mod browsers;
mod links;
mod passwords;
mod recent;

use std::time::Duration;

pub use links::Invitation;
pub use passwords::login_of;
pub use recent::RecentLogins;
use uuid::Uuid;

use crate::error::{Error, Result};
use crate::field;
use crate::secret::{self, Digest};
use crate::store::members::{self, Member, NewMember};
use crate::store::{Db, Session, accounts};

pub const MOST_TOKENS: i64 = 1_000_000_000;
pub const SESSION_LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);
pub const OWNER_NAME: &str = "owner";

const OWNER_TOKENS: i64 = 100;

pub struct Accounts {
    db: Db,
    pub recent: RecentLogins,
    daily_tokens: Option<i64>,
}

/// A member, and a new secret that acts as them.
pub struct Access {
    pub member: Uuid,
    pub token: String,
}

impl Accounts {
    pub fn new(db: Db, daily_tokens: Option<i64>) -> Self {
        Self { db, recent: RecentLogins::default(), daily_tokens }
    }

    /// The member behind a token. Their first request of the day brings the allowance.
    pub fn authenticate(&self, token: Digest) -> Result<Uuid> {
        self.recent.get(&token).map(Ok).unwrap_or_else(|| {
            let bearer = self.db.first(accounts::bearer(token))?.ok_or(Error::WrongKey)?;
            if let Some(allowance) = self.daily_tokens.filter(|_| bearer.allowance_due) {
                self.db.all(members::give_allowance(bearer.member, allowance))?;
            }
            self.recent.insert(token, bearer.member);
            Ok(bearer.member)
        })
    }

    /// Makes a member with a key that lasts, and no password.
    pub fn enrol(&self, name: &str, tokens: i64) -> Result<Access> {
        let member = new_member(name, tokens)?;
        self.db.transaction(|session| {
            session.all(members::create(&member))?;
            issue(session, member.id, None)
        })
    }

    /// The server's owner, who is made on first use.
    pub fn owner(&self) -> Result<Member> {
        self.db.all(members::create(&NewMember { owner: true, ..new_member(OWNER_NAME, OWNER_TOKENS)? }))?;
        self.db.first(members::owner())?.ok_or(Error::NoSuchMember)
    }

    pub fn member(&self, id: Uuid) -> Result<Member> {
        self.db.first(members::find(vec![id]))?.ok_or(Error::NoSuchMember)
    }

    /// Gives the new balance. A `reference` that the member has had before grants nothing more.
    pub fn grant(&self, member: Uuid, tokens: i64, reference: Option<&str>) -> Result<i64> {
        let reference = check_grant(tokens, reference)?;
        self.db.transaction(|session| {
            let balance = session.first(members::lock(member))?.ok_or(Error::NoSuchMember)?;
            let before = reference.map(|reference| session.first(members::granted(member, reference))).transpose()?;
            if is_repeated_grant(before.flatten(), tokens)? {
                return Ok(balance);
            }
            session.all(members::grant(member, tokens, reference)).map(|_| balance + tokens)
        })
    }

    /// Another key that lasts.
    pub fn add_key(&self, member: Uuid) -> Result<Access> {
        self.db.transaction(|session| issue(session, member, None))
    }

    pub fn open_session(&self, member: Uuid) -> Result<Access> {
        self.db.transaction(|session| issue(session, member, Some(SESSION_LIFETIME)))
    }

    pub fn sign_out(&self, token: Digest) -> Result<()> {
        self.db.all(accounts::remove_token(token))?;
        self.recent.forget(|known, _| *known == token);
        Ok(())
    }

    /// Removes the links and the counts of sign-in tries that have expired.
    pub fn tidy(&self) -> Result<()> {
        self.db.all(accounts::remove_expired()).map(drop)
    }
}

pub fn new_member(name: &str, tokens: i64) -> Result<NewMember<'_>> {
    check_tokens(tokens, 0)?;
    let name = field::line("name", name)?;
    Ok(NewMember {
        id: Uuid::new_v4(),
        name,
        folded_name: login_of(name),
        tokens,
        login: None,
        password_hash: None,
        owner: false,
    })
}

/// Gives the reference as it is stored.
pub fn check_grant(tokens: i64, reference: Option<&str>) -> Result<Option<&str>> {
    check_tokens(tokens, 1)?;
    reference.map(|reference| field::line("reference", reference)).transpose()
}

/// `before` is what the same reference has granted, if anything.
pub fn is_repeated_grant(before: Option<i64>, tokens: i64) -> Result<bool> {
    match before {
        Some(before) if before != tokens => Err(Error::ReferenceReused),
        before => Ok(before.is_some()),
    }
}

fn issue(session: &mut Session, member: Uuid, lifetime: Option<Duration>) -> Result<Access> {
    let token = secret::generate();
    session.all(accounts::add_token(member, secret::digest(&token), lifetime))?;
    Ok(Access { member, token })
}

fn check_tokens(tokens: i64, least: i64) -> Result<()> {
    field::check_range("tokens", tokens, least..=MOST_TOKENS)
}
