//! `[[channel.limits]]`: limits that take the place of a channel's own while a condition holds.

use super::values;
use crate::base::keys::{Field, Result};
use crate::model::config::{LimitSet, LimitSets, Limits, When};

/// Each sample may have to try them all.
const MAX_SETS: usize = 64;

pub fn read(field: Field<'_>) -> Result<LimitSets> {
    let mut sets: Vec<LimitSet> = Vec::new();
    for item in field.items() {
        if sets.len() == MAX_SETS {
            return Err(item.problem(format_args!("has over {MAX_SETS} sets: remove some")));
        }
        let table = item.table("[[channel.limits]]", &[&["when", "step"], &Limits::KEYS])?;
        let (field, when) = match (table.field("step"), table.field("when")) {
            (Some(step), Some(_)) => {
                return Err(step.problem("takes the place of `when`: remove one"));
            }
            (Some(step), None) => (step, When::Step(step.name()?.into())),
            (None, _) => {
                let field = table.require("when", "\"step == 2\"")?;
                (field, When::Expr(values::expression(field)?))
            }
        };
        if sets.iter().any(|set| set.when == when) {
            return Err(field.problem("is that of an earlier set, which always wins: change one"));
        }
        let [alarm_low, warn_low, warn_high, alarm_high] =
            Limits::KEYS.map(|key| table.get(key, Field::number));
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
