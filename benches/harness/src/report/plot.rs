//! Stand-alone SVG plots. They have no background, and use colours that show on white and on dark pages.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::tables::shown;
use crate::builds::{self, POLLER_AGAIN};
use crate::results::metric::number;
use crate::results::{Metric, Sample, Section};

pub const WIDTH: f64 = 900.0;
pub const INK: &str = "#768390";
const OWN_COLOURS: [&str; 8] = ["#1f9e89", "#3b82f6", "#7aa7e8", "#e08214", "#b5651d", "#9d6bd6", "#e5484d", "#d6569f"];
const OTHER_COLOURS: [&str; 4] = ["#7c9a2d", "#b8960c", "#0e9bb5", "#c0705f"];

pub fn of(section: &Section) -> Markup {
    let has_timeline = section.samples.iter().any(|sample| !sample.timeline.is_empty());
    let (height, body) = if has_timeline { timelines(section) } else { bars(section) };
    svg(&section.title, height, body)
}

pub fn svg(title: &str, height: f64, body: Markup) -> Markup {
    html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (WIDTH) " " (height) } width=(WIDTH) height=(height)
            role="img" font-family="system-ui, sans-serif" font-size="13" fill=(INK) {
            title { (title) }
            (body)
        }
    }
}

pub fn colour(section: &Section, build: &str) -> &'static str {
    let others = section.builds.iter().filter(|other| builds::position(other).is_none());
    let place = others.take_while(|other| *other != build).count();
    builds::position(build).map_or(OTHER_COLOURS[place % OTHER_COLOURS.len()], |position| OWN_COLOURS[position])
}

/// A panel for each headline figure, two abreast. Panels of the same figure share a scale, from zero.
fn bars(section: &Section) -> (f64, Markup) {
    const ROW: f64 = 21.0;
    const LABEL: f64 = 125.0;
    const LONGEST: f64 = 210.0;
    let highest = |case: &str, metric: Metric| {
        let summaries = section.builds.iter().filter_map(|build| section.summary(case, metric, build));
        summaries.map(|summary| summary.spread.high).fold(f64::MIN_POSITIVE, f64::max)
    };
    let panel = |case: &str, metric: Metric| {
        let rows: Vec<_> =
            section.builds_in(case).into_iter().map(|build| (build, section.summary(case, metric, build))).collect();
        let most = if section.separate_scales {
            highest(case, metric)
        } else {
            let alike = section.headlines().into_iter().filter(|&(_, other)| other == metric);
            alike.map(|(case, _)| highest(case, metric)).fold(0.0, f64::max)
        };
        let x = |value: f64| (LABEL + LONGEST * value.max(0.0) / most).round();
        html! {
            text y="14" font-weight="600" { (case) }
            text y="31" { (metric.label()) }
            @for (row, (build, summary)) in rows.iter().enumerate() {
                g transform={ "translate(0 " (40.0 + ROW * row as f64) ")" } {
                    text x=(LABEL - 8.0) y="12" text-anchor="end" { (build) }
                    @if let Some(summary) = summary {
                        rect x=(LABEL) width=((x(summary.spread.median) - LABEL).max(1.0)) height="15"
                            fill=(colour(section, build)) opacity=(if summary.void { 0.35 } else { 1.0 }) {}
                        @if summary.spread.rounds > 1 {
                            path d={ "M" (x(summary.spread.low)) " 4v7m0-3.5H" (x(summary.spread.high)) "m0-3.5v7" }
                                fill="none" stroke=(INK) {}
                        }
                    }
                    text x=(summary.map_or(LABEL, |summary| x(summary.spread.high)) + 6.0) y="12" { (shown(metric, *summary)) }
                }
            }
        }
    };
    let (mut top, mut panels) = (0.0, Vec::new());
    for pair in section.headlines().chunks(2) {
        for (column, &(case, metric)) in pair.iter().enumerate() {
            panels.push(html! { g transform={ "translate(" (column as f64 * WIDTH / 2.0) " " (top) ")" } { (panel(case, metric)) } });
        }
        top += 56.0 + ROW * pair.iter().map(|(case, _)| section.builds_in(case).len()).max().unwrap_or_default() as f64;
    }
    (top, html! { @for panel in panels { (panel) } })
}

