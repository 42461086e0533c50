//! Queries on imported topics.

use serde::Deserialize;

use super::Query;

/// The name and the text of each question file.
pub type Files = Vec<(String, String)>;

#[derive(Debug, Deserialize)]
pub struct Stored {
    pub id: String,
    pub files: Files,
}

/// Changes whenever a topic does.
pub fn version() -> Query<String> {
    Query::new("select to_json(coalesce(string_agg(version::text, '' order by id), '')) from topics")
}

pub fn all() -> Query<Stored> {
    Query::new("select to_json(t) from (select id, files from topics order by id) t")
}

pub fn ids() -> Query<String> {
    Query::new("select to_json(id) from topics order by id")
}

pub fn put(id: &str, files: &Files) -> Query<()> {
    let sql =
        "insert into topics (id, files) values ($1, $2) on conflict (id) do update set files = $2, version = default";
    Query::new(sql).bind(id.to_owned()).bind_json(files)
}

pub fn remove(id: &str) -> Query<String> {
    Query::new("delete from topics where id = $1 returning to_json(id)").bind(id.to_owned())
}
