//! Each figure's value in each round, as a Markdown table.

use std::fmt;

use crate::client::Subject;
use crate::live::SPEED;

#[derive(Default)]
pub struct Figures(Vec<Row>);

struct Row {
    measure: String,
    subject: Subject,
    rounds: Vec<f64>,
}

impl Figures {
    pub fn add(&mut self, measure: &str, subject: Subject, value: f64) {
        if let Some(row) = self.0.iter_mut().find(|row| row.measure == measure && row.subject == subject) {
            return row.rounds.push(value);
        }
        let place = self.0.iter().rposition(|row| row.measure == measure).map_or(self.0.len(), |last| last + 1);
        self.0.insert(place, Row { measure: measure.into(), subject, rounds: vec![value] });
    }

    fn speeds(&self, subject: Subject) -> impl Iterator<Item = &f64> {
        self.0.iter().filter(move |row| row.measure == SPEED && row.subject == subject).flat_map(|row| &row.rounds)
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "| Measure | Client | Median | Lowest | Highest |\n|---|---|--:|--:|--:|")?;
        for Row { measure, subject, rounds } in &self.0 {
            writeln!(out, "| {measure} | {subject} | {} |", spread(rounds.clone()))?;
        }
        // Round by round, so that what slowed the machine in one round cancels out.
        let ratios = self.speeds(Subject::Viva).zip(self.speeds(Subject::Tmi)).map(|(viva, tmi)| viva / tmi);
        let ratios: Vec<_> = ratios.collect();
        if ratios.is_empty() {
            Ok(())
        } else {
            writeln!(out, "| Full speed: times tmi.js | viva | {} |", spread(ratios))
        }
    }
}

fn spread(mut values: Vec<f64>) -> String {
    values.sort_by(f64::total_cmp);
    let last = values.len() - 1;
    let median = values[last / 2].midpoint(values[values.len() / 2]);
    [median, values[0], values[last]]
        .map(|value| {
            format!(
                "{value:.*}",
                if value < 1.0 {
                    3
                } else if value < 100.0 {
                    2
                } else {
                    0
                }
            )
        })
        .join(" | ")
}
