//! Tokens that Postgres vouched for a moment ago, so that a busy client costs no query for each request.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::RwLock;
use uuid::Uuid;

use crate::secret::Digest;

/// How long another node may go on honouring a token that was revoked.
const LIFETIME: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct RecentLogins(RwLock<HashMap<Digest, (Uuid, Instant)>>);

impl RecentLogins {
    pub fn get(&self, token: &Digest) -> Option<Uuid> {
        self.0.read().get(token).filter(|(_, checked)| checked.elapsed() < LIFETIME).map(|&(member, _)| member)
    }

    pub fn insert(&self, token: Digest, member: Uuid) {
        self.0.write().insert(token, (member, Instant::now()));
    }

    pub fn forget(&self, revoked: impl Fn(&Digest, Uuid) -> bool) {
        self.0.write().retain(|token, (member, _)| !revoked(token, *member));
    }

    pub fn prune(&self) {
        let (now, mut logins) = (Instant::now(), self.0.write());
        logins.retain(|_, (_, checked)| now - *checked < LIFETIME);
        let room = 2 * logins.len();
        logins.shrink_to(room);
    }
}
