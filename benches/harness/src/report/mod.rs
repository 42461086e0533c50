//! Tables, plots and conclusions, for the terminal and for a page.

mod conclusion;
mod curves;
mod html;
mod ladder;
mod plot;
mod rule;
mod tables;

use std::path::Path;

use anyhow::ensure;
use tables::Table;
use viva::text::printable;

use crate::results::Run;

/// Prints the run, and writes its page and plots into `dir`.
pub fn publish(run: &Run, dir: &Path) -> anyhow::Result<()> {
    for section in run.measured() {
        // The name comes from a file when a saved run is shown again.
        ensure!(section.name.chars().all(|c| c.is_ascii_lowercase()), "{:?} is not an experiment", section.name);
        std::fs::write(dir.join(format!("{}.svg", section.name)), plot::of(section).into_string())?;
    }
    let page = dir.join("report.html");
    std::fs::write(&page, html::page(run).into_string())?;
    let ladders = ladder::all(run);
    if !ladders.is_empty() {
        std::fs::write(dir.join("rule.svg"), curves::of(&ladders).into_string())?;
        println!("\nThreads or async\n\n{}", rule::of(&ladders).join("\n"));
    }
    for section in run.measured() {
        println!("\n{}\n\n{}\n", printable(&section.title), text(&tables::headlines(section)));
        for line in conclusion::of(section).iter().chain(&section.advice).chain(&conclusion::caveats(section)) {
            println!("- {}", printable(line));
        }
    }
    if let Some(table) = tables::against_others(run) {
        println!("\nviva against the others\n\n{}", text(&table));
    }
    println!("\nReport: {}", page.display());
    Ok(())
}

/// Prints the headline figures that both runs have.
pub fn compare(before: &Run, after: &Run) -> anyhow::Result<()> {
    let table = tables::changes(before, after);
    ensure!(!table.rows.is_empty(), "the two runs have no case and build in common");
    println!("{}", text(&table));
    for (name, then) in &before.facts {
        if let Some((_, now)) = after.facts.iter().find(|(same, now)| same == name && now != then) {
            println!("{}", printable(&format!("{name}: {then} -> {now}")));
        }
    }
    Ok(())
}

fn text(table: &Table) -> String {
    let mut text = comfy_table::Table::new();
    text.load_style(comfy_table::presets::ASCII_MARKDOWN).set_header(table.head.iter().map(|name| printable(name)));
    for row in &table.rows {
        text.add_row(row.iter().map(|cell| printable(format!("{} {}", cell.text, cell.note).trim())));
    }
    text.to_string()
}
