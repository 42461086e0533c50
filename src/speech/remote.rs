//! An OpenAI-compatible `/audio/transcriptions`.

use std::fmt;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use ureq::unversioned::multipart::{Form, Part};
use url::Url;

use super::{Allowance, Listener, audio};
use crate::choices::Language;
use crate::error::{Error, Result};
use crate::flags::{unquoted, variable, web_url};
use crate::llm;
use crate::whisper::{Phrase, Piece};

/// For one piece.
const TIMEOUT: Duration = Duration::from_secs(50);
const REPLY_BYTES: u64 = 64 << 10;
const PATH: &str = "/audio/transcriptions";

pub struct Remote {
    url: Url,
    model: String,
    key: Option<String>,
    agent: ureq::Agent,
    allowance: Allowance,
}

#[derive(serde::Deserialize)]
struct Reply {
    text: String,
}

impl Remote {
    /// Takes a base with or without its `/v1`, or the whole endpoint. Errors leave it out, since people put keys in URLs.
    pub fn new(base: &str, model: &str, allowance: Allowance) -> anyhow::Result<Self> {
        let mut url = web_url(unquoted(base)).context("--speech-url must be an http:// or https:// URL")?;
        ensure!(!url.authority().contains('@'), "--speech-url cannot hold a user: put the key in VIVA_SPEECH_KEY");
        let path = Some(url.path().trim_end_matches('/')).filter(|path| !path.is_empty()).unwrap_or("/v1");
        url.set_path(&format!("{}{PATH}", path.trim_end_matches(PATH)));
        if url.scheme() == "http" && !llm::is_loopback(&url) {
            log::warn!("--speech-url is not https: recordings and any key cross the network unencrypted");
        }
        let key = variable("VIVA_SPEECH_KEY");
        let is_plain = key.iter().flat_map(|key| key.bytes()).all(|byte| byte.is_ascii_graphic());
        ensure!(is_plain, "VIVA_SPEECH_KEY holds a space or a character outside ASCII");
        let agent = llm::agent_config(&url, TIMEOUT);
        Ok(Self { url, model: model.into(), key, agent: agent.build().into(), allowance })
    }

    /// No error has the server's words, which may quote what was said.
    fn call(&self, piece: &Piece) -> anyhow::Result<String> {
        let file = audio::to_wav(piece.samples, piece.rate);
        let language = if self.model.contains("gpt-transcribe") { "languages[]" } else { "language" };
        let fields = [
            ("model", self.model.as_str()),
            (language, piece.language.as_str()),
            ("prompt", piece.context),
            ("response_format", "json"),
        ];
        let fields = fields.into_iter().filter(|(_, value)| !value.is_empty());
        let form = fields.fold(Form::new(), |form, (name, value)| form.text(name, value));
        let form = form.part("file", Part::bytes(&file).file_name("speech.wav").mime_str("audio/wav")?);
        let mut request = self.agent.post(self.url.as_str());
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = request.send(form).map_err(|error| match error {
            ureq::Error::Protocol(_) => anyhow!("the reply is not valid HTTP"),
            error => error.into(),
        })?;
        let advice = match response.status().as_u16() {
            401 | 403 => ": check VIVA_SPEECH_KEY",
            400 | 404 => ": check --speech-url and --speech-model",
            _ => "",
        };
        ensure!(response.status().is_success(), "it answered {}{advice}", response.status());
        let body = response.body_mut().with_config().limit(REPLY_BYTES).read_to_vec()?;
        Ok(serde_json::from_slice::<Reply>(&body).ok().context("its reply is not JSON with a `text`")?.text)
    }
}

impl Listener for Remote {
    fn workers(&self) -> usize {
        8
    }

    fn allowance(&self) -> Option<&Allowance> {
        Some(&self.allowance)
    }

    fn check(&self) -> anyhow::Result<String> {
        let silence = Piece { samples: &[0; 16_000], rate: 16_000, language: Language::English, context: "" };
        self.call(&silence).map(|_| self.to_string()).with_context(|| format!("cannot use {self}"))
    }

    fn hear(&self, piece: &Piece) -> Result<Vec<Phrase>> {
        self.call(piece).map(|text| vec![Phrase { text, until: None }]).map_err(|error| {
            log::warn!("{self} failed: {error:#}");
            Error::SpeechServerFailed
        })
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} at {}", self.model, self.url.origin().ascii_serialization())
    }
}
