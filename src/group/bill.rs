//! What the model has cost, and the budget.

use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Serialize;

use super::Group;
use crate::error::{Error, Result};
use crate::graders::model::Tab;
use crate::store::bill::{self, Line, Spent, Terms};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Bill {
    pub month: String,
    pub terms: Terms,
    pub total: Spent,
    /// At today's prices. Null without them.
    pub cost: Option<f64>,
    /// Whether this much would use up a budget.
    pub is_spent: bool,
    pub days: Vec<Line>,
    pub members: Vec<Line>,
}

/// In UTC. As text it is `2027-01`.
#[derive(Clone, Copy)]
pub struct Month(Date);

impl Group {
    pub fn bill(&self, Month(first): Month) -> Result<Bill> {
        let terms = self.db.first(bill::terms())?.unwrap_or_default();
        let priced = |lines: Vec<Line>| {
            Vec::from_iter(lines.into_iter().map(|line| Line { cost: terms.cost(line.spent), ..line }))
        };
        let days = priced(self.db.all(bill::by_day(first.to_string()))?);
        let members = priced(self.db.all(bill::by_member(first.to_string()))?);
        let mut total = Spent::default();
        days.iter().for_each(|day| total += day.spent);
        let month = first.strftime("%Y-%m").to_string();
        Ok(Bill { month, terms, total, cost: terms.cost(total), is_spent: terms.is_spent(total), days, members })
    }

    pub fn set_terms(&self, terms: &Terms) -> Result<()> {
        let Terms { input_price, output_price, budget, .. } = *terms;
        for (field, amount) in [("input_price", input_price), ("output_price", output_price), ("budget", budget)] {
            if amount.is_some_and(|amount| !(0.0..=1e12).contains(&amount)) {
                return Err(Error::OutOfRange { field: field.into(), least: 0, most: 1_000_000_000_000 });
            }
        }
        if input_price.is_some() != output_price.is_some() || budget.is_some() && input_price.is_none() {
            return Err(Error::NeedsBothPrices);
        }
        self.db.all(bill::set_terms(terms)).map(drop)
    }

    pub(super) fn settle(&self, tab: &Tab) -> Result<()> {
        // Usage that another caller is storing is in neither the tab nor the month.
        let _alone = self.settling.lock();
        tab.store(|spent| self.db.all(bill::add(spent)).map(drop))?;
        let terms = self.db.first(bill::terms())?.unwrap_or_default();
        let has_budget = terms.budget.is_some() || terms.token_budget.is_some();
        let month = if has_budget { self.db.first(bill::this_month())? } else { None };
        tab.update(terms, month.unwrap_or_default());
        Ok(())
    }
}

impl Default for Month {
    fn default() -> Self {
        Self(Timestamp::now().to_zoned_datetime(TimeZone::UTC).date().first_of_month())
    }
}

impl FromStr for Month {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let first = format!("{}-01", text.trim()).parse().ok().filter(|first: &Date| first.year() > 1970);
        first.map(Self).ok_or(Error::BadMonth)
    }
}
