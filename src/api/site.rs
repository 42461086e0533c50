//! The address that people use, and the check that keeps other sites from acting as them.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use url::{Host, Url};

use crate::error::{Error, Result};
use crate::flags::web_url;
use crate::http::Request;

pub struct Site {
    /// The base of links.
    pub url: Url,
    listening: IpAddr,
}

impl Site {
    pub fn new(public_url: Option<Url>, listening: SocketAddr) -> Self {
        let ip = if listening.ip().is_unspecified() { Ipv4Addr::LOCALHOST.into() } else { listening.ip() };
        let local =
            || format!("http://{}", SocketAddr::new(ip, listening.port())).parse().expect("an address makes a URL");
        Self { url: public_url.unwrap_or_else(local), listening: listening.ip() }
    }

    /// Parses `--public-url`.
    pub fn parse_url(text: &str) -> Result<Url, &'static str> {
        web_url(text)
            .filter(|url| url.as_str() == format!("{}/", url.origin().ascii_serialization()))
            .ok_or("expected a URL without a path, such as https://viva.example")
    }

    /// Whether the browser's side of this request is HTTPS.
    pub fn is_secure(request: &Request) -> bool {
        request.header("Origin").is_some_and(|origin| origin.starts_with("https:"))
    }

    /// An unknown `Host` is how DNS rebinding looks, and another `Origin` is how a forged request does.
    pub fn check(&self, request: &Request) -> Result<()> {
        let addressed = request.header("Host").and_then(|host| Url::parse(&format!("http://{host}")).ok());
        let Some(addressed) = addressed.filter(|url| url.host().is_some_and(|host| self.knows(&host))) else {
            return Err(Error::UnknownHost { url: self.url.to_string() });
        };
        let matches = match request.header("Origin") {
            // Under an HTTPS public URL, its plain twin is another site.
            Some(origin) => Url::parse(origin).is_ok_and(|origin| {
                let is_public = addressed.host() == self.url.host() && self.url.scheme() == "https";
                origin.origin() == self.url.origin() || (origin.origin() == addressed.origin() && !is_public)
            }),
            // Browsers leave it out of a page's own reads, which change nothing.
            None => request.method() == "GET",
        };
        if matches { Ok(()) } else { Err(Error::WrongOrigin) }
    }

    fn knows(&self, host: &Host<&str>) -> bool {
        let is_ours = |ip: IpAddr| ip.is_loopback() || ip == self.listening || self.listening.is_unspecified();
        self.url.host().as_ref() == Some(host)
            || match *host {
                Host::Domain(name) => name == "localhost",
                Host::Ipv4(ip) => is_ours(ip.into()),
                Host::Ipv6(ip) => is_ours(ip.into()),
            }
    }
}
