//! The contract's API, as far as interviews and benchmarks need it.

use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, FromRequestParts, Path, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde::Serialize;
use uuid::Uuid;
use viva::accounts::{check_grant, is_repeated_grant, new_member};
use viva::api::bodies::{Balance, Enrolled, Grant, Health, Interviews, Ledger, NewMember, Topics};
use viva::api::{self, decode};
use viva::cache::Snapshot;
use viva::choices::Language;
use viva::error::Error;
use viva::interview::NewInterview;
use viva::pool::RequestId;
use viva::practice::{KINDS, answer};
use viva::secret;
use viva::store::interviews::Start;
use viva::store::jobs::{self, NewJob};
use viva::store::statuses::{self, Interest};
use viva::store::{JobKey, accounts, failure, interviews, members};

use super::App;
use super::stores::run;

type Shared = State<&'static App>;
type Handled = Result<Reply, Reply>;

pub fn router(app: App) -> Router {
    Router::new()
        .route("/healthz", get(async || json(200, &Health { status: "ok" })))
        .route("/readyz", get(ready))
        .route("/openapi.json", get(async || Reply(api::openapi_reply())))
        .route("/v1/admin/members", post(enrol))
        .route("/v1/admin/members/{id}/grants", post(grant))
        .route("/v1/me", get(me))
        .route("/v1/me/ledger", get(ledger))
        .route("/v1/topics", get(topics))
        .route("/v1/interviews", post(start).get(list))
        .route("/v1/interviews/{id}", get(show).delete(delete))
        .route("/v1/interviews/{id}/answers/{n}", get(status).put(submit))
        .route("/v1/interviews/{id}/events", get(events))
        .fallback(async || Reply::from(Error::NoSuchPath))
        .layer(DefaultBodyLimit::max(decode::JSON_BYTES))
        // It lives as long as the process, so requests need not count references to it.
        .with_state(&*Box::leak(Box::new(app)))
}

async fn ready(app: Shared) -> Handled {
    if app.jobs.places.available_permits() == 0 {
        Err(Error::AnswerQueueFull.into())
    } else {
        json(200, &Health { status: "ok" })
    }
}

async fn enrol(app: Shared, headers: HeaderMap, body: Bytes) -> Handled {
    app.admin_key.check(header(&headers, "Authorization"))?;
    let NewMember { name, tokens } = decode::json(&body)?;
    let (member, access_token) = (new_member(&name, tokens)?, secret::generate());
    app.db.all(members::create(&member)).await?;
    app.db.all(accounts::add_token(member.id, secret::digest(&access_token), None)).await?;
    json(201, &Enrolled { id: member.id, access_token })
}

async fn grant(app: Shared, headers: HeaderMap, Path(id): Path<String>, body: Bytes) -> Handled {
    app.admin_key.check(header(&headers, "Authorization"))?;
    let (member, Grant { tokens, reference }) = (decode::id(&id, Error::NoSuchMember)?, decode::json(&body)?);
    let reference = check_grant(tokens, Some(&reference))?;
    let mut connection = app.db.connection().await?;
    let session = connection.transaction().await.map_err(failure)?;
    let balance = run(&session, members::lock(member)).await?.pop().ok_or(Error::NoSuchMember)?;
    if let Some(reference) = reference
        && is_repeated_grant(run(&session, members::granted(member, reference)).await?.pop(), tokens)?
    {
        return json(200, &Balance { tokens: balance });
    }
    run(&session, members::grant(member, tokens, reference)).await?;
    session.commit().await.map_err(failure)?;
    json(200, &Balance { tokens: balance + tokens })
}

async fn me(app: Shared, Caller(member): Caller) -> Handled {
    json(200, &app.lookups.call(member, Error::TooManyReads).await?)
}

async fn ledger(app: Shared, Caller(member): Caller, uri: Uri) -> Handled {
    let page = decode::page(uri.query().unwrap_or_default())?;
    json(200, &Ledger::new(app.db.all(members::ledger(member, page)).await?, page))
}

async fn topics(app: Shared, _: Caller) -> Handled {
    json(
        200,
        &Topics::new(
            &app.jobs.practice.bank.get(),
            Some(Default::default()),
            Language::English,
            app.jobs.practice.grader.kind(),
        ),
    )
}

async fn start(app: Shared, Caller(member): Caller, headers: HeaderMap, body: Bytes) -> Handled {
    let request: NewInterview = decode::json(&body)?;
    let plan = request.plan(Uuid::new_v4(), &app.jobs.practice.bank.get(), true)?;
    let once = decode::idempotency(header(&headers, "Idempotency-Key"), &request)?;
    let (request, quota) = (Start { member, plan: plan.into(), once }, app.jobs.holder.quota);
    if let Some(interview) = app.starts.call(request.clone(), Error::TooManyReads).await? {
        return json(201, &interview);
    }
    let request = super::recalling(&app.db, &app.jobs, vec![&request]).await?.remove(0);
    let started = app.db.first(interviews::start(&request, quota)).await?.ok_or(Error::Internal)?;
    if let Some(started_at) = started.started_at {
        return json(201, &request.plan.started(started_at));
    }
    let earlier = app.db.first(interviews::started_by(member, request.once.ok_or(started.refusal(quota))?)).await?;
    json(201, &earlier.ok_or(started.refusal(quota))?)
}

