//! The whole run's activity, in steps that widen as it goes on.

use std::collections::BTreeMap;

use super::crowd::STEP_MILLIS;
use super::window::Tally;

const POINTS: usize = 720;

#[derive(Clone)]
pub struct Plot {
    pub step_millis: i64,
    pub points: BTreeMap<i64, Tally>,
}

impl Plot {
    pub fn new() -> Self {
        Self { step_millis: STEP_MILLIS, points: BTreeMap::new() }
    }

    /// From the first step's start to the last one's end. None if there was no chat.
    pub fn span_millis(&self) -> Option<(i64, i64)> {
        let (first, last) = (self.points.first_key_value()?.0, self.points.last_key_value()?.0);
        Some((first * self.step_millis, (last + 1) * self.step_millis))
    }

    pub fn add(&mut self, millis: i64, tally: Tally) {
        *self.points.entry(millis.div_euclid(self.step_millis)).or_default() += tally;
        while self.points.len() > POINTS {
            self.step_millis *= 2;
            for (index, tally) in std::mem::take(&mut self.points) {
                *self.points.entry(index.div_euclid(2)).or_default() += tally;
            }
        }
    }
}
