//! Links that invite new members or sign one in. The secret is in the fragment, which browsers never send.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;
use uuid::Uuid;

use super::passwords::{self};
use super::{Access, Accounts, MOST_TOKENS, OWNER_NAME, SESSION_LIFETIME, check_tokens, issue, login_of, new_member};
use crate::error::{Error, Result};
use crate::store::members::NewMember;
use crate::store::{Query, accounts, members};
use crate::{field, secret};

const DAY: Duration = Duration::from_secs(24 * 3600);
const MOST_PEOPLE: i64 = 10_000;
const MOST_DAYS: i64 = 365;

#[derive(Clone, Debug, Deserialize, JsonSchema, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Invitation {
    /// How many people may join through the link
    #[arg(long, default_value_t = Self::default().people)]
    #[schemars(range(min = 1, max = MOST_PEOPLE))]
    pub people: i64,
    /// The tokens that each of them starts with
    #[arg(long, default_value_t = Self::default().tokens)]
    #[schemars(range(min = 0, max = MOST_TOKENS))]
    pub tokens: i64,
    /// How many days the link lasts
    #[arg(long, default_value_t = Self::default().days)]
    #[schemars(range(min = 1, max = MOST_DAYS))]
    pub days: i64,
}

impl Default for Invitation {
    fn default() -> Self {
        Self { people: 1, tokens: 20, days: 7 }
    }
}

impl Accounts {
    pub fn invite(&self, site: &Url, terms: &Invitation) -> Result<String> {
        field::check_range("people", terms.people, 1..=MOST_PEOPLE)?;
        field::check_range("days", terms.days, 1..=MOST_DAYS)?;
        check_tokens(terms.tokens, 0)?;
        let link = secret::generate();
        self.db.all(accounts::add_link(
            secret::digest(&link),
            None,
            terms.people as i32,
            terms.tokens,
            DAY * terms.days as u32,
        ))?;
        Ok(format!("{site}#invite={link}"))
    }

    /// The one with this id, or all. Gives how many were still open.
    pub fn cancel_invitations(&self, id: Option<&str>) -> Result<usize> {
        let count = self.db.all(accounts::remove_invitations(id))?.len();
        if id.is_some() && count == 0 { Err(Error::NoSuchLink) } else { Ok(count) }
    }

    pub fn require_free_name(&self, name: &str) -> Result<()> {
        let holder = self.db.first(accounts::password_by_login(&new_login(field::line("name", name)?)?))?;
        holder.map_or(Ok(()), |_| Err(Error::NameTaken))
    }

    /// Hashes a password. A refused name or password does not use up the invitation.
    pub fn join(&self, link: &str, name: &str, password: &str) -> Result<Access> {
        let link = secret::digest(link);
        let tokens = self.db.first(accounts::use_invitation(link, 0))?.ok_or(Error::SpentLink)?;
        let member = new_member(name, tokens)?;
        let login = new_login(member.name)?;
        let member = NewMember { login: Some(login), password_hash: Some(passwords::hash(password)?), ..member };
        self.db.transaction(|session| {
            session.first(accounts::use_invitation(link, 1))?.ok_or(Error::SpentLink)?;
            session.first(members::create(&member))?.ok_or(Error::NameTaken)?;
            issue(session, member.id, Some(SESSION_LIFETIME))
        })
    }

    /// A link that works once, within a day.
    pub fn sign_in_link(&self, site: &Url, member: Uuid) -> Result<String> {
        let link = secret::generate();
        self.db.all(accounts::add_link(secret::digest(&link), Some(member), 1, 0, DAY))?;
        Ok(format!("{site}#sign-in={link}"))
    }

    pub fn sign_in_by_link(&self, link: &str) -> Result<Access> {
        self.db.transaction(|session| {
            let member = session.first(accounts::use_sign_in_link(secret::digest(link)))?.ok_or(Error::SpentLink)?;
            issue(session, member, Some(SESSION_LIFETIME))
        })
    }

    /// Removes the member's password, keys and sessions. The link lets them choose a new password.
    pub fn reset_password(&self, site: &Url, member: Uuid) -> Result<String> {
        self.shut_out(member, accounts::remove_password)?;
        self.sign_in_link(site, member)
    }

    /// Ends every way in, and frees the name. Their interviews are for the caller to erase.
    pub fn remove(&self, member: Uuid) -> Result<()> {
        if self.member(member)?.owner { Err(Error::OwnerStays) } else { self.shut_out(member, members::remove) }
    }

    fn shut_out(&self, member: Uuid, first: fn(Uuid) -> Query<()>) -> Result<()> {
        // In this order, each statement sees what a sign-in that the one before waited for has stored.
        let steps = [first, accounts::remove_links, accounts::remove_tokens];
        self.db.transaction(|session| steps.into_iter().try_for_each(|step| session.all(step(member)).map(drop)))?;
        self.recent.forget(|_, known| known == member);
        Ok(())
    }
}

fn new_login(name: &str) -> Result<String> {
    Some(login_of(name)).filter(|login| login != OWNER_NAME).ok_or(Error::NameTaken)
}
