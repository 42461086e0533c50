//! Who is calling.

use subtle::ConstantTimeEq;
use uuid::Uuid;

use super::App;
use super::route::Access;
use crate::error::{Error, Result};
use crate::http::Request;
use crate::secret::{self, Digest};
use crate::store::accounts;

pub const COOKIE: &str = "viva_session";

#[derive(Clone, Copy)]
pub struct Caller {
    pub member: Uuid,
    pub token: Digest,
}

pub struct AdminKey(Digest);

impl AdminKey {
    pub fn new(key: &str) -> Self {
        Self(secret::digest(key))
    }

    pub fn check(&self, authorization: Option<&str>) -> Result<()> {
        let matches = super::decode::bearer(authorization)?.ct_eq(&self.0).into();
        if matches { Ok(()) } else { Err(Error::NeedsAdminKey) }
    }
}

pub fn check(app: &App, access: Access, request: &Request) -> Result<Option<Caller>> {
    let authorization = request.header("Authorization");
    match access {
        Access::Anyone => Ok(None),
        Access::MemberOrBrowser if super::decode::bearer(authorization).is_ok() => check(app, Access::Member, request),
        Access::Browser | Access::MemberOrBrowser => app.site.check(request).map(|()| None),
        Access::Admin => match (super::decode::bearer(authorization), cookie_of(request, COOKIE)) {
            (Err(_), Some(token)) => {
                app.site.check(request)?;
                let owner = app.pools.requests.first(accounts::owners_session(secret::digest(&token)))?;
                owner.map(|_| None).ok_or(Error::NeedsAdminKey)
            }
            _ => app.admin_key.check(authorization).map(|()| None),
        },
        Access::Member => {
            // A browser adds the cookie to requests that other sites make; it never adds a bearer key.
            // Behind a proxy's own sign-in, it sends the cookie beside another kind of `Authorization`.
            let token = match (super::decode::bearer(authorization), cookie_of(request, COOKIE)) {
                (Err(_), Some(token)) => app.site.check(request).map(|()| secret::digest(&token))?,
                (key, _) => key?,
            };
            Ok(Some(Caller { member: app.accounts.authenticate(token)?, token }))
        }
    }
}

pub fn cookie_of(request: &Request, name: &str) -> Option<String> {
    let mut cookies = cookie::Cookie::split_parse(request.header("Cookie")?).flatten();
    cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
}
