//! The servers that can be measured.

use std::net::SocketAddr;

pub const TINY_HTTP: &str = "tiny-http";
pub const POLLER: &str = "poller";
/// The poller a second time: whatever separates the two is noise.
pub const POLLER_AGAIN: &str = "poller-again";
pub const ASYNC: &str = "async";
pub const UNBOUNDED: &str = "async-unbounded";
pub const HYBRID: &str = "hybrid";
pub const IN_TRANSACTION: &str = "in-transaction";
pub const ON_REQUEST_THREAD: &str = "on-request-thread";
pub const TOMCAT: &str = "tomcat";
pub const TOMCAT_VIRTUAL: &str = "tomcat-virtual";
pub const TOMCAT_UNCACHED: &str = "tomcat-uncached";

/// Each with its argument to `benches/tomcat/run`.
const TOMCATS: [(&str, &str); 3] = [(TOMCAT, "threads"), (TOMCAT_VIRTUAL, "virtual"), (TOMCAT_UNCACHED, "uncached")];

/// Each build's name, program and arguments.
const OWN: [(&str, &str, &[&str]); 8] = [
    (TINY_HTTP, "viva", &["serve", "--front", "tiny-http"]),
    (POLLER, "viva", &["serve"]),
    (POLLER_AGAIN, "viva", &["serve"]),
    (ASYNC, "viva-models", &["async"]),
    (UNBOUNDED, "viva-models", &["async", "--unbounded"]),
    (HYBRID, "viva-models", &["hybrid"]),
    (IN_TRANSACTION, "viva-models", &["in-transaction"]),
    (ON_REQUEST_THREAD, "viva-models", &["on-request-thread"]),
];

#[derive(Clone, Debug)]
pub struct Build {
    pub name: String,
    pub launch: Launch,
}

#[derive(Clone, Debug)]
pub enum Launch {
    Own { program: &'static str, args: &'static [&'static str] },
    Tomcat(&'static str),
    Command(String),
    Running(SocketAddr),
}

impl Build {
    pub fn command(text: &str) -> Result<Self, String> {
        let (name, command) = named(text)?;
        Ok(Self { name, launch: Launch::Command(command.into()) })
    }

    pub fn url(text: &str) -> Result<Self, String> {
        let (name, url) = named(text)?;
        let url = url::Url::parse(url).ok().filter(|url| url.scheme() == "http" && url.path() == "/");
        let url = url.ok_or("expected a URL such as http://127.0.0.1:8081, with no TLS and no path")?;
        let addresses = url.socket_addrs(|| None).map_err(|error| format!("cannot resolve {url}: {error}"))?;
        let address = addresses.into_iter().min_by_key(SocketAddr::is_ipv6).ok_or("the host has no address")?;
        Ok(Self { name, launch: Launch::Running(address) })
    }

    pub fn is_own(&self) -> bool {
        matches!(self.launch, Launch::Own { .. })
    }
}

/// Those of viva's builds whose names are wanted.
pub fn own(wanted: impl Fn(&str) -> bool) -> Vec<Build> {
    let build =
        |&(name, program, args): &(&str, _, _)| Build { name: name.into(), launch: Launch::Own { program, args } };
    OWN.iter().filter(|(name, ..)| wanted(name)).map(build).collect()
}

pub fn tomcats(wanted: impl Fn(&str) -> bool) -> Vec<Build> {
    let build = |&(name, variant): &(&str, _)| Build { name: name.into(), launch: Launch::Tomcat(variant) };
    TOMCATS.iter().filter(|(name, _)| wanted(name)).map(build).collect()
}

/// Where one of viva's builds stands in tables, and which colour it has.
pub fn position(name: &str) -> Option<usize> {
    OWN.iter().position(|(own, ..)| *own == name)
}

pub fn known_name(text: &str) -> Result<&'static str, String> {
    let names = [&OWN.map(|(name, ..)| name)[..], &TOMCATS.map(|(name, _)| name), &["none"]].concat();
    let found = names.iter().find(|name| name.eq_ignore_ascii_case(text.trim()));
    found.copied().ok_or_else(|| format!("expected one of {}", names.join(", ")))
}

fn named(text: &str) -> Result<(String, &str), String> {
    let (name, value) = text.split_once('=').map_or(("", ""), |(name, value)| (name.trim(), value.trim()));
    // The name goes into a log file's name.
    if name.is_empty() || value.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
        return Err("expected NAME=…, with a name of letters, digits, - and _".into());
    }
    if position(&name.to_lowercase()).is_some() || name.eq_ignore_ascii_case("none") {
        return Err(format!("{name} is one of viva's builds: choose another name"));
    }
    Ok((name.into(), value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outside_server_needs_a_plain_name_of_its_own() {
        let build = Build::command("jvm = A=b ./run").unwrap();
        assert!(matches!((build.name.as_str(), build.launch), ("jvm", Launch::Command(line)) if line == "A=b ./run"));
        for bad in ["./run", "=x", "a=", "../a=x", "Poller=x"] {
            assert!(Build::command(bad).is_err(), "{bad}");
        }
        assert!(Build::url("a=http://127.0.0.1:9/").is_ok());
        for bad in ["a=https://127.0.0.1", "a=127.0.0.1:9", "a=http://127.0.0.1/api"] {
            assert!(Build::url(bad).is_err(), "{bad}");
        }
    }
}
