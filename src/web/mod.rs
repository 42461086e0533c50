//! The page, embedded in the binary.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::choices::Language;
use crate::http::Response;
use crate::words::errors;

/// Trusted Types make the browser refuse `innerHTML` and its kin, so text cannot become markup by mistake.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

/// Unlike a whole embedded directory, `include_bytes!` makes cargo rebuild when a file changes.
macro_rules! files {
    ($($path:literal)+) => { &[$(($path, include_bytes!(concat!("page", $path)))),+] };
}

const FILES: &[(&str, &[u8])] = files! {
    "/index.html" "/icon.svg"
    "/styles/base.css" "/styles/controls.css" "/styles/views.css"
    "/main.js" "/api.js" "/checks.js" "/controls.js" "/dom.js" "/drafts.js" "/editor.js" "/live.js" "/markup.js"
    "/problem.js" "/prose.js" "/request.js" "/session.js" "/storage.js" "/waiting.js"
    "/words/index.js" "/words/en.js" "/words/ko.js"
    "/views/account.js" "/views/chart.js" "/views/composer.js" "/views/entry.js" "/views/frame.js"
    "/views/history.js" "/views/home.js" "/views/interview.js" "/views/link.js" "/views/parts.js"
    "/views/findings.js" "/views/progress.js" "/views/report.js" "/views/setup.js" "/views/turn.js"
    "/views/documents.js" "/views/options.js" "/views/talk.js" "/views/timer.js"
    "/views/own-data.js" "/views/standing.js" "/group/index.js" "/group/assignments.js" "/group/bill.js"
    "/group/members.js" "/group/misses.js" "/group/parts.js" "/group/topics.js"
    "/voice/capture.js" "/voice/delivery.js" "/voice/dictation.js" "/voice/index.js" "/voice/microphone.js"
    "/voice/panel.js" "/voice/pauses.js" "/voice/reader.js" "/voice/recording.js" "/voice/wav.js"
    "/voice/words.js" "/voice/en.js" "/voice/ko.js" "/voice/voice.css"
};

/// A module rather than JSON, so that the page has it before any request can fail.
static ERRORS: LazyLock<String> = LazyLock::new(|| {
    let catalogues = Language::ALL.iter().map(|&language| (language.as_str(), errors::of(language)));
    format!("export const catalogues = {};\n", serde_json::json!(BTreeMap::from_iter(catalogues)))
});

/// The reply to `GET path`, if that is the page or one of its files.
pub fn asset(path: &str) -> Option<Response> {
    let path = if path == "/" { "/index.html" } else { path };
    let body = match path {
        "/words/errors.js" => ERRORS.as_bytes(),
        _ => FILES.iter().find(|(name, _)| *name == path)?.1,
    };
    let media_type = match path.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    // The files are small, so fetching them at each visit is a cheap way never to mix two versions.
    let response = Response::new(200, media_type, body)
        .with_header("Cache-Control", "no-cache")
        .with_header("Content-Security-Policy", POLICY)
        .with_header("Cross-Origin-Opener-Policy", "same-origin")
        .with_header("Cross-Origin-Resource-Policy", "same-origin")
        .with_header("Referrer-Policy", "same-origin")
        .with_header("X-Content-Type-Options", "nosniff");
    Some(response)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_listed_files_are_served() {
        assert!(asset("/").unwrap().body.starts_with(b"<!doctype html>"));
        for path in ["", "/views", "/../mod.rs", "/views/../main.js", "/types.d.ts"] {
            assert!(asset(path).is_none(), "{path}");
        }
    }
}
