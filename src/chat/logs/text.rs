//! Lines of `[time] name: text`. TwitchDownloader's time is a position or a date. justlog and rustlog add `#channel`.

use anyhow::Context;
use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::Offset;

use super::Log;
use crate::chat::event::{Event, Kind, Line};

enum Stamp {
    Position(f64),
    Date(Timestamp),
}

/// In milliseconds.
pub fn time(line: &str) -> Option<i64> {
    Some(match stamp(bracketed(line)?.0)? {
        Stamp::Position(seconds) => (seconds * 1000.0) as i64,
        Stamp::Date(at) => at.as_millisecond(),
    })
    .filter(|_| line.contains(": ") || line.contains("] #"))
}

pub fn line(log: &mut Log, line: &str) -> anyhow::Result<()> {
    let (stamp, rest) =
        bracketed(line).and_then(|(time, rest)| Some((stamp(time)?, rest))).context("it has no time")?;
    let (channel, rest) = rest.strip_prefix('#').and_then(|rest| rest.split_once(' ')).unwrap_or(("", rest));
    let at = match stamp {
        Stamp::Position(seconds) => log.at_offset(seconds, || None)?,
        Stamp::Date(at) => at,
    };
    log.name_channel(channel);
    match said(rest) {
        Some((name, text)) => play(log, at, name, name, text, ""),
        None => anyhow::ensure!(notice(log, at, rest) || !channel.is_empty(), "it names no viewer"),
    }
    Ok(())
}

pub fn bracketed(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix('[')?.split_once(']').map(|(time, rest)| (time.trim(), rest.trim_start()))
}

/// A viewer's name and their text. A name in another script may come with the login after it, but a notice that has a
/// colon has more words before it than that.
pub fn said(line: &str) -> Option<(&str, &str)> {
    let (name, text) = line.split_once(": ").or_else(|| Some((line.strip_suffix(':')?, "")))?;
    let name = name.trim_end();
    let is_name = name.split_once(' ').is_none_or(|(_, login)| !(name.is_ascii() || login.contains(' ')));
    (is_name && !name.is_empty()).then_some((name, text))
}

pub fn play(log: &mut Log, at: Timestamp, name: &str, login: &str, text: &str, id: &str) {
    let (user, user_id) = (Some(name.into()), login.to_ascii_lowercase().into());
    log.play(Event::Line(Line {
        at,
        user,
        text: text.into(),
        kind: kind(name, text),
        id: id.into(),
        user_id,
        ..Line::default()
    }));
}

/// A past video's chat has a subscription only as a line in Twitch's own words.
pub fn kind(name: &str, text: &str) -> Kind {
    let wordings = [" subscribed ", " gifted a ", " is gifting ", " converted from a ", " is continuing the "];
    let rest = text.split_at_checked(name.len()).filter(|(start, _)| start.eq_ignore_ascii_case(name));
    let subscribes = rest.is_some_and(|(_, rest)| wordings.iter().any(|it| rest.starts_with(it)));
    if subscribes { Kind::Subscription } else { Kind::Chat }
}

/// Plays a ban, a clearing or a subscription that is told in prose. False for any other.
pub fn notice(log: &mut Log, at: Timestamp, prose: &str) -> bool {
    let words: Vec<_> = prose.split(' ').take(6).map(|word| word.trim_end_matches(['.', ':', ','])).collect();
    match words[..] {
        [viewer, "has", "been", "timed" | "banned" | "permanently", ..]
        | [_, "timed", "out", viewer, ..]
        | [_, "banned", viewer, ..] => log.hide(None, Some(&viewer.to_ascii_lowercase())),
        ["Chat" | "chat", "has", "been", "cleared", ..] | [_, "cleared", "the", "chat", ..] => log.hide(None, None),
        [name, ..] if kind(name, prose) == Kind::Subscription => play(log, at, name, name, prose, ""),
        _ => return false,
    }
    true
}

fn stamp(text: &str) -> Option<Stamp> {
    let Some((date, time)) = text.trim_end_matches(" UTC").split_once(' ') else {
        return seconds(text).map(Stamp::Position);
    };
    let at = day(date)?.to_datetime(time.parse::<Time>().ok()?);
    Offset::UTC.to_timestamp(at).ok().map(Stamp::Date)
}

/// justlog does not pad the day.
pub fn day(text: &str) -> Option<Date> {
    let ((year, month), day) = text.rsplit_once('-').and_then(|(rest, day)| Some((rest.split_once('-')?, day)))?;
    Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok()
}

/// From H:MM:SS, perhaps with a fraction. The hours may pass 24.
pub fn seconds(text: &str) -> Option<f64> {
    let ((hours, minutes), seconds) = text.rsplit_once(':').and_then(|(rest, it)| Some((rest.split_once(':')?, it)))?;
    let (hours, minutes, seconds): (u16, u8, f64) = (hours.parse().ok()?, minutes.parse().ok()?, seconds.parse().ok()?);
    (minutes < 60 && (0.0..60.0).contains(&seconds))
        .then(|| f64::from(hours) * 3600.0 + f64::from(minutes) * 60.0 + seconds)
}
