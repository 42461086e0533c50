//! What a link would do, so that the page can say so before a form is filled in or a member is replaced.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Call, Handled};
use crate::error::{Error, Result};
use crate::secret;
use crate::store::accounts::{self, LinkHolder};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkToCheck {
    /// What follows `#sign-in=` or `#invite=`.
    pub link: String,
    /// With an invitation, a name to join under. It is refused if it is taken.
    pub name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct OpenLink {
    /// Whom it signs in. Null for an invitation.
    pub member: Option<LinkHolder>,
}

pub fn check(call: &Call) -> Result<Handled> {
    let LinkToCheck { link, name } = call.body()?;
    let member = call.db().first(accounts::open_link(secret::digest(&link)))?.ok_or(Error::NoSuchLink)?;
    if let Some(name) = name.filter(|_| member.is_none()) {
        call.app.accounts.require_free_name(&name)?;
    }
    Handled::json(200, &OpenLink { member })
}
