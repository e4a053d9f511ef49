//! `[[channel.limits]]`: limits that take the place of a channel's own while a condition holds.

use std::sync::Arc;

use super::{AddedSettings, Limits, values};
use crate::base::keys::{Field, Result};
use crate::base::number::plain;
use crate::model::expr::Expr;

/// Each sample may have to try them all.
const MAX_SETS: usize = 64;
const KEYS: [&str; 4] = ["alarm_low", "warn_low", "warn_high", "alarm_high"];

#[derive(Clone, Debug, PartialEq)]
pub struct LimitSet {
    pub when: Arc<Expr>,
    pub limits: Limits,
}

/// In the order in which they are tried.
pub type LimitSets = Arc<[LimitSet]>;

pub fn read(field: Field<'_>) -> Result<LimitSets> {
    let mut sets: Vec<LimitSet> = Vec::new();
    for item in field.items() {
        if sets.len() == MAX_SETS {
            return Err(item.problem(format_args!("has over {MAX_SETS} sets: remove some")));
        }
        let table = item.table("[[channel.limits]]", &[&["when"], &KEYS])?;
        let field = table.require("when", "\"step == 2\"")?;
        let when = values::expression(field)?;
        if sets.iter().any(|set| set.when.text() == when.text()) {
            return Err(field.problem("is that of an earlier set, which always wins: change one"));
        }
        let [alarm_low, warn_low, warn_high, alarm_high] =
            KEYS.map(|key| table.get(key, Field::number));
        let limits = Limits {
            alarm_low: alarm_low?,
            warn_low: warn_low?,
            warn_high: warn_high?,
            alarm_high: alarm_high?,
        };
        if let Some(([_, key], disorder)) = limits.disorder() {
            return Err(table.require(key, "1")?.invalid(disorder));
        }
        sets.push(LimitSet { when, limits });
    }
    Ok(sets.into())
}

impl AddedSettings {
    /// `limits = []` takes back those of a glob.
    pub(crate) fn limit_sets(&self) -> Option<LimitSets> {
        self.limits.clone().filter(|sets| !sets.is_empty())
    }
}

impl Limits {
    /// Two keys that are out of order, and that in words.
    pub(crate) fn disorder(&self) -> Option<([&'static str; 2], String)> {
        let limits = [
            self.alarm_low,
            self.warn_low,
            self.warn_high,
            self.alarm_high,
        ];
        let set = KEYS.into_iter().zip(limits);
        let set = Vec::from_iter(set.filter_map(|(key, limit)| Some((key, limit?))));
        let pair = set.windows(2).find(|pair| pair[0].1 > pair[1].1)?;
        let ((lower, low), (higher, high)) = (pair[0], pair[1]);
        let (low, high) = (plain(low), plain(high));
        let message = format!("`{lower}` ({low}) is above `{higher}` ({high}): change one of them");
        Some(([lower, higher], message))
    }
}
