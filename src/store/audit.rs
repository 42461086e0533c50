//! Checks every balance against its ledger, and every charge against its answer.

use postgres::types::Json;
use serde::Deserialize;

use super::Target;

#[derive(Debug, Deserialize)]
pub struct Audit {
    pub members: u64,
    pub charges: u64,
    pub pending: u64,
    pub fault_count: u64,
    /// The first 100.
    pub faults: Vec<String>,
}

pub fn run(target: &Target) -> anyhow::Result<Audit> {
    let mut client = target.connect()?;
    // With the default of 4 MB, the joins of a large audit spill to disk.
    client.batch_execute("set work_mem = '128MB'; set jit = off")?;
    let row = client.query_one(include_str!("sql/audit.sql"), &[])?;
    Ok(row.try_get::<_, Json<Audit>>(0)?.0)
}
