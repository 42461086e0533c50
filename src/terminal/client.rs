//! Calls to the server.

use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::Url;
use uuid::Uuid;

use super::{Refusal, Screen};
use crate::api::bodies::SignIn;
use crate::llm;

const TIMEOUT: Duration = Duration::from_secs(60);
/// How long a server may be away, as it is during a restart.
const PATIENCE: Duration = Duration::from_secs(120);
const RETRY_AFTER: Duration = Duration::from_secs(1);
/// Twenty of the longest interviews, with room to spare.
const REPLY_BYTES: u64 = 256 << 20;

pub struct Client {
    agent: ureq::Agent,
    url: Url,
    token: Option<String>,
    /// Whether the token is a session that was opened for this run, and so ends with it.
    owns_session: bool,
    pub screen: Screen,
}

type Reply = http::Response<Vec<u8>>;

impl Client {
    /// Fails at once if no viva answers there, since a wrong address is not worth waiting for.
    pub fn reach(url: Url, screen: Screen) -> anyhow::Result<Self> {
        let client = Self {
            agent: llm::agent_config(&url, TIMEOUT).build().into(),
            url,
            token: None,
            owns_session: false,
            screen,
        };
        let health =
            client.try_once("GET /healthz", &[], None).and_then(|reply| client.read::<serde_json::Value>(reply));
        health.with_context(|| (screen.words().no_server)(&client.url))?;
        Ok(client)
    }

    pub fn with_token(mut self, token: String) -> anyhow::Result<Self> {
        // Such a header could never be sent, which would look like a server that is away.
        ensure!(token.bytes().all(|byte| byte.is_ascii_graphic()), self.screen.words().malformed_token);
        self.token = Some(token);
        Ok(self)
    }

    pub fn with_session(mut self, token: String) -> anyhow::Result<Self> {
        self.owns_session = true;
        self.with_token(token)
    }

    /// The session's cookie serves as a bearer token too.
    pub fn sign_in(self, name: String, password: String) -> anyhow::Result<Self> {
        let body = serde_json::to_vec(&SignIn { name: Some(name), password: Some(password), link: None })?;
        let reply = self.try_once("POST /v1/session", &body, None)?;
        let cookie = reply.headers().get("Set-Cookie").and_then(|value| value.to_str().ok());
        let token = cookie.and_then(|text| Some(cookie::Cookie::parse(text).ok()?.value().to_owned()));
        self.read::<serde_json::Value>(reply)?;
        let token = token.context(self.screen.words().foreign_reply)?;
        self.with_session(token)
    }

    /// `route` reads like `GET /v1/me`.
    pub fn call<T: DeserializeOwned>(&self, route: &str) -> anyhow::Result<T> {
        self.send_bytes(route, &[])
    }

    pub fn send<T: DeserializeOwned>(&self, route: &str, body: &impl Serialize) -> anyhow::Result<T> {
        self.send_bytes(route, &serde_json::to_vec(body)?)
    }

    /// Every request here is safe to repeat, so it is sent until it is answered.
    pub fn send_bytes<T: DeserializeOwned>(&self, route: &str, body: &[u8]) -> anyhow::Result<T> {
        let (key, started) = (Uuid::new_v4(), Instant::now());
        let mut waiting = self.screen.activity();
        loop {
            match self.try_once(route, body, Some(key)) {
                Ok(reply) if !matches!(reply.status().as_u16(), 502..=504) => return self.read(reply),
                outcome if started.elapsed() > PATIENCE => {
                    let cause = outcome
                        .and_then(|reply| self.read::<()>(reply))
                        .err()
                        .map_or(String::new(), |error| error.to_string());
                    return Err(anyhow!(cause).context((self.screen.words().stopped_answering)(&self.url)));
                }
                _ => waiting.show(self.screen.words().waiting_for_server),
            }
            std::thread::sleep(RETRY_AFTER);
        }
    }

    fn try_once(&self, route: &str, body: &[u8], key: Option<Uuid>) -> anyhow::Result<Reply> {
        let (head, body) = self.agent.run(self.request(route, key)?.body(body)?)?.into_parts();
        Ok(Reply::from_parts(head, body.into_with_config().limit(REPLY_BYTES).read_to_vec()?))
    }

    /// Gives what opens a stream of events, on any thread.
    pub fn events(&self, path: &str) -> anyhow::Result<impl Fn() -> Option<ureq::BodyReader<'static>> + Send + use<>> {
        let (agent, request) = (self.agent.clone(), self.request(&format!("GET {path}"), None)?.body(())?);
        Ok(move || Some(agent.run(request.clone()).ok()?.into_body().into_reader()))
    }

    fn request(&self, route: &str, key: Option<Uuid>) -> anyhow::Result<http::request::Builder> {
        let (method, path) = route.split_once(' ').expect("a route has a method and a path");
        let mut request = http::Request::builder().method(method).uri(self.url.join(path)?.as_str());
        request = match &self.token {
            Some(token) => request.header("Authorization", format!("Bearer {token}")),
            None => request.header("Origin", self.url.origin().ascii_serialization()),
        };
        if let Some(key) = key {
            request = request.header("Idempotency-Key", key.to_string());
        }
        Ok(request)
    }

    fn read<T: DeserializeOwned>(&self, reply: Reply) -> anyhow::Result<T> {
        if reply.status().is_success() {
            return serde_json::from_slice(reply.body()).context(self.screen.words().foreign_reply);
        }
        Err(Refusal::new(reply.status().as_u16(), reply.body(), self.screen).into())
    }
}

impl Drop for Client {
    /// If this fails, the session expires like any other.
    fn drop(&mut self) {
        if self.owns_session {
            let _ = self.try_once("DELETE /v1/session", &[], None);
        }
    }
}
