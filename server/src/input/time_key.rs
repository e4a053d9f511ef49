//! Reads a source's `time` key, which says where its samples get their times from.

use crate::base::keys::{Field, Result};
use crate::model::timing::Timing;

const FORMS: &str = "write \"arrival\", { field = \"t_us\", unit = \"us\" } or { every = \"1ms\" }";

pub(super) fn read(field: Field<'_>) -> Result<Timing> {
    if !field.is_table() {
        return match field.as_str() {
            Some(word) if word.trim().eq_ignore_ascii_case("arrival") => Ok(Timing::Arrival),
            _ => Err(field.problem(format_args!("names no clock: {FORMS}"))),
        };
    }
    let table = field.table("`time`", &[&["field", "unit", "every"]])?;
    let Some(every) = table.field("every") else {
        return Ok(Timing::Field {
            name: table.require("field", "\"t_us\"")?.name()?,
            unit: table.require("unit", "\"us\"")?.choice()?,
        });
    };
    if table.field("field").or(table.field("unit")).is_some() {
        return Err(
            every.problem("is for records without a stamp: remove it, or `field` and `unit`")
        );
    }
    match every.duration()? {
        spacing if spacing.as_micros() == 0 => {
            Err(every.problem("is too short: write \"1us\" or more"))
        }
        spacing => Ok(Timing::Every(spacing)),
    }
}
