//! Places in the stream's video: as a position, a link and a frame.

use std::str::FromStr;

use jiff::Timestamp;
use url::Url;

/// Where `at` is in a video that began at `start`, as HH:MM:SS.
pub fn position(start: Timestamp, at: Timestamp) -> String {
    let seconds = at.duration_since(start).as_secs();
    let (sign, seconds) = (if seconds < 0 { "-" } else { "" }, seconds.abs());
    format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// The video's address, made to start playing at that second.
pub fn link(video: &Url, second: i64) -> String {
    let host = format!(".{}", video.host_str().unwrap_or_default());
    let mut link = video.clone();
    let (key, value) = if host.ends_with(".twitch.tv") {
        ("t", format!("{}h{}m{}s", second / 3600, second / 60 % 60, second % 60))
    } else if host.ends_with(".youtube.com") || host == ".youtu.be" {
        ("t", format!("{second}s"))
    } else if host.ends_with(".chzzk.naver.com") {
        ("currentTime", second.to_string())
    } else {
        // What browsers understand for a plain video file.
        link.set_fragment(Some(&format!("t={second}")));
        return link.into();
    };
    link.set_fragment(None);
    link.query_pairs_mut().clear().extend_pairs(video.query_pairs().filter(|it| it.0 != key)).append_pair(key, &value);
    link.into()
}

#[derive(Clone, Copy)]
pub struct FrameRate {
    /// The frames in a second of timecode.
    pub timebase: i64,
    /// Whether they run 0.1% slower, as 59.94 does.
    pub ntsc: bool,
}

impl FrameRate {
    pub fn frame_at(self, second: i64) -> i64 {
        let frame = second * self.timebase;
        if self.ntsc { (frame * 1000 + 500) / 1001 } else { frame }
    }
}

impl FromStr for FrameRate {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().replace(',', ".").parse().unwrap_or(f64::NAN);
        let rate = text.split_once('/').map_or_else(|| number(text), |(over, under)| number(over) / number(under));
        let whole = rate.round();
        let ntsc = rate != whole;
        if !(1.0..=240.0).contains(&whole) || (ntsc && (rate - whole / 1.001).abs() > 0.006) {
            return Err("expected a whole number up to 240, or a rate such as 23.976, 29.97 or 59.94");
        }
        Ok(Self { timebase: whole as i64, ntsc })
    }
}
