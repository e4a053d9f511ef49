//! `[[channel]]`.

use std::sync::Arc;

use super::field::{Field, LONGEST};
use super::table::Table;
use super::{Problem, Result, names};
use crate::config::{
    Calibration, ChannelRule, ChannelSettings, Command, Deadband, EDITABLE_KEYS, Limits, nearest,
};
use crate::expr::Expr;
use crate::formats::{MAX_NAME_BYTES, MAX_UNIT_BYTES};

const OTHER_KEYS: &[&str] = &[
    "calibrate",
    "valid",
    "deadband",
    "on_delay",
    "latch",
    "stale_after",
    "required",
    "tare",
    "smooth",
    "states",
    "on_alarm",
    "expr",
    "armed_when",
];

const MAX_STATES: usize = 256;

/// The table, and a rule for each name that it stands for.
pub(super) fn rules<'a>(
    field: Field<'a>,
    commands: &[Command],
    room: &mut usize,
) -> Result<(Table<'a>, Vec<ChannelRule>)> {
    let table = field.table("[[channel]]", &[&["name"], &EDITABLE_KEYS, OTHER_KEYS])?;
    let names = names(table.require("name", "\"oil.pressure\"")?, room)?;
    let settings = settings(table, commands)?;
    let needs_exact_name = match settings {
        ChannelSettings {
            required: Some(true),
            ..
        } => table.field("required"),
        _ => table.field("expr"),
    };
    if let Some(field) = needs_exact_name.filter(|_| names[0].exact().is_none()) {
        return Err(field.problem("cannot go with a glob: write one name, or \"cell.{0..15}\""));
    }
    let unset: Vec<_> = EDITABLE_KEYS
        .into_iter()
        .filter(|key| table.is_false(key))
        .collect();
    let rule = |name| ChannelRule {
        name,
        settings: settings.clone(),
        unset: unset.clone(),
    };
    Ok((table, names.into_iter().map(rule).collect()))
}

/// Reads a key that `false` takes back.
fn unless_false<'a, T>(
    table: Table<'a>,
    key: &'a str,
    read: impl Fn(Field<'a>) -> Result<T>,
) -> Result<Option<T>> {
    if table.is_false(key) {
        Ok(None)
    } else {
        table.get(key, read)
    }
}

fn settings(table: Table<'_>, commands: &[Command]) -> Result<ChannelSettings> {
    let number = |key| unless_false(table, key, Field::number);
    Ok(ChannelSettings {
        label: unless_false(table, "label", |field| field.line(MAX_NAME_BYTES))?,
        unit: unless_false(table, "unit", |field| field.line(MAX_UNIT_BYTES))?,
        min: number("min")?,
        max: number("max")?,
        scale: unless_false(table, "scale", Field::choice)?,
        decimals: unless_false(table, "decimals", |field| Ok(field.whole(0..=9)? as u8))?,
        style: unless_false(table, "style", Field::choice)?,
        calibrate: table.get("calibrate", calibration)?,
        valid: table.get("valid", valid)?,
        setpoint: number("setpoint")?,
        limits: Limits {
            alarm_low: number("alarm_low")?,
            warn_low: number("warn_low")?,
            warn_high: number("warn_high")?,
            alarm_high: number("alarm_high")?,
        },
        deadband: table.get("deadband", deadband)?,
        on_delay: table.get("on_delay", Field::duration)?,
        latch: table.get("latch", Field::flag)?,
        stale_after: table.get("stale_after", |field| {
            Ok(field.interval_or_never(1)?.unwrap_or(LONGEST))
        })?,
        required: table.get("required", Field::flag)?,
        tare: table.get("tare", Field::flag)?,
        smooth: table.get("smooth", Field::duration)?,
        states: table.get("states", states)?,
        on_alarm: table.get("on_alarm", |field| command_name(field, commands))?,
        expr: table.get("expr", expression)?,
        armed_when: table.get("armed_when", expression)?,
    })
}

fn expression(field: Field<'_>) -> Result<Arc<Expr>> {
    let expr = Expr::parse(field.str()?);
    expr.map(Arc::new).map_err(|error| field.invalid(error))
}

fn command_name(field: Field<'_>, commands: &[Command]) -> Result<String> {
    let name = field.name()?;
    let known = commands.iter().map(|command| command.name.as_str());
    if known.clone().any(|known| known == name) {
        return Ok(name);
    }
    let mend = match nearest(&name, known) {
        Some(nearest) => format!("did you mean {nearest:?}?"),
        None => format!("add a [[command]] with name = {name:?}"),
    };
    Err(field.problem(format_args!("names no command: {mend}")))
}

fn calibration(field: Field<'_>) -> Result<Calibration> {
    if !field.is_table() {
        return Err(field.wrong_type("a table", "write { from = [4, 20], to = [0, 10] }"));
    }
    let table = field.table("`calibrate`", &[&["from", "to"]])?;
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
    })
}

fn valid(field: Field<'_>) -> Result<(f64, f64)> {
    match field
        .items()
        .map(Field::number)
        .collect::<Result<Vec<_>>>()?[..]
    {
        [low, high] if low < high => Ok((low, high)),
        _ => Err(field.problem("must be two numbers, the lower first: write it as in [3.6, 21]")),
    }
}

fn deadband(field: Field<'_>) -> Result<Deadband> {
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

fn states(field: Field<'_>) -> Result<Vec<(i64, String)>> {
    const MEND: &str = "write { 0 = \"IDLE\", 1 = \"RUN\" }";
    let entries = field.value.get_ref().as_table();
    let entries = entries.ok_or_else(|| field.wrong_type("a table", MEND))?;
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
                message: format!("each key of `states` must be another whole number: {MEND}"),
            })?;
        states.push((number, Field { value, ..field }.line(40)?));
    }
    states.sort();
    Ok(states)
}
