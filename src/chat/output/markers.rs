//! The highlights as video editors import them.

use std::fmt::Write;

use maud::html;

use crate::chat::analysis::Highlight;
use crate::chat::video::FrameRate;
use crate::text;
use crate::text::cell;

const NAME_CHARS: usize = 60;
/// YouTube ignores every chapter unless there are this many, each this long.
const LEAST_CHAPTERS: usize = 3;
const CHAPTER_SECONDS: i64 = 10;

/// Its times are in seconds of the video.
pub struct Marker {
    start: i64,
    end: i64,
    name: String,
    comment: String,
}

/// In the order of the video.
pub fn of(highlights: &[Highlight]) -> Vec<Marker> {
    let marker = |it: &Highlight| {
        let said =
            it.summary.as_deref().or(it.samples.first().map(|quote| &*quote.text)).map(title).unwrap_or_default();
        let name = format!("Highlight {}{}{said}", it.rank, if said.is_empty() { "" } else { ": " });
        it.seconds.map(|(start, end)| Marker { start, end, name, comment: it.figures() })
    };
    let mut markers: Vec<_> = highlights.iter().filter_map(marker).collect();
    markers.sort_by_key(|marker| marker.start);
    markers
}

/// A viewer's words, without those that would act where they go: a link, a mention, a hashtag or a time in a video's
/// description, and the marks that YouTube, an EDL or XML forbids.
fn title(said: &str) -> String {
    let acts = |word: &&str| word.contains(['@', '#']) || word.trim_end_matches(['.', ':']).contains(['.', ':']);
    let said = text::printable(said).replace(['|', '<', '>', '\u{FFFE}', '\u{FFFF}'], " ");
    let mut words: Vec<_> = said.split_whitespace().filter(|word| !acts(word)).collect();
    words.dedup();
    text::prefix(&words.join(" "), NAME_CHARS).trim_end().into()
}

/// For a YouTube video's description.
pub fn chapters(markers: &[Marker]) -> String {
    let mut chapters = Vec::new();
    for with_ends in [false, true] {
        chapters = vec![(0, "Start")];
        for Marker { start, end, name, .. } in markers {
            if *start < CHAPTER_SECONDS {
                chapters = vec![(0, name)];
            }
            chapters.extend([(*start, &**name)].into_iter().chain(with_ends.then_some((*end, "The stream goes on"))));
        }
        chapters.dedup_by(|next, last| next.0 - last.0 < CHAPTER_SECONDS);
        if chapters.len() >= LEAST_CHAPTERS {
            break;
        }
    }
    let line = |(second, name): (i64, &str)| match (second / 3600, second / 60 % 60, second % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02} {name}\n"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02} {name}\n"),
    };
    chapters.into_iter().map(line).collect()
}

/// For DaVinci Resolve, whose timelines start at 01:00:00:00.
pub fn edl(markers: &[Marker], rate: FrameRate) -> String {
    let timecode = |frame: i64| {
        let (second, frame) = (frame / rate.timebase + 3600, frame % rate.timebase);
        format!("{:02}:{:02}:{:02}:{frame:02}", second / 3600, second / 60 % 60, second % 60)
    };
    let mut edl = String::from("TITLE: Chat highlights\r\nFCM: NON-DROP FRAME\r\n");
    for (number, Marker { start, end, name, .. }) in (1..).zip(markers) {
        let (first, last) = (rate.frame_at(*start), rate.frame_at(*end));
        let event = format!("{} {}", timecode(first), timecode(first + 1));
        let _ = write!(edl, "\r\n{number:03}  001      V     C        {event} {event}  \r\n");
        let _ = write!(edl, " |C:ResolveColorBlue |M:{name} |D:{}\r\n", last - first);
    }
    edl
}

/// For Premiere: an empty sequence that holds the markers, as Final Cut Pro 7 wrote them.
pub fn xml(markers: &[Marker], rate: FrameRate) -> String {
    let rate_element =
        html! { rate { timebase { (rate.timebase) } ntsc { @if rate.ntsc { "TRUE" } @else { "FALSE" } } } };
    let sequence = html! {
        xmeml version="4" {
            sequence id="highlights" {
                name { "Chat highlights" }
                duration { (rate.frame_at(markers.last().map_or(0, |marker| marker.end))) }
                (rate_element)
                timecode { (rate_element) string { "00:00:00:00" } frame { "0" } displayformat { "NDF" } }
                media {
                    video {
                        format { samplecharacteristics { (rate_element) width { "1920" } height { "1080" } } }
                        track {}
                    }
                }
                @for it in markers {
                    marker {
                        name { (it.name) }
                        comment { (it.comment) }
                        in { (rate.frame_at(it.start)) }
                        out { (rate.frame_at(it.end)) }
                    }
                }
            }
        }
    };
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE xmeml>\n{}\n", sequence.into_string())
}

/// For LosslessCut, which takes no header and no byte order mark.
pub fn segments(markers: &[Marker]) -> anyhow::Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    markers.iter().try_for_each(|it| table.serialize((it.start, it.end, cell(&it.name))))?;
    Ok(table.into_inner()?)
}
