//! Renewing this node's leases and taking over expired ones, as often as viva does.

use std::sync::Arc;
use std::time::{Duration, Instant};

use viva::error::Result;
use viva::grading::MOST_AT_ONCE;
use viva::store::answers::{self, Lease};

use super::grading::Grading;
use super::stores::Db;

pub async fn keep(grading: Arc<Grading>, db: Db) {
    let lease = grading.holder.lease;
    let (mut in_touch_since, mut renewed) = (Instant::now(), Instant::now());
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let renew = renewed.elapsed() >= lease / 3;
        match turn(&grading, &db, renew, in_touch_since.elapsed() >= lease).await {
            Ok(()) if renew => renewed = Instant::now(),
            Ok(()) => {}
            Err(error) => {
                log::warn!("leases: {error}");
                in_touch_since = Instant::now();
            }
        }
    }
}

async fn turn(grading: &Arc<Grading>, db: &Db, renew: bool, trusted: bool) -> Result<()> {
    let now: Option<jiff::Timestamp> = db.first(answers::clock()).await?;
    let leases: Vec<_> = grading
        .board
        .held
        .lock()
        .iter()
        .map(|(&key, &(attempt, _))| Lease { key, attempt, queue_position: None })
        .collect();
    for leases in leases.chunks(MOST_AT_ONCE).filter(|_| renew) {
        db.all(answers::renew(leases, grading.holder)).await?;
    }
    let room = grading.places.available_permits().min(MOST_AT_ONCE);
    let ours = leases.iter().map(|lease| lease.key.interview).collect();
    for job in db.all(answers::take_over(room, grading.holder, now.filter(|_| trusted), ours)).await? {
        grading.hold(&job);
        let grading = grading.clone();
        tokio::spawn(async move {
            let place = grading.places.clone().acquire_owned().await.expect("the semaphore is never closed");
            grading.call(job, place).await;
        });
    }
    Ok(())
}
