//! Every operation of the API.

use std::collections::BTreeMap;

use super::bodies::{
    Balance, Document, Enrolled, Grant, Health, Hint, Imported, Interviews, Invitations, Join, Ledger, Link, Members,
    NewAnswer, NewMember, NewPassword, NewRemark, Requirements, SignIn, Ticks, Topics, Upload,
};
use super::markup::WithMarkup;
use super::route::Access::{Admin, Anyone, Browser, Member, MemberOrBrowser};
use super::route::Route;
use super::{
    admin, exports, group, health, interviews, jobs, links, me, metrics, openapi, practice, sessions, transcriptions,
};
use crate::accounts::Invitation;
use crate::interview::{Aside, Interview, NewInterview, Progress, Report, Review, Status};
use crate::store::members;

/// The paths that take a file.
pub const UPLOADS: [&str; 3] = ["/v1/documents", "/v1/me/import", group::TOPICS];
/// It takes a larger one.
pub const TRANSCRIPTIONS: &str = "/v1/transcriptions";

const PAGED: &[&str] = &["limit", "cursor"];

pub fn by_path() -> BTreeMap<&'static str, Vec<Route>> {
    let mut paths = BTreeMap::<_, Vec<_>>::new();
    for route in
        [operating(), accounts(), interviewing(), talking(), practising(), group::routes()].into_iter().flatten()
    {
        paths.entry(route.path).or_default().push(route);
    }
    paths
}

fn operating() -> Vec<Route> {
    vec![
        Route::new("GET /healthz", Anyone, health::alive, "Whether the process serves requests").gives::<Health>(200),
        Route::new("GET /readyz", Anyone, health::ready, "Whether it can take an answer").gives::<Health>(200),
        Route::new("GET /openapi.json", Anyone, openapi::document, "This document").gives::<serde_json::Value>(200),
        Route::new("GET /metrics", Admin, metrics::scrape, "What requests wait for").gives_text(metrics::MEDIA_TYPE),
        Route::new("POST /v1/admin/members", Admin, admin::enrol, "Make a member with a key")
            .takes::<NewMember>()
            .gives::<Enrolled>(201),
        Route::new("GET /v1/admin/members", Admin, admin::list, "List the members")
            .options(PAGED)
            .gives::<Members>(200),
        Route::new("POST /v1/admin/members/{id}/grants", Admin, admin::grant, "Add tokens, once for each reference")
            .takes::<Grant>()
            .gives::<Balance>(200),
        Route::new("POST /v1/admin/invitations", Admin, admin::invite, "Make an invitation link")
            .takes::<Invitation>()
            .gives::<Link>(201),
        Route::new("GET /v1/admin/invitations", Admin, admin::invitations, "List the open invitations")
            .gives::<Invitations>(200),
        Route::new("DELETE /v1/admin/invitations/{invitation}", Admin, admin::cancel_invitation, "Cancel one")
            .gives_nothing(),
        Route::new("DELETE /v1/admin/members/{id}", Admin, admin::remove, "Remove a member, and erase their texts")
            .gives_nothing(),
    ]
}

fn accounts() -> Vec<Route> {
    vec![
        Route::new("POST /v1/members", Browser, sessions::join, "Join by invitation, and sign in")
            .takes::<Join>()
            .gives::<members::Member>(201),
        Route::new("POST /v1/session", Browser, sessions::sign_in, "Sign in, which sets the cookie")
            .takes::<SignIn>()
            .gives::<members::Member>(201),
        Route::new("DELETE /v1/session", Member, sessions::sign_out, "Revoke this session or key").gives_nothing(),
        Route::new("POST /v1/links/check", MemberOrBrowser, links::check, "Whom a link signs in, without using it")
            .takes::<links::LinkToCheck>()
            .gives::<links::OpenLink>(200),
        Route::new("PUT /v1/me/password", Member, sessions::set_password, "Set a password, and end other sessions")
            .takes::<NewPassword>()
            .gives_nothing(),
        Route::new("GET /v1/me", Member, me::show, "The member and their balance").gives::<members::Member>(200),
        Route::new("DELETE /v1/me/account", Member, admin::leave, "Delete your account, and erase your texts")
            .gives_nothing(),
        Route::new("GET /v1/me/ledger", Member, me::ledger, "Every change to the balance")
            .options(PAGED)
            .gives::<Ledger>(200),
    ]
}

