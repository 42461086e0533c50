//! The requests, in TOML, that drive a service with an API of its own.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, ensure};
use serde::Deserialize;

use super::Client;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RequestFile {
    /// Makes the service call the model.
    pub slow: Template,
    /// Should stay quick meanwhile.
    pub light: Template,
    /// Its reply relays the model's text as that is written.
    pub stream: Option<Template>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Template {
    method: Option<String>,
    path: String,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    #[serde(default)]
    body: String,
    #[serde(skip)]
    made: AtomicU64,
}

impl RequestFile {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        Self::parse(&viva::text::read_file(path)?).with_context(|| format!("{} is not a request file", path.display()))
    }

    fn parse(text: &str) -> anyhow::Result<Self> {
        let file: Self = toml::from_str(text)?;
        file.slow.check().context("in [slow]")?;
        file.light.check().context("in [light]")?;
        file.stream.iter().try_for_each(Template::check).context("in [stream]")?;
        Ok(file)
    }
}

impl Template {
    /// The next request, with each `{{n}}` replaced by its number.
    pub fn next(&self, client: &Client) -> Vec<u8> {
        let number = (self.made.fetch_add(1, Relaxed) + 1).to_string();
        let fill = |text: &str| text.replace("{{n}}", &number);
        let headers: String =
            self.headers.iter().map(|(name, value)| format!("{name}: {}\r\n", value.trim())).collect();
        client.request(&self.method(), &fill(self.path.trim()), &fill(&headers), &fill(&self.body))
    }

    fn method(&self) -> String {
        self.method.as_deref().unwrap_or(if self.body.is_empty() { "GET" } else { "POST" }).trim().to_uppercase()
    }

    fn check(&self) -> anyhow::Result<()> {
        const METHODS: [&str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];
        ensure!(METHODS.contains(&self.method().as_str()), "the method must be one of {}", METHODS.join(", "));
        let path = self.path.trim();
        ensure!(
            path.starts_with('/') && path.bytes().all(|byte| byte.is_ascii_graphic()),
            "the path {path:?} must start with / and be percent-encoded"
        );
        for (name, value) in &self.headers {
            let name = http::HeaderName::try_from(name).with_context(|| format!("{name:?} is not a header name"))?;
            ensure!(!value.trim().contains(char::is_control), "the value of {name} must be one line");
            let ours = matches!(name.as_str(), "host" | "content-length" | "transfer-encoding");
            ensure!(!ours, "leave out {name}: the harness frames the request");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIGHT: &str = "[light]\r\npath = ' /up '\r\n";

    #[test]
    fn requests_are_numbered_and_framed_by_their_bytes() {
        let text =
            format!("\u{feff}{LIGHT}[slow]\r\npath = '/ask/{{{{n}}}}'\r\nheaders.X-Key = 'k'\r\nbody = '한 {{{{n}}}}'");
        let path = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&path, text).unwrap();
        let (file, client) = (RequestFile::read(path.path()).unwrap(), Client::new(([127, 0, 0, 1], 9).into()));
        assert_eq!(file.light.next(&client), b"GET /up HTTP/1.1\r\nHost: 127.0.0.1:9\r\n\r\n");
        file.slow.next(&client);
        let second = "POST /ask/2 HTTP/1.1\r\nHost: 127.0.0.1:9\r\nX-Key: k\r\nContent-Length: 5\r\n\r\n한 2";
        assert_eq!(file.slow.next(&client), second.as_bytes());
    }

    #[test]
    fn a_mistake_is_named() {
        for (slow, cause) in [
            ("", "missing field `slow`"),
            ("[slow]\nurl = '/a'", "unknown field `url`"),
            ("[slow]\npath = 'ask'", "must start with /"),
            ("[slow]\npath = '/a'\n[stream]\npath = 'b'", "in [stream]"),
            ("[slow]\npath = '/a b'", "percent-encoded"),
            ("[slow]\npath = '/a'\nmethod = 'fetch'", "the method must be"),
            ("[slow]\npath = '/a'\nheaders.'a b' = 'c'", "not a header name"),
            ("[slow]\npath = '/a'\nheaders.a = \"b\\r\\nc: d\"", "must be one line"),
            ("[slow]\npath = '/a'\nheaders.Content-Length = '1'", "leave out content-length"),
        ] {
            let error = format!("{:#}", RequestFile::parse(&format!("{LIGHT}{slow}")).unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
    }
}
