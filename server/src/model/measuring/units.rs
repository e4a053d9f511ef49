//! Works out the unit of a measurement.

use crate::model::config::Take;
use crate::model::expr::{Expr, Operand};

/// The functions whose result has the unit of their arguments.
const KEEP_THE_UNIT: [&str; 10] = [
    "abs",
    "min",
    "max",
    "sum",
    "mean",
    "clamp",
    "mean_over",
    "rms_over",
    "min_over",
    "max_over",
];

/// Returns the unit that all inputs of `expr` have, if it only adds, subtracts and picks among them.
pub(super) fn of_expression(
    expr: &Expr,
    unit_of: impl Fn(&str) -> Option<String>,
) -> Option<String> {
    let names = Vec::from_iter(expr.operands().iter().map(name_of));
    let without = |text: String, name: &String| match name.contains(['*', '/', '%']) {
        true => text.replace(name, "x"),
        false => text,
    };
    let text = names.iter().fold(expr.text().to_owned(), without);
    let mut before_brackets = text.rsplit('(').skip(1);
    let keeps_unit = before_brackets.all(|before| {
        let mut words = before
            .trim_end()
            .rsplit(|it: char| !it.is_alphanumeric() && it != '_');
        words
            .next()
            .is_none_or(|word| word.is_empty() || KEEP_THE_UNIT.contains(&word))
    });
    let is_logical = |word| ["and", "or", "not"].contains(&word);
    if !keeps_unit
        || text.contains(['*', '/', '%', '^', '<', '>', '=', '&', '|', '!'])
        || text.split_whitespace().any(is_logical)
    {
        return None;
    }
    let mut units = names.iter().map(|name| unit_of(name));
    let first = units.next()?;
    units.all(|unit| unit == first).then_some(first)?
}

/// Returns an operand's channel, or the text of its glob.
pub(super) fn name_of(operand: &Operand) -> String {
    match operand {
        Operand::Channel(name) => name.clone(),
        Operand::Aggregate(_, glob) => glob.to_string(),
    }
}

/// Returns the unit of a `take` over values in `unit`.
pub(super) fn of_take(take: Take, unit: Option<&str>) -> Option<String> {
    match take {
        Take::Wait => Some("s".to_owned()),
        Take::Integral => unit.map(|unit| format!("{unit}·s")),
        _ => unit.map(str::to_owned),
    }
}
