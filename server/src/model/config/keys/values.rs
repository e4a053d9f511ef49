//! Reads the channel keys that are more than a number or a word.

use std::sync::Arc;

use crate::base::conversion::is_convertible;
use crate::base::keys::{Field, Problem, Result};
use crate::decode::MAX_UNIT_BYTES;
use crate::model::config::{Calibration, Deadband, Setpoint};
use crate::model::expr::Expr;

const MAX_STATES: usize = 256;

pub fn expression(field: Field<'_>) -> Result<Arc<Expr>> {
    let expr = Expr::parse(field.str()?);
    expr.map(Arc::new).map_err(|error| field.invalid(error))
}

/// Reads a number or a channel's name. A number in quotes is reported as a mistake.
pub fn setpoint(field: Field<'_>) -> Result<Setpoint> {
    match field.as_str().map(|text| text.trim().parse::<f64>()) {
        Some(Err(_)) => Ok(Setpoint::Channel(field.name()?.into())),
        _ => field.number().map(Setpoint::Value),
    }
}

pub fn convertible_unit(field: Field<'_>) -> Result<Arc<str>> {
    let unit = Some(field.line(MAX_UNIT_BYTES)?).filter(|unit| is_convertible(unit));
    unit.map(Arc::from).ok_or_else(|| {
        field.problem(
            "is no SI unit or temperature: write one such as \"mV\" or \"°C\", or use `calibrate`",
        )
    })
}

pub fn calibration(field: Field<'_>) -> Result<Calibration> {
    if !field.is_table() {
        return Err(field.wrong_type("a table", "write { from = [4, 20], to = [0, 10] }"));
    }
    let table = field.table("`calibrate`", &[&["from", "to", "from_unit"]])?;
    let (from, to) = (
        table.list("from", Field::number)?,
        table.list("to", Field::number)?,
    );
    if from.len() != to.len() || from.len() < 2 {
        return Err(field.problem(format_args!(
            "has {} in `from` and {} in `to`: give both the same number of points, two or more",
            from.len(),
            to.len()
        )));
    }
    let mut points: Vec<_> = from.into_iter().zip(to).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    if let Some(pair) = points.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let raw = pair[0].0;
        return Err(field.problem(format_args!("has {raw} twice in `from`: remove one point")));
    }
    Ok(Calibration {
        points: points.into(),
        from_unit: (table.get("from_unit", |field| field.line(MAX_UNIT_BYTES))?)
            .filter(|unit| !unit.is_empty())
            .map(Arc::from),
    })
}

pub fn valid(field: Field<'_>) -> Result<(f64, f64)> {
    match field
        .items()
        .map(Field::number)
        .collect::<Result<Vec<_>>>()?[..]
    {
        [low, high] if low < high => Ok((low, high)),
        _ => Err(field.problem("must be two numbers, the lower first: write it as in [3.6, 21]")),
    }
}

pub fn deadband(field: Field<'_>) -> Result<Deadband> {
    let deadband = match field.as_str() {
        Some(text) => (text.trim().strip_suffix('%'))
            .and_then(|number| number.trim().parse().ok())
            .filter(|percent| (0.0..=100.0).contains(percent))
            .map(Deadband::Percent),
        None => Some(field.number()?)
            .filter(|&width| width >= 0.0)
            .map(Deadband::Absolute),
    };
    deadband.ok_or_else(|| {
        field.problem("must be a number of 0 or more, or \"0%\" to \"100%\": write 0.1 or \"5%\"")
    })
}

pub fn states(field: Field<'_>) -> Result<Vec<(i64, String)>> {
    const FIX: &str = "write { 0 = \"IDLE\", 1 = \"RUN\" }";
    let entries = field.value.get_ref().as_table();
    let entries = entries.ok_or_else(|| field.wrong_type("a table", FIX))?;
    if entries.len() > MAX_STATES {
        return Err(field.problem(format_args!("has over {MAX_STATES} names: remove some")));
    }
    let mut states = Vec::new();
    for (key, value) in entries {
        let number = key.get_ref().parse().ok();
        let number = number.filter(|number| states.iter().all(|(other, _)| other != number));
        let number = number
            .filter(|_| !value.get_ref().is_table())
            .ok_or_else(|| Problem {
                offset: key.span().start,
                message: format!("each key of `states` must be another whole number: {FIX}"),
            })?;
        states.push((number, Field { value, ..field }.line(40)?));
    }
    states.sort();
    Ok(states)
}
