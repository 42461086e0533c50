//! Chatterino's logs: a header with the date and the zone, then lines with the time of day.

use std::collections::VecDeque;

use anyhow::Context;
use jiff::civil::Time;

use super::{Log, text, zone};
use crate::chat::event::at_millis;
use crate::chat::quote::fingerprint;

pub const HEADER: &str = "# Start logging at ";
const DAY_MILLIS: i64 = 24 * 3_600_000;
/// A deletion quotes the line, perhaps cut short. This much of it tells which of so many lines is meant.
const QUOTED_CHARS: usize = 20;
const REMEMBERED_LINES: usize = 5000;

#[derive(Default)]
pub struct Reader {
    /// In Unix milliseconds: the midnight before the last header, and the last line's time.
    clock: Option<(i64, i64)>,
    /// The lines have no ids, so they get their numbers.
    lines: u64,
    /// The newest first.
    recent: VecDeque<u64>,
}

impl Reader {
    pub fn line(&mut self, log: &mut Log, line: &str) -> anyhow::Result<()> {
        if let Some(header) = line.strip_prefix(HEADER) {
            self.clock = Some(read_header(log, header).context("its date cannot be read")?);
        }
        if line.starts_with("# ") {
            return Ok(());
        }
        // The log of mentions names each line's channel first.
        let line = line.strip_prefix('#').and_then(|it| it.split_once(' ')).map_or(line, |(_, rest)| rest);
        let timed = text::bracketed(line).and_then(|(time, rest)| Some((millis_of_day(time)?, rest)));
        let (time, rest) = timed.context("it has no time with seconds: set Chatterino's log timestamps to hh:mm:ss")?;
        let (midnight, last) = self.clock.as_mut().context("it comes before any header")?;
        // The clock has passed midnight if it goes back by more than a change to winter time would take it.
        let earliest = *last - DAY_MILLIS / 8;
        *last = earliest + (*midnight + time - earliest).rem_euclid(DAY_MILLIS);
        let at = at_millis(*last);
        if let Some((name, said)) = text::said(rest) {
            let (name, login) = name.split_once(' ').unwrap_or((name, name));
            self.lines += 1;
            self.recent.truncate(REMEMBERED_LINES - 1);
            self.recent.push_front(key(login, said));
            text::play(log, at, name, login, said, &self.lines.to_string());
        } else if let Some((login, said)) = deleted(rest) {
            self.delete(log, login, said);
        } else {
            text::notice(log, at, rest);
        }
        Ok(())
    }

    /// Hides each line that may be the one, or else all of that viewer's.
    fn delete(&self, log: &mut Log, login: &str, said: &str) {
        let wanted = key(login, said);
        let found: Vec<_> = (1..=self.lines).rev().zip(&self.recent).filter(|&(_, &key)| key == wanted).collect();
        found.iter().for_each(|(number, _)| log.hide(Some(&number.to_string()), None));
        if found.is_empty() {
            log.hide(None, Some(&login.to_ascii_lowercase()));
        }
    }
}

fn key(login: &str, said: &str) -> u64 {
    fingerprint((login, crate::text::prefix(said, QUOTED_CHARS)))
}

/// Whose line was deleted, and its text. The second wording is a moderator's view.
fn deleted(prose: &str) -> Option<(&str, &str)> {
    let for_viewers = || prose.strip_prefix("A message from ")?.split_once(" was deleted: ");
    for_viewers().or_else(|| prose.split_once(' ')?.1.strip_prefix("deleted message from ")?.split_once(" saying: "))
}

fn read_header(log: &mut Log, header: &str) -> Option<(i64, i64)> {
    let (date, rest) = header.split_once(' ')?;
    let (time, name) = rest.split_once(' ').unwrap_or((rest, ""));
    let (date, time) = (text::day(date)?, time.parse::<Time>().ok()?);
    let (offset, is_sure) = zone::offset(name, date.to_datetime(time));
    if !is_sure {
        let name = crate::text::prefix(name, 60);
        log.remarks.warning =
            Some(format!("the zone {name:?} is not known, so this machine's was used. TZ sets another"));
    }
    let millis = |time| offset.to_timestamp(date.to_datetime(time)).ok().map(|at| at.as_millisecond());
    millis(Time::midnight()).zip(millis(time))
}

fn millis_of_day(time: &str) -> Option<i64> {
    let (clock, half) = time.split_once(' ').unwrap_or((time, ""));
    let millis = (text::seconds(clock)? * 1000.0).round() as i64;
    match half {
        "" => Some(millis),
        "AM" | "am" => Some(millis % (DAY_MILLIS / 2)),
        "PM" | "pm" => Some(millis % (DAY_MILLIS / 2) + DAY_MILLIS / 2),
        _ => None,
    }
}
