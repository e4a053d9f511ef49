//! Writes many runs as one CSV table, with a row for each run and measurement.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::run::RecordedRun;
use crate::base::number::push_exact;
use crate::model::verdict_kind::VerdictKind;
use crate::recording::format::push_cell;

const RUN_COLUMNS: [&str; 7] = [
    "id", "name", "test", "started", "ended", "verdict", "reason",
];
const MEASUREMENT_COLUMNS: [&str; 9] = [
    "step",
    "measurement",
    "at",
    "cycle",
    "value",
    "unit",
    "low",
    "high",
    "result",
];

/// Writes `runs`, which are newest first, in time order. One without measurements gets a single row.
pub(crate) fn write_table(runs: &[RecordedRun], mut out: impl Write) -> io::Result<()> {
    let results = runs.iter().filter_map(RecordedRun::results);
    let fields = BTreeSet::from_iter(results.flat_map(|it| it.fields.keys().map(String::as_str)));
    let mut line = RUN_COLUMNS.join(",");
    for field in &fields {
        let is_taken = RUN_COLUMNS.contains(field) || MEASUREMENT_COLUMNS.contains(field);
        let prefix = if is_taken { "fields." } else { "" };
        text(&mut line, Some(&format!("{prefix}{field}")));
    }
    writeln!(out, "{line},{}", MEASUREMENT_COLUMNS.join(","))?;
    for run in runs.iter().rev() {
        line.clear();
        push_cell(&mut line, run.id());
        text(&mut line, run.name.as_deref());
        text(&mut line, run.test());
        for time in [Some(run.started), run.ended()] {
            text(&mut line, time.map(|time| format!("{time:.6}")).as_deref());
        }
        result(&mut line, run.verdict_kind());
        text(&mut line, run.outcome.as_ref().map(|it| &*it.reason));
        for &field in &fields {
            let value = run.results().and_then(|it| it.fields.get(field));
            text(&mut line, value.map(String::as_str));
        }
        let measurements = run.results().map_or(&[][..], |it| &it.measurements);
        if measurements.is_empty() {
            writeln!(out, "{line}{}", ",".repeat(MEASUREMENT_COLUMNS.len()))?;
        }
        let shared = line.len();
        for measurement in measurements {
            line.truncate(shared);
            text(&mut line, Some(&measurement.step));
            text(&mut line, Some(&measurement.name));
            number(&mut line, measurement.at);
            number(&mut line, measurement.cycle.map(f64::from));
            number(&mut line, measurement.value);
            text(&mut line, measurement.unit.as_deref());
            number(&mut line, measurement.low);
            number(&mut line, measurement.high);
            result(&mut line, Some(measurement.result));
            writeln!(out, "{line}")?;
        }
    }
    out.flush()
}

fn text(line: &mut String, cell: Option<&str>) {
    line.push(',');
    push_cell(line, cell.unwrap_or_default());
}

fn number(line: &mut String, cell: Option<f64>) {
    line.push(',');
    cell.into_iter().for_each(|value| push_exact(line, value));
}

fn result(line: &mut String, cell: Option<VerdictKind>) {
    text(line, cell.map(|it| it.word().to_lowercase()).as_deref());
}