fn interviewing() -> Vec<Route> {
    vec![
        Route::new("GET /v1/topics", Member, interviews::topics, "The question bank's topics")
            .options(&["language", "kind"])
            .gives::<Topics>(200),
        Route::new("POST /v1/interviews", Member, interviews::start, "Start an interview, for free")
            .options(&["Idempotency-Key"])
            .takes::<NewInterview>()
            .gives::<Interview>(201),
        Route::new("GET /v1/interviews", Member, interviews::list, "List interviews")
            .options(&["limit", "cursor", "state"])
            .gives::<Interviews>(200),
        Route::new("GET /v1/interviews/{id}", Member, interviews::show, "Read an interview").gives::<Interview>(200),
        Route::new("DELETE /v1/interviews/{id}", Member, interviews::delete, "Erase it, and cancel a pending answer")
            .gives_nothing(),
        Route::new("PUT /v1/interviews/{id}/answers/{n}", Member, jobs::answer, "Answer, for one token once graded")
            .takes::<NewAnswer>()
            .gives::<Status>(202)
            .gives::<Status>(200),
        Route::new(
            "GET /v1/interviews/{id}/answers/{n}",
            Member,
            jobs::answer_status,
            "Read or wait for an answer's status",
        )
        .options(&["wait"])
        .gives::<Status>(200),
        Route::new("GET /v1/interviews/{id}/events", Member, jobs::events, "Each status, as an event")
            .gives_text(jobs::EVENT_STREAM),
    ]
}

fn talking() -> Vec<Route> {
    vec![
        Route::new("PUT /v1/interviews/{id}/remarks/{n}", Member, jobs::remark, "Ask or object, for one token")
            .takes::<NewRemark>()
            .gives::<Aside>(202)
            .gives::<Aside>(200),
        Route::new("GET /v1/interviews/{id}/remarks/{n}", Member, jobs::remark_status, "Read or wait for the reply")
            .options(&["wait"])
            .gives::<Aside>(200),
        Route::new("PUT /v1/interviews/{id}/questions/{n}", Member, jobs::question, "Have it written, for one token")
            .gives::<Aside>(202)
            .gives::<Aside>(200),
        Route::new("GET /v1/interviews/{id}/questions/{n}", Member, jobs::question_status, "Read or wait for it")
            .options(&["wait"])
            .gives::<Aside>(200),
    ]
}

fn practising() -> Vec<Route> {
    vec![
        Route::new("GET /v1/interviews/{id}/turns/{n}/hint", Member, practice::hint, "A hint")
            .options(&["markup"])
            .gives::<WithMarkup<Hint>>(200),
        Route::new(
            "GET /v1/interviews/{id}/turns/{n}/requirements",
            Member,
            practice::requirements,
            "A problem's requirements",
        )
        .gives::<Requirements>(200),
        Route::new("POST /v1/interviews/{id}/turns/{n}/skip", Member, practice::skip, "Skip the current question")
            .gives::<Interview>(200),
        Route::new(
            "POST /v1/interviews/{id}/turns/{n}/retake",
            Member,
            practice::retake,
            "Ask it again, as a new turn",
        )
        .gives::<Interview>(200),
        Route::new("PUT /v1/interviews/{id}/turns/{n}/points", Member, practice::tick, "Grade it by your own ticks")
            .takes::<Ticks>()
            .gives::<Interview>(200),
        Route::new("POST /v1/interviews/{id}/end", Member, practice::end, "End early").gives::<Interview>(200),
        Route::new("GET /v1/interviews/{id}/report", Member, practice::report, "How it went")
            .options(&["markup"])
            .gives::<WithMarkup<Report>>(200),
        Route::new("GET /v1/me/progress", Member, me::progress, "Grades over time and by topic")
            .options(&["language"])
            .gives::<Progress>(200),
        Route::new("GET /v1/me/review", Member, me::review, "Missed questions, and when each is due")
            .options(&["language"])
            .gives::<Review>(200),
        Route::new("GET /v1/interviews/{id}/export", Member, exports::one, "An interview as a file")
            .options(&["format"])
            .gives::<Interview>(200)
            .gives_text(exports::MARKDOWN),
        Route::new("GET /v1/me/export", Member, exports::all, "Every interview as one file")
            .options(&["format"])
            .gives::<Interviews>(200)
            .gives_text(exports::MARKDOWN),
        Route::new("POST /v1/me/import", Member, exports::import, "Add the interviews of a JSON export")
            .takes::<Upload>()
            .gives::<Imported>(200),
        Route::new("POST /v1/documents", Member, practice::read_document, "The text of a file, which is not stored")
            .takes_file("application/pdf")
            .takes_file("application/vnd.openxmlformats-officedocument.wordprocessingml.document")
            .takes_file("text/plain")
            .gives::<Document>(200),
        Route::new("POST /v1/transcriptions", Member, transcriptions::make, "The text of speech, which is not stored")
            .options(&["language", "interview"])
            .takes_file("audio/wav")
            .gives::<transcriptions::Transcription>(200),
    ]
}
