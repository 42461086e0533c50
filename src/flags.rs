//! Reading flags and variables.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use clap::builder::RangedU64ValueParser;
use url::Url;

/// Parses a duration such as `500ms` or `8s`.
pub fn duration(text: &str) -> Result<Duration, String> {
    const YEAR: Duration = Duration::from_secs(366 * 24 * 3600);
    let signed = text.trim().to_lowercase().parse::<jiff::SignedDuration>().ok();
    signed
        .and_then(|signed| Duration::try_from(signed).ok())
        .filter(|&duration| duration <= YEAR)
        .ok_or_else(|| "expected a duration with a unit, such as 500ms, 8s or 2m".to_owned())
}

pub fn at_least<const MILLIS: u64>(text: &str) -> Result<Duration, String> {
    let least = Duration::from_millis(MILLIS);
    Some(duration(text)?).filter(|&given| given >= least).ok_or_else(|| format!("must be at least {least:?}"))
}

pub fn count_from(least: u64) -> RangedU64ValueParser<usize> {
    (least..=10_000_000).into()
}

/// A blank value, as an unfilled line of an environment file gives, counts as unset.
pub fn filled(value: &Option<String>) -> Option<&str> {
    value.as_deref().map(str::trim).filter(|value| !value.is_empty())
}

/// A URL as it is pasted from a host's dashboard, or read from an environment file that keeps quotation marks.
pub fn unquoted(text: &str) -> &str {
    let text = text.trim();
    ['"', '\''].into_iter().find_map(|mark| text.strip_prefix(mark)?.strip_suffix(mark)).unwrap_or(text)
}

pub fn web_url(text: &str) -> Option<Url> {
    Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub fn variable(name: &str) -> Option<String> {
    filled(&std::env::var(name).ok()).map(str::to_owned)
}

pub fn data_dir(given: &Option<PathBuf>) -> anyhow::Result<PathBuf> {
    let default = || Some(dirs::data_dir()?.join("viva"));
    given.clone().or_else(default).context("there is no home directory, so give --data-dir")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_need_a_unit_and_cannot_be_negative() {
        assert_eq!(duration("500ms"), Ok(Duration::from_millis(500)));
        assert_eq!(duration(" 1.5S "), Ok(Duration::from_millis(1500)));
        assert_eq!(duration("0s"), Ok(Duration::ZERO));
        assert_eq!(at_least::<1000>("999ms"), Err("must be at least 1s".into()));
        for bad in ["8", "-1s", "soon", "", "99999999h"] {
            assert!(duration(bad).is_err(), "{bad}");
        }
    }
}
