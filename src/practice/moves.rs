//! The free changes to an interview. Each locks its member, so none meets a job half way.

use uuid::Uuid;

use super::{KINDS, answer};
use crate::cache::Snapshot;
use crate::error::{Error, Result};
use crate::graders::member;
use crate::interview::{Interview, Restored, Step};
use crate::store::{Db, JobKey, Session, interviews, jobs, statuses};

/// Skips, retakes or ends, as `decide` says.
pub fn change(
    db: &Db,
    member: Uuid,
    id: Uuid,
    quota: i64,
    decide: impl FnOnce(&Interview) -> Result<Option<Step>>,
) -> Result<Interview> {
    db.transaction(|session| {
        let (locked, interview) = lock(session, member, id)?;
        if let Some(step) = decide(&interview)? {
            if step.new_turn.is_some() && locked.stored >= quota {
                return Err(Error::StorageFull { mib: quota >> 20 });
            }
            session.all(interviews::apply(member, id, &step))?;
        }
        session.first(interviews::find(member, id))?.ok_or(Error::NoSuchInterview)
    })
}

/// Grades turn `n` by the points that the member says they `made`. Gives what to announce too.
pub fn tick(db: &Db, member: Uuid, id: Uuid, n: i32, made: &[usize]) -> Result<(Interview, Vec<Snapshot>)> {
    db.transaction(|session| {
        let (locked, interview) = lock(session, member, id)?;
        session.all(interviews::regrade(id, &member::regrade(interview, n, made)?, locked.version))?;
        let changed = [answer::key(member, id, n).into()];
        let rows = session.all(statuses::find(&KINDS, &changed))?;
        let news = rows.iter().map(|row| Snapshot::found(row, &changed, &KINDS)).collect();
        Ok((session.first(interviews::find(member, id))?.ok_or(Error::NoSuchInterview)?, news))
    })
}

/// Cancels its pending job too. Gives what to announce.
pub fn delete(db: &Db, member: Uuid, id: Uuid) -> Result<Vec<Snapshot>> {
    db.transaction(|session| {
        let (locked, _) = lock(session, member, id)?;
        let charged = session.first(jobs::cancel(member, id))?;
        let mut gone = Vec::new();
        for &kind in &KINDS.all {
            let numbers = session.all(jobs::erase(kind, id, charged.as_ref()))?;
            let keys = numbers.into_iter().map(|n| JobKey { kind, member, subject: id, n });
            gone.extend(keys.map(|key| Snapshot::deleted(key, locked.version)));
        }
        session.all(interviews::delete(member, id))?;
        Ok(gone)
    })
}

/// Stores all of `interviews` that the member lacks, or none. Gives how many that was.
pub fn import(db: &Db, member: Uuid, quota: i64, mut interviews: Vec<Interview>) -> Result<usize> {
    interviews.sort_by_key(|interview| interview.started_at);
    let restored =
        interviews.into_iter().map(|interview| Restored::of(interview, member)).collect::<Result<Vec<_>>>()?;
    db.transaction(|session| {
        let locked = session.first(interviews::lock_for_change(member))?.ok_or(Error::Internal)?;
        let sizes = session.all(interviews::import(member, &restored))?;
        let has_room = sizes.is_empty() || locked.stored + sizes.iter().sum::<i64>() <= quota;
        if has_room { Ok(sizes.len()) } else { Err(Error::StorageFull { mib: quota >> 20 }) }
    })
}

fn lock(session: &mut Session, member: Uuid, id: Uuid) -> Result<(interviews::Locked, Interview)> {
    let locked = session.first(interviews::lock_for_change(member))?.ok_or(Error::Internal)?;
    Ok((locked, session.first(interviews::find_whole(member, id))?.ok_or(Error::NoSuchInterview)?))
}
