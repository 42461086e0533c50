//! Leases: renewing this node's, and taking over those that others have let go.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::dispatch::Dispatcher;
use crate::error::Result;
use crate::pool::{self, Scope};
use crate::store::Db;
use crate::store::answers::{self, Lease};

/// `/readyz` fails when Postgres has not answered the lease thread for this long.
pub const SILENCE: Duration = Duration::from_secs(3);

/// Keeps each statement, and the memory for its result, small.
pub const MOST_AT_ONCE: usize = 500;

pub fn start(dispatcher: &Arc<Dispatcher>) -> std::io::Result<()> {
    let lease = dispatcher.holder.lease;
    let mut contact = Contact::new(lease);
    pool::repeat("lease", (lease / 15).min(Duration::from_secs(1)), dispatcher, move |dispatcher| {
        let mut turn = || -> Result<()> {
            let now = dispatcher.leases.first(answers::clock())?.expect("the clock gives one row");
            let unbroken = contact.note(now);
            if !unbroken || dispatcher.renewed.lock().elapsed() >= lease / 3 {
                renew(dispatcher)?;
            }
            take_over(dispatcher, contact.has_lasted_a_lease().then_some(now))
        };
        let worked = turn().is_ok();
        *dispatcher.postgres_seen.lock() = worked.then(Instant::now);
        if !worked {
            contact = Contact::new(lease);
        }
    })
}

/// Lets any node take these jobs at once, and without counting a crash against them.
pub fn hand_over(db: &Db, leases: &[Lease]) {
    if !leases.is_empty() {
        match db.all(answers::hand_over(leases)) {
            Ok(_) => log::info!("handed over {} answers", leases.len()),
            Err(_) => log::warn!("could not hand over {} answers; their leases will expire instead", leases.len()),
        }
    }
}

fn renew(dispatcher: &Dispatcher) -> Result<()> {
    let (held, sent) = (&dispatcher.board.held, Instant::now());
    for leases in held.leases().chunks(MOST_AT_ONCE) {
        for lost in dispatcher.leases.all(answers::renew(leases, dispatcher.holder))? {
            held.release(lost.key, lost.attempt);
        }
    }
    *dispatcher.renewed.lock() = sent;
    Ok(())
}

fn take_over(dispatcher: &Arc<Dispatcher>, expired_before: Option<Timestamp>) -> Result<()> {
    let held = &dispatcher.board.held;
    // Asking for one first keeps the usual, empty look from reserving places that submits could use.
    let mut wanted = 1;
    loop {
        let mut places: Vec<_> = (0..wanted.min(dispatcher.pool.room())).map_while(|_| dispatcher.reserve()).collect();
        if places.is_empty() {
            return Ok(());
        }
        let ours = held.leases().iter().map(|lease| lease.key.interview).collect();
        for job in dispatcher.leases.all(answers::take_over(places.len(), dispatcher.holder, expired_before, ours))? {
            let _scope = Scope::new(job.request);
            dispatcher.takeovers.fetch_add(1, Relaxed);
            log::info!("took over answer {} of interview {}", job.case.n, job.case.interview);
            held.hold(&job);
            dispatcher.dispatch(places.pop().expect("the query is limited to the places"), job);
        }
        if !places.is_empty() {
            return Ok(());
        }
        wanted = MOST_AT_ONCE;
    }
}

/// How long this node has been in unbroken touch with Postgres, on Postgres's clock.
///
/// After an outage every lease has expired. Waiting a whole lease gives their holders time to renew them.
struct Contact {
    lease: Duration,
    span: Option<(Timestamp, Timestamp)>,
}

impl Contact {
    fn new(lease: Duration) -> Self {
        Self { lease, span: None }
    }

    /// False if this begins a new span, as it does after either side was frozen.
    fn note(&mut self, now: Timestamp) -> bool {
        let since =
            self.span.filter(|&(_, last)| now.duration_since(last).unsigned_abs() < self.lease / 2).map(|span| span.0);
        self.span = Some((since.unwrap_or(now), now));
        since.is_some()
    }

    fn has_lasted_a_lease(&self) -> bool {
        self.span.is_some_and(|(since, last)| last.duration_since(since).unsigned_abs() >= self.lease)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_in_contact_starts_the_wait_again() {
        let mut contact = Contact::new(Duration::from_secs(15));
        let mut trusted_at = |second| {
            contact.note(Timestamp::from_second(second).unwrap());
            contact.has_lasted_a_lease()
        };
        assert_eq!([0, 5, 10, 15].map(&mut trusted_at), [false, false, false, true]);
        assert_eq!([40, 45, 50, 54, 55].map(&mut trusted_at), [false, false, false, false, true]);
    }
}
