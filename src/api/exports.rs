//! A member's interviews as a file to keep, and to bring to another server.

use std::io::Write;
use std::sync::Arc;

use super::auth::Caller;
use super::bodies::{Imported, Upload};
use super::{Call, Handled, Resources, decode};
use crate::error::{Error, Result};
use crate::http::{Download, Response, problem};
use crate::interview::report::markdown::Markdown;
use crate::interview::{Interview, Report};
use crate::pool::Seat;
use crate::practice::moves;
use crate::store::Page;
use crate::store::interviews::{self, Listed};

pub const MARKDOWN: &str = "text/markdown; charset=utf-8";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Json,
    Markdown,
}

pub fn one(call: &Call) -> Result<Handled> {
    let (format, interview) = (Format::asked(call)?, call.interview()?);
    let mut file = Vec::new();
    let name = format!("interview-{}", interview.id);
    format.write(&mut file, interview);
    Ok(Handled::Now(format.attach(file, &name)))
}

/// The first page is read before the head is sent, so that a failure there is an ordinary error.
pub fn all(call: &Call) -> Result<Handled> {
    let (format, caller) = (Format::asked(call)?, call.caller());
    Handled::queued(&call.app.exports, move |app, _, responder, seat| {
        let mut export = Export { app, caller, format, has_begun: false };
        match export.read(Page::first(decode::LARGEST_LIMIT)) {
            Err(error) => responder.send(problem(&error)),
            Ok((file, None)) => responder.send(format.attach(file, "interviews")),
            Ok((start, Some(next))) => {
                if let Some(download) = responder.download(format.attach(start, "interviews")) {
                    export.go_on(download, next, seat);
                }
            }
        }
    })
}

pub fn import(call: &Call) -> Result<Handled> {
    let member = call.member();
    Handled::on(&call.app.files, move |app, request| {
        let mut interviews: Vec<Interview> = match decode::json(&request.body)? {
            Upload { interviews: Some(interviews) } => interviews,
            // The export of one interview.
            Upload { interviews: None } => vec![decode::json(&request.body)?],
        };
        let held = interviews.extract_if(.., |interview| interview.held).count();
        let (given, imported) = (interviews.len(), moves::import(&app.pools.requests, member, app.quota, interviews)?);
        Ok(Response::json(200, &Imported { imported, present: given - imported, held }))
    })
}

/// Reads a page only once the client has taken the one before. In between it holds no thread and no connection.
struct Export {
    app: Arc<Resources>,
    caller: Caller,
    format: Format,
    has_begun: bool,
}

impl Export {
    fn go_on(self, download: Download, page: Page, seat: Seat) {
        download.when_sent(move |download| seat.run(move |seat| self.send(download, page, seat)));
    }

    fn send(mut self, download: Download, page: Page, seat: Seat) {
        // A download can last for hours, and must not outlast its key.
        match self.app.accounts.authenticate(self.caller.token).and_then(|_| self.read(page)) {
            Ok((piece, next)) => {
                download.write(piece);
                match next {
                    Some(page) => self.go_on(download, page, seat),
                    None => download.finish(),
                }
            }
            Err(error) => log::warn!("an export is cut short: {error}"),
        }
    }

    /// That page's part of the file, and the next page.
    fn read(&mut self, page: Page) -> Result<(Vec<u8>, Option<Page>)> {
        let [opening, separator, closing] = match self.format {
            Format::Json => ["{\"interviews\":[\n", ",\n", "\n],\"next\":null}\n"],
            Format::Markdown => ["", "---\n\n", ""],
        };
        let rows = self.app.pools.requests.all(interviews::list(self.caller.member, page, false))?;
        let (mut piece, next) = (Vec::from(if self.has_begun { "" } else { opening }), Listed::next_page(&rows, page));
        for row in rows {
            if std::mem::replace(&mut self.has_begun, true) {
                piece.extend(separator.as_bytes());
            }
            self.format.write(&mut piece, row.interview);
        }
        if next.is_none() {
            piece.extend(closing.as_bytes());
        }
        Ok((piece, next))
    }
}

impl Format {
    fn asked(call: &Call) -> Result<Self> {
        Ok(decode::parameter(call.request.query(), "format", Error::BadFormat)?.unwrap_or(Self::Json))
    }

    fn write(self, file: &mut Vec<u8>, interview: Interview) {
        let written = match self {
            Self::Json => serde_json::to_writer(file, &interview).map_err(Into::into),
            Self::Markdown => write!(file, "{}", Markdown(&Report::of(interview))),
        };
        written.expect("writing to memory cannot fail");
    }

    fn attach(self, file: Vec<u8>, name: &str) -> Response {
        let (media_type, extension) = if self == Self::Json { ("application/json", "json") } else { (MARKDOWN, "md") };
        attachment(Response::new(200, media_type, file), &format!("{name}.{extension}"))
    }
}

pub fn attachment(file: Response, name: &str) -> Response {
    file.with_header("Content-Disposition", format!("attachment; filename=\"viva-{name}\""))
        .with_header("X-Content-Type-Options", "nosniff")
        .with_header("Cache-Control", "no-store")
}

impl std::str::FromStr for Format {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        match text.to_ascii_lowercase().as_str() {
            "json" => Ok(Self::Json),
            "markdown" | "md" => Ok(Self::Markdown),
            _ => Err(()),
        }
    }
}
