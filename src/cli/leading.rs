//! The commands of `viva admin` that lead a group.

use std::io::{IsTerminal, Write};

use anyhow::{bail, ensure};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::admin::Admin;
use super::{print, table, topics};
use crate::group::{Group, Month, NewAssignment, Table};
use crate::store::accounts;
use crate::store::bill::Terms;
use crate::text;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the open invitations
    Invites,
    /// Remove a member, and erase their interviews
    Remove {
        /// A name or an id
        member: String,
        /// Do not ask first
        #[arg(long)]
        yes: bool,
    },
    /// Import, list and remove topics
    #[command(subcommand)]
    Questions(topics::Command),
    /// Have every member answer a topic's questions, in order
    Assign {
        topic: String,
        /// A date, which lasts to its end in this machine's time zone, or an RFC 3339 time
        #[arg(long, value_parser = due_time, value_name = "DATE")]
        due: Timestamp,
    },
    /// List the open assignments, and the last three that closed
    Assignments,
    /// Close an assignment before it is due
    Close {
        /// Its topic or its id
        assignment: String,
    },
    /// Show who practises, what the group misses, or what the model has cost
    Group {
        #[arg(default_value = "members", ignore_case = true)]
        table: Table,
        /// For days and spenders, such as 2027-01 [default: this one]
        #[arg(long)]
        month: Option<Month>,
        /// Print it for a spreadsheet
        #[arg(long)]
        csv: bool,
    },
    /// Show the prices and the monthly budget, or change those that are given
    Budget {
        #[command(flatten)]
        terms: Terms,
        /// Forget those that are not given
        #[arg(long)]
        clear: bool,
    },
}

pub fn run(command: Command, admin: &Admin, group: &Group) -> anyhow::Result<()> {
    match command {
        Command::Invites => {
            let open = admin.db.all(accounts::invitations())?.into_iter();
            let row = |one: accounts::OpenInvitation| {
                [one.id, one.people.to_string(), one.tokens.to_string(), time(one.expires_at)]
            };
            table::list(["id", "people", "tokens", "expires"], open.map(row));
        }
        Command::Remove { member, yes } => {
            let member = admin.find(&member)?;
            let name = text::printable(&member.name);
            ensure!(
                yes || member.owner || is_confirmed(&format!("Remove {name}, and erase their interviews for good?"))?,
                "nobody was removed"
            );
            admin.accounts.remove(member.id)?;
            // Running nodes find out from Postgres.
            group.erase(member.id, |_| ())?;
            print(&format!("removed {name}\n"));
        }
        Command::Questions(command) => topics::run(command, group)?,
        Command::Assign { topic, due } => {
            // This command cannot know whether the server has a model.
            let assigned = group.assign(NewAssignment { topic, due_at: due }, true)?;
            print(&format!(
                "assigned {}: {} questions, due {}\n",
                text::printable(&assigned.name),
                assigned.questions,
                time(due)
            ));
            group.topic(&assigned.topic).iter().for_each(topics::warn_of_model);
        }
        Command::Assignments => {
            let rows = group.assignments()?.into_iter().map(|one| {
                [one.id.to_string(), time(one.due_at), if one.closed { "closed" } else { "open" }.into(), one.topic]
            });
            table::list(["id", "due", "state", "topic"], rows);
        }
        Command::Close { assignment } => {
            let (typed, all) = (crate::bank::id_of(&assignment), group.assignments()?);
            match Vec::from_iter(
                all.iter().filter(|one| !one.closed && (one.topic == typed || one.id.to_string() == typed)),
            )[..]
            {
                [one] => group.close(one.id)?,
                _ => bail!("`{assignment}` is not one open assignment; `viva admin assignments` lists them"),
            }
        }
        Command::Group { table, month, csv: true } => {
            print(&String::from_utf8(group.csv(table, month.unwrap_or_default())?)?)
        }
        Command::Group { table, month, csv: false } => table::show(&group.table(table, month.unwrap_or_default())?),
        Command::Budget { terms, clear } => budget(terms, clear, group)?,
    }
    Ok(())
}

fn budget(given: Terms, clear: bool, group: &Group) -> anyhow::Result<()> {
    let kept = if clear { Terms::default() } else { group.bill(Month::default())?.terms };
    group.set_terms(&Terms {
        input_price: given.input_price.or(kept.input_price),
        output_price: given.output_price.or(kept.output_price),
        budget: given.budget.or(kept.budget),
        token_budget: given.token_budget.or(kept.token_budget),
    })?;
    let bill = group.bill(Month::default())?;
    let or_none = |figure: Option<String>| figure.unwrap_or("none".into());
    let money = |amount: Option<f64>| or_none(amount.map(|amount| format!("{amount:.2}")));
    let Terms { input_price, output_price, budget, token_budget } = bill.terms;
    print(&format!("prices for a million tokens: {} in, {} out\n", money(input_price), money(output_price)));
    print(&format!(
        "monthly budget: {} in money, {} in tokens\n",
        money(budget),
        or_none(token_budget.map(|most| most.to_string()))
    ));
    let (cost, tokens) =
        (bill.cost.map(|cost| format!(", costing {cost:.2}")), bill.total.input_tokens + bill.total.output_tokens);
    let state = if bill.is_spent { ": no more calls start" } else { "" };
    print(&format!("{}: {} calls, {tokens} tokens{}{state}\n", bill.month, bill.total.calls, cost.unwrap_or_default()));
    Ok(())
}

fn is_confirmed(question: &str) -> anyhow::Result<bool> {
    ensure!(std::io::stdin().is_terminal(), "this cannot be undone: add --yes, or run it in a terminal");
    print(&format!("{question} [y/N] "));
    std::io::stdout().flush()?;
    let typed = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(matches!(&*typed.trim().to_lowercase(), "y" | "yes"))
}

fn due_time(text: &str) -> Result<Timestamp, &'static str> {
    let end_of =
        |date: Date| date.at(23, 59, 59, 0).to_zoned_datetime(TimeZone::system()).ok().map(|end| end.timestamp());
    let time = text.trim().parse().ok().or_else(|| end_of(Date::strptime("%F", text.trim()).ok()?));
    time.ok_or("expected a date such as 2027-01-31, or a time such as 2027-01-31T18:00+09:00")
}

fn time(at: Timestamp) -> String {
    at.to_zoned_datetime(TimeZone::system()).strftime("%F %R %Z").to_string()
}
