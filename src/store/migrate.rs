//! Versioned migrations. A released one is never edited: refinery checks each one's checksum.

use anyhow::{Context, bail};
use refinery::error::Kind;

use super::Target;

/// Any number, as long as every node uses the same.
const LOCK: i64 = 0x7669_7661;

refinery::embed_migrations!("src/store/migrations");

/// Brings the database up to date. Nodes that start together take turns.
pub fn run(target: &Target) -> anyhow::Result<()> {
    run_to(target, refinery::Target::Latest)
}

pub fn run_to(target: &Target, version: refinery::Target) -> anyhow::Result<()> {
    let mut client = target.connect()?;
    client.execute("select pg_advisory_lock($1)", &[&LOCK])?;
    match migrations::runner().set_target(version).set_migration_table_name("viva_migrations").run(&mut client) {
        Ok(report) => report.applied_migrations().iter().for_each(|done| log::info!("applied migration {done}")),
        Err(error) if matches!(error.kind(), Kind::MissingVersion(_)) => {
            bail!("{target} was upgraded by a newer viva; run that version or a later one")
        }
        Err(error) => return Err(error).with_context(|| format!("cannot migrate {target}")),
    }
    Ok(())
}