async fn list(app: Shared, Caller(member): Caller, uri: Uri) -> Handled {
    let page = decode::page(uri.query().unwrap_or_default())?;
    json(200, &Interviews::new(app.db.all(interviews::list(member, page, false)).await?, page))
}

async fn show(app: Shared, Caller(member): Caller, Path(id): Path<String>) -> Handled {
    json(
        200,
        &app.db
            .first(interviews::find(member, decode::id(&id, Error::NoSuchInterview)?))
            .await?
            .ok_or(Error::NoSuchInterview)?,
    )
}

async fn submit(app: Shared, caller: Caller, path: Path<(String, String)>, body: Bytes) -> Handled {
    let answer = NewJob { request: Some(RequestId::random()), ..decode::answer(key(caller, &path)?, &body)? };
    Ok(Reply(api::submit_reply(app.jobs.submit(answer).await)))
}

async fn status(app: Shared, caller: Caller, path: Path<(String, String)>, uri: Uri) -> Handled {
    let wait: Duration = decode::wait(uri.query().unwrap_or_default())?;
    Ok(Reply(api::status_reply(app.statuses.status(key(caller, &path)?, wait).await)))
}

async fn events(
    app: Shared,
    Caller(member): Caller,
    headers: HeaderMap,
    Path(id): Path<String>,
) -> Result<Response, Reply> {
    let (subject, token) =
        (decode::id(&id, Error::NoSuchInterview)?, decode::bearer(header(&headers, "Authorization"))?);
    let latest =
        app.db.first(statuses::latest_version(&KINDS, member, subject)).await?.ok_or(Error::NoSuchInterview)?;
    let interest = Interest { member, subject, kind: None, n: None, since: (latest - 1).max(0) };
    Ok(([("Content-Type", "text/event-stream")], app.statuses.follow(interest, token).await).into_response())
}

async fn delete(app: Shared, Caller(member): Caller, Path(id): Path<String>) -> Handled {
    let (id, mut connection) = (decode::id(&id, Error::NoSuchInterview)?, app.db.connection().await?);
    let session = connection.transaction().await.map_err(failure)?;
    let locked = run(&session, interviews::lock_for_change(member)).await?.pop().ok_or(Error::Internal)?;
    run(&session, interviews::find_whole(member, id)).await?.pop().ok_or(Error::NoSuchInterview)?;
    let (charged, mut gone) = (run(&session, jobs::cancel(member, id)).await?.pop(), Vec::new());
    for &kind in &KINDS.all {
        let numbers = run(&session, jobs::erase(kind, id, charged.as_ref())).await?.into_iter();
        gone.extend(numbers.map(|n| Snapshot::deleted(JobKey { kind, member, subject: id, n }, locked.version)));
    }
    run(&session, interviews::delete(member, id)).await?;
    session.commit().await.map_err(failure)?;
    drop(connection);
    app.statuses.announce(&gone).await;
    Ok(Reply(viva::http::Response::empty(204)))
}

struct Caller(Uuid);

impl FromRequestParts<&'static App> for Caller {
    type Rejection = Reply;

    async fn from_request_parts(request: &mut Parts, app: &&'static App) -> Result<Self, Reply> {
        let token = decode::bearer(header(&request.headers, "Authorization"))?;
        if let Some(member) = app.logins.get(&token) {
            return Ok(Self(member));
        }
        let member = app.db.first(accounts::bearer(token)).await?.ok_or(Error::WrongKey)?.member;
        app.logins.insert(token, member);
        Ok(Self(member))
    }
}

fn key(Caller(member): Caller, (id, n): &(String, String)) -> Result<JobKey, Error> {
    Ok(answer::key(member, decode::id(id, Error::NoSuchInterview)?, decode::turn_number(n)?))
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn json(status: u16, body: &impl Serialize) -> Handled {
    Ok(Reply(viva::http::Response::json(status, body)))
}

/// viva's own replies, so that both builds send the same documents.
struct Reply(viva::http::Response);

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self(viva::http::problem(&error))
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let head = Response::builder().status(self.0.status).header("X-Request-Id", RequestId::random().to_string());
        let head = self.0.headers.iter().fold(head, |head, (name, value)| head.header(*name, &**value));
        head.body(Body::from(self.0.body)).expect("viva's headers are valid")
    }
}
