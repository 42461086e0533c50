//! The three providers' protocols and the retry rules, with no IO, so that any HTTP client can carry them.
//!
//! [`Wire::call`] starts a [`Call`]. Send its [`request`](Call::request) and give the response to
//! [`decode`](Call::decode). After a [`Setback`], [`wait_after`](Call::wait_after) says when to go round again.
//! For a stream, push the body into a [`LiveReply`], and give that to [`conclude`](Call::conclude).

mod address;
mod call;
mod decode;
mod dialect;
mod encode;
mod errors;
mod frames;
mod limits;
mod live;
mod plain_chunk;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Context;
pub use call::{Call, Retry, Setback};
use dialect::Dialect;
use encode::SchemaText;
use http::{HeaderMap, Method, Uri};
pub(super) use limits::Limits;
pub use live::{AMAZON_EVENTS, LiveReply};
use parking_lot::Mutex;
use serde_json::Value;
use url::{Position, Url};

use super::Variables;
use super::aws::Signer;
use super::reading::{Candidates, Doubt};
use crate::prompt::{Prompt, Schema};
use crate::text;

/// The most bytes of a response's body that are worth reading. A stream takes a few hundred for each token.
pub const REPLY_LIMIT: usize = 4 << 20;
/// A header's value that is shorter than this is no secret, and would match ordinary words.
const SHORTEST_SECRET: usize = 8;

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
    stream_uri: Uri,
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
        variables: Variables,
    ) -> anyhow::Result<Self> {
        let url = address::endpoint(protocol, base, model);
        let with_ending =
            |ending| [&url[..Position::AfterPath], ending, &url[Position::AfterPath..Position::AfterQuery]].concat();
        let parse = |ending| with_ending(ending).parse().context("--llm-url is not a usable URL");
        let (uri, stream_uri) = (parse("")?, parse(if protocol == Protocol::Bedrock { "-stream" } else { "" })?);
        let key = if let Auth::Key(key) = &auth { Some(key.as_str()) } else { None };
        let headers = address::headers(protocol, base, key, variables)?;
        // OpenAI's reasoning models refuse the older name of the limit; several other servers ignore the newer one.
        let dialect = Mutex::new(Dialect::new(is_vendor));
        Ok(Self {
            protocol,
            model: model.into(),
            url,
            uri,
            stream_uri,
            headers,
            auth,
            limits,
            dialect,
            schemas: Mutex::default(),
        })
    }

    /// A call for the one object that has any of the schema's fields.
    pub fn call<'a>(&'a self, prompt: &'a Prompt) -> Call<'a, Value> {
        Call::new(self, Cow::Borrowed(prompt), Box::new(Candidates::into_json))
    }

    /// A call for whatever `read` makes of the reply. After its first doubt, the model is asked once more.
    pub fn call_for<'a, T>(
        &'a self,
        prompt: Prompt,
        read: impl Fn(Candidates) -> Result<T, Doubt> + Send + Sync + 'a,
    ) -> Call<'a, T> {
        Call::new(self, Cow::Owned(prompt), Box::new(read))
    }

    /// Addresses `body` to the model, and adds the key or a signature dated `now`.
    pub fn request(&self, body: Vec<u8>, now: SystemTime) -> http::Request<Vec<u8>> {
        self.address(&self.uri, body, now)
    }

    fn address(&self, uri: &Uri, body: Vec<u8>, now: SystemTime) -> http::Request<Vec<u8>> {
        let mut request = http::Request::new(body);
        *request.method_mut() = Method::POST;
        *request.uri_mut() = uri.clone();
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
        let values = self.headers.values().filter(|value| value.is_sensitive());
        let words = values.filter_map(|value| value.to_str().ok()?.rsplit(' ').next());
        let message = words.filter(|word| word.len() >= SHORTEST_SECRET).fold(message, hide);
        text::prefix(message.trim(), 500).to_owned()
    }
}

impl fmt::Display for Wire {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} model {} at {}", self.protocol, text::printable(&self.model), self.shown_url())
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
