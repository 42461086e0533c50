//! Every row of the database, out of one snapshot and into one transaction.
//!
//! Rows travel in `COPY`'s text form, which any version of Postgres reads. The schema does not travel: the migrations
//! make it again.

mod catalogue;
mod restore;

use std::io::Write;

use anyhow::ensure;
pub use catalogue::Layout;
pub use restore::restore;

use super::migrate::{self, WHOLE_TABLE_DEADLINE};
use super::target::Settings;
use super::{Connection, Target};

/// Ends a table's rows. No row looks like it, because `COPY` doubles a backslash.
const END_OF_TABLE: &[u8] = b"\\.\n";

/// A slow disk is no reason to give up, and no setting of the server's may change or hide a value.
const SETTINGS: Settings = &[
    ("statement_timeout", "0"),
    ("lock_timeout", "60s"),
    ("idle_in_transaction_session_timeout", "0"),
    ("tcp_user_timeout", "0"),
    ("datestyle", "ISO"),
    ("intervalstyle", "postgres"),
    ("extra_float_digits", "3"),
    ("row_security", "off"),
];

/// Lets `start` write what comes before the rows, then writes them and gives their number. It migrates nothing, so a
/// backup that a new viva takes before an upgrade still suits the old one.
pub fn dump<W: Write>(
    target: &Target,
    out: &mut W,
    start: impl FnOnce(&mut W, Layout) -> anyhow::Result<()>,
) -> anyhow::Result<u64> {
    let mut connection = target.connect(SETTINGS)?;
    ensure!(
        migrate::has_begun(&mut connection)?,
        "{target} has no data: check DATABASE_URL, or run `viva serve` first"
    );
    in_transaction(&mut connection, |connection| {
        // Neither takes the snapshot. With this lock held first, no migration can commit until the backup ends.
        connection.text("set transaction isolation level repeatable read, read only")?;
        connection.text("lock table viva_migrations in share mode")?;
        let layout = Layout::of(connection, target)?;
        start(out, layout.clone())?;
        let mut rows = 0;
        for table in &layout.tables {
            let sql = format!("copy (select {} from {}) to stdout", table.quoted_columns(), table.quoted_name());
            connection.copy_out(&sql, |row| {
                rows += 1;
                out.write_all(row)
            })?;
            out.write_all(END_OF_TABLE)?;
        }
        Ok(rows)
    })
}

fn in_transaction<T>(
    connection: &mut Connection,
    work: impl FnOnce(&mut Connection) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    connection.within(WHOLE_TABLE_DEADLINE, |connection| connection.transaction(anyhow::Error::new, work))
}
