//! The keys that say what a stored number means, in a frame's field and in a Modbus entry.

use crate::base::keys::{Field, Result, Table};
use crate::decode::Label;
use crate::decode::MAX_UNIT_BYTES;
use crate::decode::raw::{Scaling, Type};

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
