//! Reads a step's `measure` list.

use crate::base::keys::{Field, Result, Table, Taken};
use crate::base::number::plain;
use crate::model::config::keys::expression;
use crate::model::config::{Measure, Take};

const MAX_MEASURES: usize = 64;

pub(super) fn measures(step: Table<'_>) -> Result<Vec<Measure>> {
    let mut names = Taken::default();
    step.list_up_to(MAX_MEASURES, "measure", |field| {
        measure(field, step, &mut names)
    })
}

fn measure(field: Field<'_>, step: Table<'_>, names: &mut Taken) -> Result<Measure> {
    let table = field.table("`measure`", &[&["name", "of", "take", "low", "high"]])?;
    let name = names.name("measurement", table.require("name", "\"ripple\"")?)?;
    let take = table.require("take", "\"mean\"")?.choice()?;
    let of = if take == Take::Wait {
        if let Some(of) = table.field("of") {
            return Err(
                of.problem("cannot go with take = \"wait\", which times `until`: remove it")
            );
        }
        if step.field("until").is_none() {
            let fix = "is \"wait\", the time that `until` took: give the step an `until`";
            return Err(table.place_of("take").problem(fix));
        }
        None
    } else {
        let of = table.require("of", "\"volts\"")?;
        let expr = expression(of)?;
        if expr.operands().is_empty() {
            return Err(of.problem("reads no channel: write one such as \"volts\""));
        }
        if step.field("hold").is_none() {
            let fix = "needs a `hold` to measure in: give the step one, as in hold = \"500ms\"";
            return Err(field.problem(fix));
        }
        Some(expr)
    };
    let (low, high) = (
        table.get("low", Field::number)?,
        table.get("high", Field::number)?,
    );
    if let Some((low, high)) = low.zip(high).filter(|(low, high)| low > high) {
        return Err(table.place_of("low").problem(format_args!(
            "({}) is above `high` ({}): change one of them",
            plain(low),
            plain(high)
        )));
    }
    Ok(Measure {
        name,
        of,
        take,
        low,
        high,
    })
}
