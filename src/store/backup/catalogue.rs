//! What a database holds, as Postgres's catalogue tells it. No table is listed here, so a new one is never left out.

use std::collections::BTreeMap;

use anyhow::Context;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::store::{Connection, Query, Target, migrate};

/// Part of the backup's format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layout {
    /// The number of the last one applied.
    pub migration: i32,
    pub(super) tables: Vec<Table>,
    /// The last value of each that has given one.
    pub(super) sequences: BTreeMap<String, i64>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Table {
    pub name: String,
    /// Without those that Postgres computes.
    columns: Vec<String>,
}

impl Layout {
    pub(super) fn of(connection: &mut Connection, target: &Target) -> anyhow::Result<Self> {
        // This refuses the database of a newer viva, whose tables this one cannot tell from another program's.
        migrate::pending(connection, target, 0)?;
        let migration =
            connection.value(Query::new("select to_json(coalesce(max(version), 0)) from viva_migrations"))?;
        let names: Vec<_> = made_by_migrations(migration).into_iter().map(|(_, name)| name).collect();
        let tables = connection.value(Query::new(include_str!("../sql/backup/tables.sql")).bind(names.clone()))?;
        let sequences = connection.value(Query::new(include_str!("../sql/backup/sequences.sql")).bind(names))?;
        Ok(Self { migration, tables, sequences })
    }

    /// Refuses a backup that a later migration has shaped.
    pub fn check_is_known(&self) -> anyhow::Result<()> {
        let known = migrate::all().into_iter().find(|migration| migration.version() == self.migration);
        known.map(drop).context("a newer viva made this backup; restore it with that version or a later one")
    }
}

impl Table {
    pub fn quoted_name(&self) -> String {
        quoted(&self.name)
    }

    pub fn quoted_columns(&self) -> String {
        self.columns.iter().map(|column| quoted(column)).collect::<Vec<_>>().join(", ")
    }
}

pub(super) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// The kind and name of each thing that the migrations up to `last` create. Other programs may share viva's schema, and
/// the catalogue does not say whose a table is.
pub(super) fn made_by_migrations(last: i32) -> Vec<(String, String)> {
    let kinds = "table|view|materialized view|sequence|function|type|domain";
    let created = format!(r"create (?:or replace |unlogged )?({kinds}) (?:if not exists )?(\w+)");
    found_in_migrations(&format!(r"{created}|alter ({kinds}) \w+ rename to (\w+)"), last)
}

/// The tables in which even a new database has a row.
pub(super) fn seeded_by_migrations(last: i32) -> Vec<String> {
    let found = found_in_migrations(r"insert into (\w+) (?:\([^)]*\) |default )?(values)", last);
    found.into_iter().map(|(name, _)| name).collect()
}

/// The two groups of each match.
fn found_in_migrations(pattern: &str, last: i32) -> Vec<(String, String)> {
    let migrations = migrate::all().into_iter().filter(|migration| migration.version() <= last);
    let sql: String = migrations.map(|migration| migration.sql().unwrap_or_default().to_lowercase()).collect();
    let pattern = Regex::new(&pattern.replace(' ', r"\s+")).expect("the pattern is ours");
    let groups = pattern.captures_iter(&sql).map(|found| found.extract().1);
    groups.map(|[first, second]| (first.into(), second.into())).collect()
}
