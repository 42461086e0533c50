//! Passwords. A hash takes 19 MiB and tens of milliseconds, so callers run these on a small pool of their own.

use std::sync::LazyLock;
use std::time::Duration;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use unicode_normalization::UnicodeNormalization;

use super::{Access, Accounts, OWNER_NAME, SESSION_LIFETIME, browsers, issue};
use crate::error::{Error, Result};
use crate::secret::{self, Digest};
use crate::store::{accounts, members};
use crate::{field, text};

const LENGTH: std::ops::RangeInclusive<usize> = 8..=256;
const TRIES: u32 = 10;
const TRY_WINDOW: Duration = Duration::from_secs(300);

/// Checked in place of a hash that is missing, so that the time taken does not tell who is a member.
static DECOY: LazyLock<Result<String>> = LazyLock::new(|| hash(&secret::generate()));

impl Accounts {
    /// `marks` are those that the browser has.
    pub fn sign_in(&self, name: &str, password: &str, marks: &str) -> Result<Access> {
        let login = login_of(field::line("name", name)?);
        let found = self.db.first(accounts::password_by_login(&login))?;
        let found = found.and_then(|found| Some((found.member, found.hash?)));
        let hash = found.as_ref().map(|(_, hash)| &**hash);
        // No login has a line break, so no stranger's name is a known browser's counter.
        let counter = hash.and_then(|hash| browsers::find(marks, hash)).map_or(login, |mark| format!("\n{mark}"));
        let matches = self.try_password(&counter, password, hash)?;
        let (member, hash) = found.filter(|_| matches).ok_or(Error::WrongPassword)?;
        self.db.transaction(|session| {
            // It may have been changed or reset while it was checked.
            session.first(accounts::hold_password(member, &hash))?.ok_or(Error::WrongPassword)?;
            issue(session, member, Some(SESSION_LIFETIME))
        })
    }

    /// Ends the member's sign-in links, and their sessions other than `token`.
    pub fn set_password(&self, token: Digest, current: Option<&str>, new: &str) -> Result<()> {
        let known = self.db.first(accounts::password_of(token))?.ok_or(Error::WrongKey)?;
        let login = login_of(&known.name);
        if login == OWNER_NAME && !known.owner {
            return Err(Error::NameTaken);
        }
        // Or a key that was handed to a program could make itself the group's leader.
        if known.owner && known.hash.is_none() && self.db.first(accounts::owners_session(token))?.is_none() {
            return Err(Error::OwnersPasswordNeedsSession);
        }
        let counter = format!("\n{:x?}", &token[..16]);
        if known.hash.is_some() && !self.try_password(&counter, current.unwrap_or_default(), known.hash.as_deref())? {
            return Err(wrong_current_password());
        }
        let hash = hash(new)?;
        self.db.transaction(|session| {
            session.all(members::lock(known.member))?;
            if session.first(accounts::set_password(&known, token, &login, &hash))?.is_none() {
                let now = session.first(accounts::password_of(token))?.ok_or(Error::WrongKey)?;
                return Err(if now.hash == known.hash { Error::NameTaken } else { wrong_current_password() });
            }
            session.all(accounts::remove_links(known.member))?;
            session.all(accounts::end_other_sessions(known.member, token))
        })?;
        self.recent.forget(|_, owner| owner == known.member);
        Ok(())
    }

    /// The browser's `marks`, with one for the member whom `token` signs in, if they have a password.
    pub fn mark_browser(&self, token: Digest, marks: &str) -> Result<Option<String>> {
        let hash = self.db.first(accounts::password_of(token))?.and_then(|password| password.hash);
        Ok(hash.map(|hash| browsers::add(marks, &hash)))
    }

    /// The try is counted before it is made, in Postgres, so neither haste nor several nodes give more of them.
    fn try_password(&self, counter: &str, password: &str, hash: Option<&str>) -> Result<bool> {
        let count = self.db.first(accounts::count_try(counter, TRY_WINDOW))?.ok_or(Error::Internal)?;
        if count.tries > TRIES {
            return Err(Error::TooManyPasswordTries { seconds: count.seconds_left.max(1) });
        }
        let expected = PasswordHash::new(hash.unwrap_or(DECOY.as_ref().map_err(Error::clone)?)).map_err(broken)?;
        let matches = Argon2::default().verify_password(normal(password).as_bytes(), &expected).is_ok();
        if matches {
            self.db.all(accounts::forget_tries(counter))?;
        }
        Ok(matches)
    }
}

fn wrong_current_password() -> Error {
    Error::WrongCurrentPassword { field: "current_password".into() }
}

/// A name as it is compared: without letter case, stray spaces, unseen marks or differences of encoding.
pub fn login_of(name: &str) -> String {
    let seen = name.chars().filter(|&c| c.is_whitespace() || !field::is_invisible(c));
    let login = seen.nfkc().collect::<String>().to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    // One letter can stand for eighteen, and Postgres limits what it indexes.
    text::prefix(&login, field::LINE_CHARS).to_owned()
}

pub(super) fn hash(password: &str) -> Result<String> {
    let password = normal(password);
    if !LENGTH.contains(&password.chars().count()) {
        return Err(Error::PasswordLength { field: "password".into(), least: *LENGTH.start(), most: *LENGTH.end() });
    }
    Ok(Argon2::default().hash_password(password.as_bytes()).map_err(broken)?.to_string())
}

/// Keyboards differ in how they compose the same letter.
fn normal(password: &str) -> String {
    password.nfc().collect()
}

fn broken(error: impl std::fmt::Display) -> Error {
    log::error!("argon2: {error}");
    Error::Internal
}
