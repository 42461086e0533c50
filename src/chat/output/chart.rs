//! The report's plot of a channel's activity.

use jiff::Timestamp;
use maud::{Markup, html};

use super::clock::Clock;
use crate::chat::analysis::{Highlight, Recap, Tally};
use crate::chat::event::at_millis;
use crate::text::printable;

const LEFT: f64 = 56.0;
const RIGHT: f64 = 960.0;
const TOP: f64 = 26.0;
const BOTTOM: f64 = 230.0;

/// The id that a highlight's band links to. `number` is its channel's.
pub fn anchor(number: usize, highlight: &Highlight) -> String {
    format!("h{number}-{}", highlight.rank)
}

pub fn figure(number: usize, recap: &Recap, (from, to): (i64, i64), clock: &Clock) -> Markup {
    let plot = &recap.plot;
    let x = |millis: i64| LEFT + (RIGHT - LEFT) * (millis.clamp(from, to) - from) as f64 / (to - from) as f64;
    let per_minute = |count: u64| count as f64 * 60_000.0 / plot.step_millis as f64;
    let most = per_minute(plot.points.values().map(|tally| tally.messages).max().unwrap_or(1)).max(4.0);
    let unit = 10f64.powf((most / 4.0).log10().floor());
    let ceiling = (most / 4.0 / unit).ceil() * unit * 4.0;
    let y = |rate: f64| BOTTOM - (BOTTOM - TOP) * rate / ceiling;
    let bars = |count: fn(&Tally) -> u64| {
        let bars = plot.points.iter().map(|(index, tally)| {
            let (left, right) = (x(index * plot.step_millis), x((index + 1) * plot.step_millis));
            format!("M{left:.1} {BOTTOM}V{:.1}H{:.1}V{BOTTOM}z", y(per_minute(count(tally))), right.max(left + 0.5))
        });
        bars.collect::<String>()
    };
    let band = |class: &str, start: Timestamp, end: Timestamp, title: &str| {
        let left = x(start.as_millisecond());
        let width = (x(end.as_millisecond()) - left).max(3.0);
        html! {
            rect class=(class) x=(tenths(left)) y=(TOP) width=(tenths(width)) height=(BOTTOM - TOP) {
                title { (title) }
            }
        }
    };
    // Where numbers would collide, the better highlight keeps its own.
    let mut labelled: Vec<f64> = Vec::new();
    let mut label_place = |it: &Highlight| {
        let middle = (x(it.start.as_millisecond()) + x(it.end.as_millisecond())) / 2.0;
        labelled.iter().all(|other| (other - middle).abs() > 16.0).then(|| *labelled.push_mut(middle))
    };
    html! {
        figure {
            svg viewBox="0 0 1000 260" aria-label="Messages a minute" {
                @for n in 0..=4i32 {
                    @let (rate, at) = (ceiling * f64::from(n) / 4.0, from + (to - from) * i64::from(n) / 4);
                    path.grid d={ "M" (LEFT) " " (tenths(y(rate))) "H" (RIGHT) } {}
                    text x="48" y=(tenths(y(rate))) dy="4" text-anchor="end" { (rate) }
                    @let anchor = match n { 0 => "start", 4 => "end", _ => "middle" };
                    text x=(tenths(x(at))) y="250" text-anchor=(anchor) { (clock.name(at_millis(at))) }
                }
                @for gap in &recap.totals.gaps { (band("gap", gap.start, gap.end, &printable(&gap.reason))) }
                @for it in &recap.highlights {
                    a href={ "#" (anchor(number, it)) } {
                        (band("best", it.start, it.end, &format!("{}. {}", it.rank, clock.name(it.start))))
                        @if let Some(middle) = label_place(it) {
                            text x=(tenths(middle)) y="18" text-anchor="middle" { (it.rank) }
                        }
                    }
                }
                path.chat d=(bars(|tally| tally.messages)) {}
                path.laugh d=(bars(|tally| tally.laughs)) {}
            }
            figcaption {
                span.chat { "■" } " messages a minute \u{2003}"
                span.laugh { "■" } " laughing \u{2003}"
                span.best { "■" } " highlight \u{2003}"
                span.gap { "■" } " not connected"
            }
        }
    }
}

fn tenths(coordinate: f64) -> String {
    format!("{coordinate:.1}")
}
