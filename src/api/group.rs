//! What the leader does with the group, and a member's own place in it.

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::route::Access::{Admin, Member};
use super::route::Route;
use super::{Call, Handled, decode};
use crate::choices::Language;
use crate::error::{Error, Result};
use crate::group::{Bill, Month, NewAssignment, Overview, Preview, Table};
use crate::http::Response;
use crate::store::bill::Terms;
use crate::store::group::{self, Assignment, Standing};

pub const TOPICS: &str = "/v1/admin/topics";
const CSV: &str = "text/csv; charset=utf-8";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Ranking {
    joined: bool,
}

pub fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /v1/admin/group", Admin, overview, "Who practises, the assignments, and what is missed")
            .options(&["language"])
            .gives::<Overview>(200),
        Route::new("GET /v1/admin/group/export", Admin, export, "One table of the group's figures")
            .options(&["table", "month"])
            .gives_text(CSV),
        Route::new("POST /v1/admin/topics", Admin, import, "Add or replace a topic, from a sheet or a question file")
            .options(&["name", "preview"])
            .takes_file("text/plain")
            .takes_file("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")
            .gives::<Preview>(200),
        Route::new("DELETE /v1/admin/topics/{topic}", Admin, remove_topic, "Remove an imported topic").gives_nothing(),
        Route::new("POST /v1/admin/assignments", Admin, assign, "Assign a topic, with a due time")
            .takes::<NewAssignment>()
            .gives::<Assignment>(201),
        Route::new("POST /v1/admin/assignments/{id}/close", Admin, close, "Close an assignment now").gives_nothing(),
        Route::new("GET /v1/admin/bill", Admin, bill, "The model's usage and cost")
            .options(&["month"])
            .gives::<Bill>(200),
        Route::new("PUT /v1/admin/bill/terms", Admin, set_terms, "Set the prices and the monthly budget")
            .takes::<Terms>()
            .gives::<Bill>(200),
        Route::new("GET /v1/me/group", Member, standing, "Your assignments, streak and ranking").gives::<Standing>(200),
        Route::new("PUT /v1/me/ranking", Member, set_ranking, "Join or leave the weekly ranking")
            .takes::<Ranking>()
            .gives::<Standing>(200),
    ]
}

fn overview(call: &Call) -> Result<Handled> {
    let language = decode::language(call.request.query())?.unwrap_or(Language::English);
    Handled::on(&call.app.exports, move |app, _| Ok(Response::json(200, &app.group.overview(language)?)))
}

fn export(call: &Call) -> Result<Handled> {
    let name = decode::parameter(call.request.query(), "table", Error::BadTable)?.unwrap_or("members".to_owned());
    let (table, month) = (Table::from_str(&name, true).or(Err(Error::BadTable))?, month(call)?);
    Handled::on(&call.app.exports, move |app, _| {
        app.keep_in_step()?;
        let file = Response::new(200, CSV, app.group.csv(table, month)?);
        Ok(super::exports::attachment(file, &format!("{}.csv", name.to_lowercase())))
    })
}

fn import(call: &Call) -> Result<Handled> {
    let query = call.request.query();
    let name: String = decode::parameter(query, "name", Error::Internal)?.unwrap_or_default();
    let is_preview = decode::parameter(query, "preview", Error::BadPreview)?.unwrap_or(false);
    Handled::on(&call.app.files, move |app, request| {
        Ok(Response::json(200, &app.group.import(&name, &request.body, is_preview)?))
    })
}

fn remove_topic(call: &Call) -> Result<Handled> {
    let typed = percent_encoding::percent_decode_str(call.params.get("topic").unwrap_or_default()).decode_utf8_lossy();
    call.app.group.remove_topic(&typed).map(|()| Handled::Now(Response::empty(204)))
}

fn assign(call: &Call) -> Result<Handled> {
    Handled::json(201, &call.app.group.assign(call.body()?, call.app.practice.has_model())?)
}

fn close(call: &Call) -> Result<Handled> {
    call.app.group.close(call.id(Error::NoSuchAssignment)?).map(|()| Handled::Now(Response::empty(204)))
}

fn bill(call: &Call) -> Result<Handled> {
    call.app.keep_in_step()?;
    Handled::json(200, &call.app.group.bill(month(call)?)?)
}

fn set_terms(call: &Call) -> Result<Handled> {
    call.app.group.set_terms(&call.body()?)?;
    bill(call)
}

fn standing(call: &Call) -> Result<Handled> {
    Handled::json(200, &call.db().first(group::standing(call.member()))?.ok_or(Error::WrongKey)?)
}

fn set_ranking(call: &Call) -> Result<Handled> {
    call.db().all(group::join_ranking(call.member(), call.body::<Ranking>()?.joined))?;
    standing(call)
}

fn month(call: &Call) -> Result<Month> {
    Ok(decode::parameter(call.request.query(), "month", Error::BadMonth)?.unwrap_or_default())
}
