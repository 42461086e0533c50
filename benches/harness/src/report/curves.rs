//! The plot that goes with the rule: time and memory as the load rises, with a line for each build.

use maud::{Markup, html};

use super::ladder::{Ladder, Step};
use super::plot::{self, INK, WIDTH};
use crate::builds::POLLER_AGAIN;
use crate::distinct::distinct;
use crate::results::{Metric, Summary};

const LEGEND: f64 = 52.0;
const ROW: f64 = 250.0;
/// The corner of a panel's axes, and their size.
const CORNER: (f64, f64) = (72.0, 30.0);
const SIZE: (f64, f64) = (345.0, 165.0);
const INSET: f64 = 14.0;

pub fn of(ladders: &[Ladder]) -> Markup {
    let names = distinct(ladders.iter().flat_map(builds));
    // From one section, so that a build has the same colour in every panel.
    let colour = |build: &str| plot::colour(ladders[0].section, build);
    let body = html! {
        text y="16" {
            @for build in &names { tspan fill=(colour(build)) font-weight="600" { "● " (build) "\u{2003}" } }
        }
        text y="36" { "Medians, with a whisker over the rounds. A hollow point is void. Lower is better." }
        @for (row, ladder) in ladders.iter().enumerate() {
            @for (column, metric) in [ladder.times[0], Metric::PeakMemory].into_iter().enumerate() {
                g transform={ "translate(" (column as f64 * WIDTH / 2.0) " " (LEGEND + row as f64 * ROW) ")" } {
                    (panel(ladder, metric, &colour))
                }
            }
        }
    };
    plot::svg("Time and memory as the load rises", LEGEND + ladders.len() as f64 * ROW, body)
}

fn builds<'a>(ladder: &Ladder<'a>) -> Vec<&'a str> {
    let ran = |build: &&str| ladder.steps.iter().any(|step| ladder.section.builds_in(step.case).contains(build));
    ladder.section.builds.iter().map(String::as_str).filter(|&build| build != POLLER_AGAIN).filter(ran).collect()
}

/// The load is on a log scale, and the figure on one from zero.
fn panel(ladder: &Ladder, metric: Metric, colour: &dyn Fn(&str) -> &'static str) -> Markup {
    let points = |build| -> Vec<(Step, Summary)> {
        ladder
            .steps
            .iter()
            .filter_map(|&step| Some((step, ladder.section.summary(step.case, metric, build)?)))
            .collect()
    };
    let highest =
        builds(ladder).into_iter().flat_map(points).map(|(_, summary)| summary.spread.high).fold(1.0, f64::max);
    let tick = round_up(highest / 4.0);
    let ticks = (highest / tick).ceil();
    let y = |value: f64| (CORNER.1 + SIZE.1 * (1.0 - value / (tick * ticks))).round();
    let log = |step: Step| (step.at_once as f64).ln();
    let (first, last) = (log(ladder.steps[0]), log(ladder.steps[ladder.steps.len() - 1]));
    let x = |step| (CORNER.0 + INSET + (SIZE.0 - 2.0 * INSET) * (log(step) - first) / (last - first).max(1e-9)).round();
    html! {
        text x=(CORNER.0) y="16" font-weight="600" { (metric.label()) }
        @for value in (0..=ticks as u32).map(|n| f64::from(n) * tick) {
            path d={ "M" (CORNER.0) " " (y(value)) "h" (SIZE.0) } stroke=(INK) opacity="0.3" {}
            text x=(CORNER.0 - 6.0) y=(y(value) + 4.0) text-anchor="end" font-size="11" { (metric.show(value)) }
        }
        @for &step in &ladder.steps {
            text x=(x(step)) y=(CORNER.1 + SIZE.1 + 17.0) text-anchor="middle" font-size="11" { (step.count()) }
        }
        text x=(CORNER.0 + SIZE.0 / 2.0) y=(CORNER.1 + SIZE.1 + 35.0) text-anchor="middle" { (ladder.noun) " at once" }
        @for build in builds(ladder) {
            @let points = points(build);
            @let line: Vec<_> = points.iter().map(|(step, at)| format!("{},{}", x(*step), y(at.spread.median))).collect();
            g stroke=(colour(build)) stroke-width="1.8" fill="none" {
                polyline points=(line.join(" ")) {}
                @for (step, Summary { spread, void }) in points {
                    path d={ "M" (x(step)) " " (y(spread.low)) "V" (y(spread.high)) } opacity="0.5" {}
                    circle cx=(x(step)) cy=(y(spread.median)) r="3.5" fill=[(!void).then(|| colour(build))] {}
                }
            }
        }
    }
}

/// To 1, 2 or 5 times a power of ten.
fn round_up(value: f64) -> f64 {
    let power = 10f64.powf(value.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|times| times * power).find(|&round| round >= value).unwrap_or(10.0 * power)
}
