//! What viva says to Redis, apart from any connection. Each command takes a whole batch.

use std::sync::LazyLock;

use redis::{Cmd, Script, ScriptInvocation};
use uuid::Uuid;

use super::{Piece, Snapshot};
use crate::store::{JobKey, Kinds};

pub const CHANNEL: &str = "viva:statuses";

/// Every entry expires this soon, which bounds how stale a missed update can leave it.
pub const LIFETIME_MS: u32 = 5000;

static TRIES: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("tries.lua")));
static TELL: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("tell.lua")));

/// Replies with a `Vec<u32>`: how often each member has lately asked for a job, on any node, with none ending.
pub fn count_tries(members: &[Uuid]) -> ScriptInvocation<'static> {
    let mut call = TRIES.arg(LIFETIME_MS);
    for &member in members {
        call.key(tries_key(member));
    }
    call
}

/// Stores each status unless a newer one is there. If they are news from a node, rather than read from Postgres,
/// they are published too, and each job that has ended clears its member's tries.
pub fn tell(snapshots: &[Snapshot], from: Option<Uuid>) -> ScriptInvocation<'static> {
    let mut call = TELL.arg(LIFETIME_MS);
    call.arg(from.map_or("", |_| CHANNEL)).arg(from.unwrap_or_default().to_string());
    for snapshot in snapshots {
        call.key(status_key(snapshot.key)).key(tries_key(snapshot.key.member)).arg(snapshot.to_string());
    }
    call
}

/// Replies with a `Vec<Option<String>>` of lines for [`Snapshot::parse`].
pub fn read(keys: &[JobKey]) -> Cmd {
    let mut command = redis::cmd("MGET");
    for &key in keys {
        command.arg(status_key(key));
    }
    command
}

/// On the statuses' channel, so that a job's last piece comes before its result.
pub fn relay(pieces: &[Piece], from: Uuid) -> Cmd {
    let lines: Vec<_> = [from.to_string()].into_iter().chain(pieces.iter().map(Piece::line)).collect();
    Cmd::publish(CHANNEL, lines.join("\n"))
}

/// The statuses and the pieces in a published message. A node has delivered its own already.
pub fn heard(message: &[u8], node: Uuid, kinds: &Kinds) -> (Vec<Snapshot>, Vec<Piece>) {
    let mut lines = str::from_utf8(message).unwrap_or_default().split('\n');
    if lines.next().and_then(|sender| sender.parse().ok()) == Some(node) {
        return Default::default();
    }
    let statuses = lines.clone().filter_map(|line| Snapshot::parse(line, kinds));
    (statuses.collect(), lines.filter_map(|line| Piece::parse(line, kinds)).collect())
}

/// The braces put every key in one slot of a cluster, which a command on several keys needs.
fn status_key(JobKey { kind, member, subject, n }: JobKey) -> String {
    format!("{{viva}}:{}:{member}:{subject}:{n}", kind.name)
}

fn tries_key(member: Uuid) -> String {
    format!("{{viva}}:tries:{member}")
}