/// The light endpoint's latency over time: a panel for each build, all on the same axes.
fn timelines(section: &Section) -> (f64, Markup) {
    const COLUMNS: usize = 3;
    const LEFT: f64 = 52.0;
    const PLOT: (f64, f64) = (232.0, 125.0);
    const PANEL_HEIGHT: f64 = 190.0;
    /// Powers of ten, in milliseconds.
    const DECADES: (i32, i32) = (-1, 4);
    let builds = section.builds.iter().filter(|build| *build != POLLER_AGAIN);
    let samples: Vec<&Sample> = builds.filter_map(|build| median_round(section, build)).collect();
    let times = || samples.iter().flat_map(|sample| &sample.timeline).map(|&(at, _)| at);
    let (first, last) = (times().fold(0.0, f64::min), times().fold(1.0, f64::max));
    let x = |at: f64| (LEFT + PLOT.0 * (at - first) / (last - first)).round();
    let (low, high) = (f64::from(DECADES.0), f64::from(DECADES.1) + 0.5);
    let y = |ms: f64| (22.0 + PLOT.1 * (high - ms.log10().clamp(low, high)) / (high - low)).round();
    let tick = (last / 5.0).ceil();
    let panel = |sample: &Sample| {
        // The slowest request in each column of pixels, and whether any there was refused or lost.
        let mut columns = BTreeMap::<i64, (Option<f64>, bool)>::new();
        for &(at, ms) in &sample.timeline {
            let (slowest, missed) = columns.entry(x(at) as i64).or_default();
            *slowest = slowest.iter().copied().chain(ms).reduce(f64::max);
            *missed |= ms.is_none();
        }
        let points: Vec<_> =
            columns.iter().filter_map(|(x, (slowest, _))| Some(format!("{x},{}", y((*slowest)?)))).collect();
        let colour = colour(section, &sample.build);
        html! {
            text x=(LEFT) y="13" {
                tspan font-weight="600" fill=(colour) { (sample.build) }
                @if let Some(p99) = sample.get(Metric::LightP99) { " p99 " (Metric::LightP99.show(p99)) }
                @if sample.void.is_some() { " (void)" }
            }
            @for ms in (DECADES.0..=DECADES.1).map(|power| 10f64.powi(power)) {
                path d={ "M" (LEFT) " " (y(ms)) "h" (PLOT.0) } stroke=(INK) opacity="0.3" {}
                text x=(LEFT - 5.0) y=(y(ms) + 4.0) text-anchor="end" font-size="11" {
                    @if ms < 1.0 { (ms) " ms" } @else { (Metric::LightP99.show(ms)) }
                }
            }
            @for at in (0..=5).map(|n| f64::from(n) * tick).filter(|&at| at <= last) {
                text x=(x(at)) y=(PLOT.1 + 38.0) text-anchor="middle" font-size="11" { (number(at)) " s" }
            }
            polyline points=(points.join(" ")) fill="none" stroke=(colour) stroke-width="1.8" stroke-linejoin="round" {}
            @for (x, _) in columns.iter().filter(|(_, (_, missed))| *missed) {
                rect x=(x) y="19" width="1.5" height="6" fill=(colour) {}
            }
        }
    };
    let body = html! {
        text y="14" font-weight="600" { "Latency of a light endpoint, with " (section.cases().join(", ")) " from 0 s" }
        text y="31" { "Each build's middle round, on a log scale. Marks along the top are requests that were refused or lost." }
        @for (n, sample) in samples.iter().enumerate() {
            @let (left, top) = ((n % COLUMNS) as f64 * WIDTH / COLUMNS as f64, 48.0 + (n / COLUMNS) as f64 * PANEL_HEIGHT);
            g transform={ "translate(" (left) " " (top) ")" } { (panel(sample)) }
        }
    };
    (36.0 + samples.len().div_ceil(COLUMNS) as f64 * PANEL_HEIGHT, body)
}

/// The valid round, if there is one, whose p99 is in the middle.
fn median_round<'a>(section: &'a Section, build: &str) -> Option<&'a Sample> {
    let mut rounds: Vec<_> = section.samples.iter().filter(|sample| sample.build == build).collect();
    if rounds.iter().any(|sample| sample.void.is_none()) {
        rounds.retain(|sample| sample.void.is_none());
    }
    let p99 = |sample: &Sample| sample.get(Metric::LightP99).unwrap_or(f64::INFINITY);
    rounds.sort_by(|a, b| p99(a).total_cmp(&p99(b)));
    rounds.get(rounds.len() / 2).copied()
}
