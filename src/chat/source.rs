//! A channel's name, as people type or paste it.

use std::fmt;
use std::str::FromStr;

use url::Url;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, clap::ValueEnum)]
pub enum Platform {
    Chzzk,
    Twitch,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Source {
    pub platform: Platform,
    /// A Twitch login or a CHZZK channel id, in lower case.
    pub id: String,
}

impl FromStr for Source {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_ascii_lowercase();
        let (platform, id) = match text.split_once(':') {
            Some(("twitch", name)) if !name.contains('/') => (Platform::Twitch, name.to_owned()),
            Some(("chzzk", id)) if !id.contains('/') => (Platform::Chzzk, id.to_owned()),
            Some(("twitch" | "chzzk", url)) => from_url(url)?,
            _ => from_url(&text)?,
        };
        let id = id.trim().trim_start_matches(['#', '@']).to_owned();
        match platform {
            Platform::Twitch if !is_login(&id) => Err("a Twitch name has 1 to 25 letters, digits or underscores"),
            Platform::Chzzk if !is_chzzk_id(&id) => Err("a CHZZK id is the 32 hex digits in the channel's URL"),
            _ => Ok(Self { platform, id }),
        }
    }
}

fn from_url(text: &str) -> Result<(Platform, String), &'static str> {
    const EXPECTED: &str = "expected twitch:NAME, chzzk:ID or a channel's URL";
    let url = Url::parse(&format!("https://{}", text.split_once("://").map_or(text, |(_, rest)| rest)));
    let url = url.map_err(|_| EXPECTED)?;
    let path: Vec<_> = url.path().split('/').filter(|segment| !segment.is_empty()).collect();
    let host = url.host_str().unwrap_or_default().trim_start_matches("www.").trim_start_matches("m.");
    match (host, &path[..]) {
        ("chzzk.naver.com", _) => {
            Ok((Platform::Chzzk, path.into_iter().find(|segment| is_chzzk_id(segment)).unwrap_or_default().into()))
        }
        ("twitch.tv", ["videos" | "directory", ..]) => Err("that is not a channel's URL: expected twitch.tv/NAME"),
        (
            "twitch.tv",
            ["popout", "moderator", name, ..] | ["popout" | "moderator" | "embed", name, ..] | [name, ..],
        )
        | ("dashboard.twitch.tv", ["u", name, ..]) => Ok((Platform::Twitch, (*name).into())),
        _ => Err(EXPECTED),
    }
}

fn is_login(name: &str) -> bool {
    (1..=25).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn is_chzzk_id(id: &str) -> bool {
    id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Chzzk => "chzzk",
            Self::Twitch => "twitch",
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.platform, self.id)
    }
}
