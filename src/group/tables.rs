//! The leader's figures as tables, for a spreadsheet or a terminal.

use super::{Group, Month};
use crate::choices::Language;
use crate::error::Result;
use crate::store::bill::{Line, Spent};
use crate::text;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Table {
    /// Who has practised, and who has finished each assignment
    Members,
    /// The topics and questions that the group misses most
    Misses,
    /// The model's usage on each day of a month
    Days,
    /// The model's usage by each member in a month
    Spenders,
}

impl Group {
    /// The first row has the headings.
    pub fn table(&self, table: Table, month: Month) -> Result<Vec<Vec<String>>> {
        let headings = |names: &str| Vec::from_iter(names.split(' ').map(String::from));
        let mut rows = Vec::new();
        match table {
            Table::Members => {
                let (assignments, members) = self.activity(i64::MAX)?;
                let titles = assignments.iter().map(|one| format!("{} ({})", one.name, one.due_at.strftime("%F")));
                rows.push(
                    headings("id name tokens last_practised_utc answers_this_week").into_iter().chain(titles).collect(),
                );
                for member in members {
                    let last = member.practised_at.map(|at| at.strftime("%F %R").to_string()).unwrap_or_default();
                    let done =
                        assignments.iter().map(|one| if member.finished.contains(&one.id) { "finished" } else { "" });
                    let own = [
                        member.id.to_string(),
                        member.name,
                        member.tokens.to_string(),
                        last,
                        member.week_answers.to_string(),
                    ];
                    rows.push(own.into_iter().chain(done.map(String::from)).collect());
                }
            }
            Table::Misses => {
                rows.push(headings("week_or_assignment topic tried missed question"));
                for period in self.misses(Language::English)? {
                    let topics =
                        period.topics.into_iter().map(|one| (one.topic_name, one.tried, one.missed, String::new()));
                    let questions =
                        period.questions.into_iter().map(|one| (one.topic_name, one.tried, one.missed, one.question));
                    for (topic, tried, missed, question) in topics.chain(questions) {
                        rows.push(vec![period.name.clone(), topic, tried.to_string(), missed.to_string(), question]);
                    }
                }
            }
            Table::Days | Table::Spenders => {
                let bill = self.bill(month)?;
                let (first, lines) =
                    if let Table::Days = table { ("day", bill.days) } else { ("member", bill.members) };
                rows.push(headings(&format!("{first} calls failed input_tokens output_tokens cost")));
                for Line { name, spent: Spent { calls, failed, input_tokens, output_tokens }, cost, .. } in lines {
                    let counts = [calls, failed, input_tokens, output_tokens].map(|count| count.to_string());
                    let cost = cost.map(|cost| format!("{cost:.4}")).unwrap_or_default();
                    rows.push([name].into_iter().chain(counts).chain([cost]).collect());
                }
            }
        }
        Ok(rows)
    }

    pub fn csv(&self, table: Table, month: Month) -> Result<Vec<u8>> {
        let mut sheet = text::sheet();
        for row in self.table(table, month)? {
            sheet.write_record(row.iter().map(|value| text::cell(value))).expect("the rows are of one length");
        }
        Ok(sheet.into_inner().expect("writing to memory cannot fail"))
    }
}
