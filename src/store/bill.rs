//! Queries on what the model's provider was asked for, and on what that costs.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Query;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Spent {
    pub calls: u64,
    /// Of `calls`, those that failed or were closed.
    pub failed: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

/// Money is in whichever currency the prices are.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    /// The provider's price for a million input tokens
    #[arg(long, value_name = "PRICE")]
    #[schemars(range(min = 0))]
    pub input_price: Option<f64>,
    /// The provider's price for a million output tokens
    #[arg(long, value_name = "PRICE")]
    #[schemars(range(min = 0))]
    pub output_price: Option<f64>,
    /// No call starts once a UTC month has cost this much. It needs both prices
    #[arg(long, value_name = "MONEY")]
    #[schemars(range(min = 0))]
    pub budget: Option<f64>,
    /// No call starts once a UTC month has used this many of the provider's tokens
    #[arg(long, value_name = "N")]
    pub token_budget: Option<u64>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Line {
    /// A day, or a member's name, which is empty once they are removed.
    pub name: String,
    /// Null for a day.
    pub member: Option<Uuid>,
    #[serde(flatten)]
    pub spent: Spent,
    /// Null without prices.
    pub cost: Option<f64>,
}

impl Terms {
    pub fn cost(&self, spent: Spent) -> Option<f64> {
        Some((self.input_price? * spent.input_tokens as f64 + self.output_price? * spent.output_tokens as f64) / 1e6)
    }

    pub fn is_spent(&self, month: Spent) -> bool {
        self.token_budget.is_some_and(|most| month.input_tokens + month.output_tokens >= most)
            || self.budget.zip(self.cost(month)).is_some_and(|(most, cost)| cost >= most)
    }
}

impl std::ops::AddAssign for Spent {
    fn add_assign(&mut self, more: Self) {
        self.calls += more.calls;
        self.failed += more.failed;
        self.input_tokens += more.input_tokens;
        self.output_tokens += more.output_tokens;
    }
}

macro_rules! sums {
    () => {
        "coalesce(sum(calls), 0) as calls, coalesce(sum(failed), 0) as failed,
         coalesce(sum(input_tokens), 0) as input_tokens, coalesce(sum(output_tokens), 0) as output_tokens"
    };
}

/// In the order of the members, so that two nodes cannot deadlock.
pub fn add(spent: &HashMap<Uuid, Spent>) -> Query<()> {
    let sql = "
        insert into usage as u
        select utc_day(now()), key::uuid, calls, failed, input_tokens, output_tokens
        from json_each($1), json_populate_record(null::usage, value) order by key
        on conflict (day, member) do update set calls = u.calls + excluded.calls, failed = u.failed + excluded.failed,
            input_tokens = u.input_tokens + excluded.input_tokens, output_tokens = u.output_tokens + excluded.output_tokens";
    Query::new(sql).bind_json(spent)
}

pub fn terms() -> Query<Terms> {
    Query::new("select coalesce((select terms from prices), '{}')")
}

pub fn set_terms(terms: &Terms) -> Query<()> {
    Query::new("insert into prices (terms) values ($1) on conflict (one) do update set terms = $1").bind_json(terms)
}

pub fn this_month() -> Query<Spent> {
    Query::new(concat!(
        "select to_json(s) from (select ",
        sums!(),
        " from usage where day >= date_trunc('month', now() at time zone 'UTC')::date) s"
    ))
}

/// Of the month that starts on `first`, oldest first.
pub fn by_day(first: String) -> Query<Line> {
    Query::new(concat!(
        "select to_json(s) from (select day as name, ", sums!(), " from usage
         where day >= $1::text::date and day < ($1::text::date + interval '1 month')::date group by day order by day) s"
    ))
    .bind(first)
}

/// Of the month that starts on `first`, largest first.
pub fn by_member(first: String) -> Query<Line> {
    Query::new(concat!(
        "select to_json(s) from (select member, (select name from members where id = member), ",
        sums!(),
        " from usage
         where day >= $1::text::date and day < ($1::text::date + interval '1 month')::date
         group by member order by sum(input_tokens + output_tokens) desc, member) s"
    ))
    .bind(first)
}
