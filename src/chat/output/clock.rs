//! How the report names a time.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::chat::event::{at_millis, is_dated};
use crate::chat::video::position;

pub struct Clock {
    video_start: Option<Timestamp>,
    zone: TimeZone,
    span: [Timestamp; 2],
}

impl Clock {
    /// For a chat that ran between these Unix milliseconds.
    pub fn new(video_start: Option<Timestamp>, (from, to): (i64, i64)) -> Self {
        Self { video_start, zone: TimeZone::system(), span: [from, to].map(at_millis) }
    }

    /// By its position in the video if that is known, else by the local clock, with the date if there are several.
    pub fn name(&self, at: Timestamp) -> String {
        let [first_day, last_day] = self.span.map(|at| self.zone.to_datetime(at).date());
        let pattern = if first_day == last_day { "%H:%M:%S" } else { "%Y-%m-%d %H:%M:%S" };
        self.video_start.map_or_else(|| self.zone.to_datetime(at).strftime(pattern).to_string(), |it| position(it, at))
    }

    /// When the chat ran, and in which zone that is told. None for a log that has no dates.
    pub fn period(&self) -> Option<String> {
        let [from, to] =
            self.span.map(|at| at.to_zoned_datetime(self.zone.clone()).strftime("%Y-%m-%d %H:%M (UTC%:z)").to_string());
        let zone = self.zone.iana_name().map(|name| format!(", in the zone {name}")).unwrap_or_default();
        is_dated(self.span[0]).then(|| format!("From {from} to {to}{zone}."))
    }
}
