//! A statement with its parameters, apart from any connection.

use std::marker::PhantomData;

use postgres::Row;
use postgres::error::SqlState;
use postgres::types::{FromSql, ToSql, Type};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

pub const DOWN: Error = Error::Unavailable("The database is not answering.");

/// Each row of the result is one JSON value, which is read as a `T`.
pub struct Query<T> {
    pub sql: &'static str,
    params: Vec<Box<dyn ToSql + Send + Sync>>,
    row: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned> Query<T> {
    pub fn new(sql: &'static str) -> Self {
        Self { sql, params: Vec::new(), row: PhantomData }
    }

    pub fn bind(mut self, value: impl ToSql + Send + Sync + 'static) -> Self {
        self.params.push(Box::new(value));
        self
    }

    pub fn bind_json(self, value: &impl Serialize) -> Self {
        let json = serde_json::value::to_raw_value(value).expect("parameters have string keys");
        self.bind(postgres::types::Json(json))
    }

    /// Binds a JSON array of the items, each with its `index`, so that a result can say which one it is for.
    pub fn bind_batch<I: Serialize>(self, items: impl IntoIterator<Item = I>) -> Self {
        self.bind_json(&items.into_iter().enumerate().map(|(index, item)| Indexed { index, item }).collect::<Vec<_>>())
    }

    pub fn params(&self) -> Vec<&(dyn ToSql + Sync)> {
        self.params.iter().map(|param| &**param as _).collect()
    }

    pub fn decode(&self, rows: &[Row]) -> Result<Vec<T>> {
        let decode = |row: &Row| {
            serde_json::from_slice(row.try_get::<_, JsonBytes>(0).map_err(failure)?.0).map_err(|error| {
                // The error's own text would quote the row.
                log::error!("cannot read a {} at column {}", std::any::type_name::<T>(), error.column());
                Error::Internal
            })
        };
        rows.iter().map(decode).collect()
    }
}

#[derive(Serialize)]
struct Indexed<I> {
    index: usize,
    #[serde(flatten)]
    item: I,
}

struct JsonBytes<'a>(&'a [u8]);

impl<'a> FromSql<'a> for JsonBytes<'a> {
    fn from_sql(_: &Type, raw: &'a [u8]) -> Result<Self, Box<dyn std::error::Error + Sync + Send>> {
        Ok(Self(raw))
    }

    fn accepts(kind: &Type) -> bool {
        *kind == Type::JSON
    }
}

/// Which part of a list to read: the rows before `cursor`, newest first.
#[derive(Clone, Copy, Debug)]
pub struct Page {
    pub cursor: i64,
    pub limit: i64,
}

impl Page {
    pub fn first(limit: i64) -> Self {
        Self { cursor: i64::MAX, limit }
    }

    /// Queries read one row more than the limit. Drops it, and gives the next page if it was there.
    pub fn cut<T>(self, rows: &mut Vec<T>, position: impl Fn(&T) -> i64) -> Option<Self> {
        let more = rows.len() as i64 > self.limit;
        rows.truncate(self.limit as usize);
        rows.last().filter(|_| more).map(|last| Self { cursor: position(last), ..self })
    }
}

/// Logs a failed statement and says whether trying again can help.
pub fn failure(error: postgres::Error) -> Error {
    let Some(refusal) = error.as_db_error() else {
        log::warn!("Postgres: {:#}", anyhow::Error::new(error));
        return DOWN;
    };
    let code = refusal.code();
    // Connection, rollback, resources, state, operator and system classes; and a primary that became a standby.
    let passing = ["08", "40", "53", "55", "57", "58"].iter().any(|class| code.code().starts_with(class))
        || [SqlState::READ_ONLY_SQL_TRANSACTION, SqlState::IDLE_IN_TRANSACTION_SESSION_TIMEOUT].contains(code);
    // The message of a data exception quotes the value, as `DETAIL` does.
    let message = if code.code().starts_with("22") { "data exception" } else { refusal.message() };
    log::log!(if passing { log::Level::Warn } else { log::Level::Error }, "Postgres {}: {message}", code.code());
    if passing { DOWN } else { Error::Internal }
}
