//! Reads the `factor`, `offset` and `unit` keys, which frame fields and Modbus entries share.

use crate::base::keys::{Field, Result, Table};
use crate::decode::raw::{Scaling, Type};
use crate::decode::{Label, MAX_UNIT_BYTES};

pub fn scaling(table: Table<'_>) -> Result<Scaling> {
    let factor = table.get("factor", Field::number)?.unwrap_or(1.0);
    if factor == 0.0 {
        return Err(table
            .place_of("factor")
            .problem("cannot be 0: write one such as 0.01"));
    }
    Ok(Scaling::new(
        factor,
        table.get("offset", Field::number)?.unwrap_or(0.0),
    ))
}

pub fn unit(table: Table<'_>) -> Result<Option<String>> {
    let unit = table.get("unit", |field| field.line(MAX_UNIT_BYTES))?;
    Ok(unit.filter(|unit| !unit.is_empty()))
}

/// Describes the channel of a stored number. An unscaled unsigned one can serve as a wrapping clock.
pub fn label(
    index: usize,
    name: String,
    unit: Option<String>,
    kind: Type,
    scaling: Scaling,
) -> Label {
    let is_counter = kind.is_unsigned() && scaling == Scaling::NONE;
    Label {
        index,
        name,
        unit,
        hints: None,
        counter_bits: is_counter.then_some(8 * kind.bytes() as u32),
    }
}
