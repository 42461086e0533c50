//! The report as one page that needs no other file.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::tables::{self, Table};
use super::{conclusion, curves, ladder, plot, rule};
use crate::distinct::distinct;
use crate::results::{Run, Section};

pub fn page(run: &Run) -> Markup {
    let ladders = ladder::all(run);
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "viva benchmark" }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                h1 { "Blocking against async, on the same work" }
                @if ladders.is_empty() {
                    p { "This run gives no rule: that takes the waiting or streaming experiment, on poller and async." }
                } @else {
                    p.rule { (rule::of(&ladders).join(" ")) }
                    p { "Threads are viva on the poller, with a thread for each call. Async is its twin on tokio." }
                    div.scroll { (curves::of(&ladders)) }
                }
                nav { @for section in run.measured() { a href={ "#" (section.name) } { (section.title) } " " } }
                dl { @for (name, value) in &run.facts { dt { (name) } dd { (value) } } }
                p {
                    "A figure is the median of the valid rounds, and a whisker spans them all. Ratios are taken round "
                    "by round. A build is called better or worse only when every round agrees, and the gap is over 5% "
                    "and over the noise, which is viva measured against itself. n/a is a figure that could not be had."
                }
                @for section in &run.sections { (experiment(section)) }
                @if let Some(against) = tables::against_others(run) {
                    h2 { "viva against the others" }
                    (table(&against))
                }
            }
        }
    }
}

fn experiment(section: &Section) -> Markup {
    let remarks = distinct(section.samples.iter().flat_map(|sample| {
        let place = format!("{}, {}, round {}", sample.build, sample.case, sample.round);
        let void = sample.void.as_ref().map(|reason| format!("{place} is void: {reason}"));
        void.into_iter().chain(sample.wrong.as_ref().map(|reply| format!("{place} had a wrong reply: {reply}")))
    }));
    html! {
        h2 id=(section.name) { (section.title) }
        p { (section.method) }
        @if !section.advice.is_empty() { h3 { "Advice" } (list(&section.advice)) }
        @if !section.samples.is_empty() { div.scroll { (plot::of(section)) } }
        h3 { "Conclusion" }
        (list(&[conclusion::of(section), conclusion::caveats(section)].concat()))
        h3 { "All figures" }
        @for case in section.cases() {
            details { summary { (case) } (table(&tables::case(section, case))) }
        }
        @if !remarks.is_empty() { details { summary { "Void rounds and wrong replies" } (list(&remarks)) } }
    }
}

fn list(lines: &[String]) -> Markup {
    html! { ul { @for line in lines { li { (line) } } } }
}

fn table(table: &Table) -> Markup {
    html! {
        div.scroll {
            table {
                thead { tr { @for name in &table.head { th scope="col" { (name) } } } }
                tbody {
                    @for row in &table.rows {
                        tr {
                            th scope="row" { (row[0].text) }
                            @for cell in &row[1..] { td { (cell.text) small { (cell.note) } } }
                        }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::Metric;
    use crate::results::tests::section;

    #[test]
    fn a_servers_words_stay_text_and_a_missing_figure_is_marked() {
        let mut section = section(Metric::PeakMemory, &[("<b>", &[f64::NAN])]);
        section.samples[0].wrong = Some("<script>".into());
        let page = page(&Run { sections: vec![section], ..Run::default() }).into_string();
        assert!(!page.contains("<script>") && !page.contains("<b>") && page.contains("&lt;script&gt;"));
        assert!(page.contains("<td>n/a"));
    }
}
