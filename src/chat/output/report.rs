//! One HTML page that needs no script and no network.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::chart::{self, anchor};
use super::clock::Clock;
use super::results::listed;
use crate::chat::analysis::{Analysis, Highlight, Recap, Totals};
use crate::text::printable;

/// `sought` is what `--find` looked for.
pub fn page(recaps: &[Recap], sought: &[String]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
            title { "Chat report" }
            style { (PreEscaped(include_str!("report.css"))) }
            h1 { "Chat report" }
            @for (number, recap) in recaps.iter().enumerate() {
                h2 { (recap.channel) }
                @if let Some(span) = recap.plot.span_millis() {
                    (section(number, recap, sought, span, &Clock::new(recap.video_start, span)))
                } @else {
                    p { "No chat was seen. " @if let Some(gap) = recap.totals.gaps.last() { (printable(&gap.reason)) } }
                }
            }
        }
    };
    page.into_string()
}

fn section(number: usize, recap: &Recap, sought: &[String], span: (i64, i64), clock: &Clock) -> Markup {
    let Recap { totals: Totals { tally: total, gap_count, unreadable, .. }, highlights, analyses, .. } = recap;
    let described = analyses.iter().any(|it| it.model_used) || highlights.iter().any(|it| it.summary.is_some());
    html! {
        p {
            "Messages: " (total.messages) " · laughing: " (total.laughs) " · donations: " (total.donations)
            " · subscriptions: " (total.subscriptions) " · gaps: " (gap_count)
            @if *unreadable > 0 { " · " b { "damaged lines skipped: " (unreadable) } }
        }
        p.soft {
            (clock.period().unwrap_or_default())
            @if recap.video_start.is_some() { " Times are positions in the video." }
            @if described { " A model wrote the summaries." } @else { " No model was used." }
        }
        (chart::figure(number, recap, span, clock))
        h3 { @if sought.is_empty() { "Highlights" } @else { "When chat said: " (printable(&sought.join(", "))) } }
        @if highlights.is_empty() {
            p { @if sought.is_empty() { "The chat never rose far above its usual." } @else { "No moment was found." } }
        } @else {
            ol { @for highlight in highlights { (item(number, highlight, clock)) } }
        }
        details {
            summary { "The last " (analyses.len()) " windows" }
            table {
                tr { th { "Start" } th { "Messages" } th { "Laughing" } th { "What was said" } }
                @for analysis in analyses { (row(analysis, clock)) }
            }
        }
    }
}

fn item(number: usize, highlight: &Highlight, clock: &Clock) -> Markup {
    let time = html! { b { (clock.name(highlight.start)) " to " (clock.name(highlight.end)) } };
    html! {
        li id=(anchor(number, highlight)) {
            @if let Some(url) = &highlight.url { a href=(url) rel="noreferrer" { (time) } } @else { (time) }
            " "
            span.soft { (highlight.figures()) }
            p { (printable(highlight.summary.as_deref().unwrap_or_default())) }
            @for quote in &highlight.samples {
                q { bdi.soft { (printable(quote.name())) } " " bdi { (printable(&quote.text)) } }
            }
        }
    }
}

fn row(Analysis { counts, insight, spike, .. }: &Analysis, clock: &Clock) -> Markup {
    let mood = insight.mood.as_ref().map(|mood| format!("({mood}) ")).unwrap_or_default();
    let said =
        insight.summary.as_ref().map_or_else(|| listed(&counts.words.terms), |summary| format!("{mood}{summary}"));
    html! {
        tr {
            td { (clock.name(counts.start)) }
            td { (counts.tally.messages) @if *spike { " (spike)" } }
            td { (counts.tally.laughs) }
            td { (printable(&said)) @for question in &insight.questions { q.soft { (printable(question)) } } }
        }
    }
}
