//! Loads a backup at the migration that it was taken at, and then applies the later ones.

use std::io::{self, BufRead};

use anyhow::{Context, ensure};

use super::catalogue::{Layout, Table, made_by_migrations, quoted, seeded_by_migrations};
use super::{END_OF_TABLE, SETTINGS, in_transaction};
use crate::store::{Connection, Query, Target, migrate};

const PIECE_BYTES: usize = 256 << 10;

/// Gives the number of rows. Nothing is committed unless `rows` is read to its very end without a fault.
pub fn restore(target: &Target, layout: &Layout, rows: &mut impl BufRead) -> anyhow::Result<u64> {
    let mut connection = target.connect(SETTINGS)?;
    target.require_utf8(&mut connection)?;
    in_transaction(&mut connection, |connection| {
        migrate::lock(connection)?;
        if migrate::has_begun(connection)? {
            clear_unused(connection, target)?;
        }
        migrate::advance(connection, target, layout.migration)?;
        let tables = Layout::of(connection, target)?.tables;
        ensure!(tables == layout.tables, "its tables are not those of this viva's migration {}", layout.migration);

        let names: Vec<_> = tables.iter().map(|table| table.name.clone()).collect();
        let (suspend, resume): (String, String) =
            connection.value(Query::new(include_str!("../sql/backup/suspend.sql")).bind(names))?;
        connection.text(&format!("{suspend}; truncate {}", list(&tables)))?;
        let count = tables.iter().map(|table| load(connection, table, rows)).sum::<anyhow::Result<u64>>()?;
        ensure!(rows.fill_buf()?.is_empty(), "it goes on after its last table");
        connection.text(&resume)?;
        for (name, &value) in &layout.sequences {
            connection
                .run(&Query::<()>::new("select setval($1::text::regclass, $2)").bind(quoted(name)).bind(value))?;
        }
        connection.text(&format!("analyze {}", list(&tables)))?;
        migrate::advance(connection, target, i32::MAX).map(|()| count)
    })
}

/// A store that a server has started on has tables, perhaps of a later migration than the backup's.
fn clear_unused(connection: &mut Connection, target: &Target) -> anyhow::Result<()> {
    let Layout { migration, tables, .. } = Layout::of(connection, target)?;
    let seeded = seeded_by_migrations(migration);
    let require_no_data = |connection: &mut Connection| {
        tables.iter().filter(|table| !seeded.contains(&table.name)).try_for_each(|table| {
            ensure!(
                connection.text(&format!("select 1 from {} limit 1", table.quoted_name()))?.is_none(),
                "the store already has data, in its table `{}`. Restore into a new --data-dir, or a new database",
                table.name
            );
            Ok(())
        })
    };
    // First without the lock, which would stall a server that is in use.
    require_no_data(connection)?;
    connection.text(&format!("lock table {}", list(&tables)))?;
    require_no_data(connection)?;
    for (kind, name) in made_by_migrations(migration) {
        connection.text(&format!("drop {kind} if exists {name} cascade"))?;
    }
    Ok(connection.text("delete from viva_migrations").map(drop)?)
}

fn load(connection: &mut Connection, table: &Table, rows: &mut impl BufRead) -> anyhow::Result<u64> {
    let mut has_ended = false;
    let next_piece = || {
        let mut piece = Vec::new();
        while !has_ended && piece.len() < PIECE_BYTES {
            let start = piece.len();
            if rows.read_until(b'\n', &mut piece)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            has_ended = &piece[start..] == END_OF_TABLE;
            piece.truncate(if has_ended { start } else { piece.len() });
        }
        Ok(piece)
    };
    let sql = format!("copy {} ({}) from stdin", table.quoted_name(), table.quoted_columns());
    connection.copy_in(&sql, next_piece).with_context(|| format!("table `{}`", table.name))
}

fn list(tables: &[Table]) -> String {
    tables.iter().map(Table::quoted_name).collect::<Vec<_>>().join(", ")
}
