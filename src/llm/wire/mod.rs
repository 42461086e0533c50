//! The three providers' protocols and the retry rules, with no IO, so that any HTTP client can carry them.
//!
//! [`Wire::call`] starts a [`Call`]. Send its [`request`](Call::request) and give the response to
//! [`decode`](Call::decode). After a [`Setback`], [`wait_after`](Call::wait_after) says when to go round again.

mod call;
mod decode;
mod encode;
mod errors;
mod extract;
mod limits;

use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, ensure};
pub use call::{Call, Retry, Setback};
use encode::{Dialect, SchemaText};
pub use extract::json_object;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, Method, Uri};
pub(super) use limits::Limits;
use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::{Position, Url};

use super::aws::Signer;
use crate::prompt::{Prompt, Schema};
use crate::text;

/// The most bytes of a response's body that are worth reading.
pub const REPLY_LIMIT: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    OpenAi,
    Anthropic,
    Bedrock,
}

pub(super) enum Auth {
    None,
    Key(String),
    Signed(Signer),
}

/// One model at one address. `Display` names them, without secrets.
pub struct Wire {
    protocol: Protocol,
    model: String,
    url: Url,
    uri: Uri,
    headers: HeaderMap,
    auth: Auth,
    limits: Limits,
    /// What the server is known to take.
    dialect: Mutex<Dialect>,
    schemas: Mutex<Vec<Arc<SchemaText>>>,
}

impl Wire {
    pub(super) fn new(
        protocol: Protocol,
        base: &Url,
        is_vendor: bool,
        model: &str,
        auth: Auth,
        limits: Limits,
    ) -> anyhow::Result<Self> {
        let url = protocol.endpoint(base, model);
        let uri = url[..Position::AfterQuery].parse().context("--llm-url is not a usable URL")?;
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if protocol == Protocol::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        if let Auth::Key(key) = &auth {
            let is_plain = key.bytes().all(|byte| byte.is_ascii_graphic());
            ensure!(is_plain, "the key for --llm {protocol} holds a space or a character outside ASCII");
            let (name, value) = match protocol {
                Protocol::Anthropic => (http::HeaderName::from_static("x-api-key"), key.clone()),
                _ => (AUTHORIZATION, format!("Bearer {key}")),
            };
            let mut value = HeaderValue::try_from(value)?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        // OpenAI's reasoning models refuse the older name of the limit; several other servers ignore the newer one.
        let dialect = Mutex::new(Dialect { native_schema: true, newer_limit_name: is_vendor });
        Ok(Self { protocol, model: model.into(), url, uri, headers, auth, limits, dialect, schemas: Mutex::default() })
    }

    pub fn call<'a>(&'a self, prompt: &'a Prompt) -> Call<'a> {
        Call::new(self, prompt)
    }

    /// Addresses `body` to the model, and adds the key or a signature dated `now`.
    pub fn request(&self, body: Vec<u8>, now: SystemTime) -> http::Request<Vec<u8>> {
        let mut request = http::Request::new(body);
        *request.method_mut() = Method::POST;
        *request.uri_mut() = self.uri.clone();
        *request.headers_mut() = self.headers.clone();
        if let Auth::Signed(signer) = &self.auth {
            signer.sign(&mut request, now);
        }
        request
    }

    /// Where requests go.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The tokens that `system` and `user` may take together, when `--llm-context` is set.
    pub fn prompt_budget(&self) -> Option<usize> {
        self.limits.prompt_budget()
    }

    /// Without the query, which some gateways use for a key.
    fn shown_url(&self) -> &str {
        &self.url[..Position::AfterPath]
    }

    fn schema_text(&self, schema: &'static Schema) -> Arc<SchemaText> {
        let mut known = self.schemas.lock();
        let index = known.iter().position(|text| std::ptr::eq(text.schema, schema)).unwrap_or_else(|| {
            known.push(Arc::new(SchemaText::new(self.protocol, schema)));
            known.len() - 1
        });
        known[index].clone()
    }

    /// A provider's message as one short line without our secrets.
    fn scrub(&self, message: &str) -> String {
        let hide = |message: String, secret: &str| message.replace(secret, "[key]");
        let message = text::printable(message);
        let message = match &self.auth {
            Auth::None => message,
            Auth::Key(key) => hide(message, key),
            Auth::Signed(signer) => signer.secrets().fold(message, hide),
        };
        text::prefix(message.trim(), 500).to_owned()
    }
}

impl fmt::Display for Wire {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} model {} at {}", self.protocol, text::printable(&self.model), self.shown_url())
    }
}

impl Protocol {
    /// Takes a base with or without its last slash, its `/v1`, or the whole endpoint pasted in.
    fn endpoint(self, base: &Url, model: &str) -> Url {
        const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
        let path = base.path().trim_end_matches('/');
        let mut url = base.clone();
        url.set_path(&match self {
            Self::OpenAi if path.is_empty() => "/v1/chat/completions".into(),
            Self::OpenAi => format!("{}/chat/completions", path.trim_end_matches("/chat/completions")),
            Self::Anthropic => format!("{}/v1/messages", path.trim_end_matches("/messages").trim_end_matches("/v1")),
            Self::Bedrock => format!("{path}/model/{}/converse", utf8_percent_encode(model, SEGMENT)),
        });
        url
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Bedrock => "bedrock",
        })
    }
}
