//! The page, embedded in the binary.

use crate::http::Response;

/// The reply to `GET path`, if that is the page or one of its files.
pub fn asset(_path: &str) -> Option<Response> {
    None
}
