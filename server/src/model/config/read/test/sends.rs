//! Reads the keys of a test that send commands: `send`, `finally`, `sweep` and `ramp`. Each value
//! is checked against its command's range.

use std::time::Duration;

use crate::base::keys::{Field, Result, Table};
use crate::base::number::{decimals, plain, to_decimals};
use crate::model::config::read::commands::KnownCommands;
use crate::model::config::{Ramp, SendCommand, Sweep};

const MAX_SENDS: usize = 64;
const MAX_SWEEP_VALUES: usize = 10_000;
/// For all sweeps together, so that a short file cannot exhaust memory.
const MAX_VALUES_IN_FILE: usize = 100_000;
const RAMP_EVERY: Duration = Duration::from_millis(100);

pub(super) struct SendReader<'a> {
    commands: Option<KnownCommands<'a>>,
    /// How many more sweep values the file may have.
    values_left: usize,
}

impl<'a> SendReader<'a> {
    pub fn new(commands: Option<KnownCommands<'a>>) -> Self {
        Self {
            commands,
            values_left: MAX_VALUES_IN_FILE,
        }
    }

    /// Reads a list whose items are a command's name, or `{ command, value }`.
    pub fn list<'t>(&self, table: Table<'t>, key: &'t str) -> Result<Vec<SendCommand>> {
        table.list_up_to(MAX_SENDS, key, |item| {
            let (name, value) = if item.is_table() {
                let table = item.table("a command to send", &[&["command", "value"]])?;
                (table.require("command", "\"Load\"")?, table.field("value"))
            } else {
                (item, None)
            };
            let command = self.command(name)?;
            let number = value.map(Field::number).transpose()?;
            self.check(&command, number, value.unwrap_or(item))?;
            Ok(SendCommand {
                command,
                value: number,
            })
        })
    }

    pub fn sweep(&mut self, field: Field<'_>) -> Result<Sweep> {
        const RANGE_KEYS: &[&str] = &["from", "to", "by"];
        let table = field.table("`sweep`", &[&["command"], RANGE_KEYS, &["values"]])?;
        let command = self.command(table.require("command", "\"Load\"")?)?;
        let values = if table.field("values").is_some() {
            if let Some(other) = RANGE_KEYS.iter().find_map(|key| table.field(key)) {
                return Err(other.problem("cannot go with `values`: remove one of them"));
            }
            table.list_up_to(MAX_SWEEP_VALUES, "values", |item| {
                self.value(&command, item)
            })?
        } else {
            let (from, to) = self.ends(&command, table)?;
            expand(from, to, table.require("by", "0.5")?)?
        };
        if values.is_empty() {
            return Err(table
                .place_of("values")
                .problem("is empty: list one or more"));
        }
        self.values_left = self.values_left.checked_sub(values.len()).ok_or_else(|| {
            field.problem(format_args!(
                "takes the file past {MAX_VALUES_IN_FILE} sweep values: use fewer"
            ))
        })?;
        Ok(Sweep { command, values })
    }

    pub fn ramp(&self, field: Field<'_>) -> Result<Ramp> {
        let table = field.table("`ramp`", &[&["command", "from", "to", "every"]])?;
        let command = self.command(table.require("command", "\"Setpoint\"")?)?;
        let (from, to) = self.ends(&command, table)?;
        let every = table.get("every", |field| field.interval(10))?;
        Ok(Ramp {
            command,
            from,
            to,
            every: every.unwrap_or(RAMP_EVERY),
        })
    }

    fn command(&self, field: Field<'_>) -> Result<String> {
        let name = field.name()?;
        self.commands
            .map_or(Ok(()), |commands| commands.check_name(field))?;
        Ok(name)
    }

    /// Reads `from` and `to`.
    fn ends(&self, command: &str, table: Table<'_>) -> Result<(f64, f64)> {
        let from = self.value(command, table.require("from", "0")?)?;
        Ok((from, self.value(command, table.require("to", "10")?)?))
    }

    fn value(&self, command: &str, field: Field<'_>) -> Result<f64> {
        let value = field.number()?;
        self.check(command, Some(value), field).map(|()| value)
    }

    fn check(&self, command: &str, value: Option<f64>, field: Field<'_>) -> Result<()> {
        let Some(refusal) = self
            .commands
            .and_then(|known| (known.refusal)(command, value))
        else {
            return Ok(());
        };
        Err(field.invalid(match value {
            Some(value) => format!("{} cannot be sent: {refusal}", plain(value)),
            None => format!("{refusal}: write {{ command = {command:?}, value = ... }}"),
        }))
    }
}

/// Returns the values from `from` up to and including `to`. They have no more decimals than `from`
/// and `by`, so that a device is sent 0.3 and not 0.30000000000000004.
fn expand(from: f64, to: f64, field: Field<'_>) -> Result<Vec<f64>> {
    /// A value within this fraction of `by` from `to` is `to`.
    const TOLERANCE: f64 = 1e-6;
    let by = field.number()?;
    if by == 0.0 {
        return Err(field.problem("cannot be 0: write the distance between two values"));
    }
    if by < 0.0 && from < to {
        return Err(field.problem("leads away from `to`: remove its minus sign"));
    }
    let by = by.copysign(to - from);
    let intervals = ((to - from) / by + TOLERANCE).floor();
    if intervals < 1.0 && from != to {
        return Err(field.problem("is more than the distance from `from` to `to`: make it smaller"));
    }
    if intervals >= MAX_SWEEP_VALUES as f64 {
        return Err(field.problem(format_args!(
            "makes over {MAX_SWEEP_VALUES} values: make it larger, or use a `ramp`"
        )));
    }
    let decimals = decimals(from).max(decimals(by));
    let value = |index: u32| match to_decimals(from + f64::from(index) * by, decimals) {
        value if (to - value) / by < 2.0 * TOLERANCE => to,
        value => value,
    };
    Ok((0..=intervals as u32).map(value).collect())
}
