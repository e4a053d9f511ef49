//! Reads a `[[test.step]]`, and checks that its keys fit together.

use super::measure::measures;
use super::sends::SendReader;
use crate::base::keys::{Field, Result, Table, Taken};
use crate::model::config::Step;
use crate::model::config::keys::expression;

const MAX_QUESTION_BYTES: usize = 200;

/// The keys that make a step do something. It needs one of them.
const ACTIONS: &[&str] = &["send", "ask", "until", "settle", "hold", "sweep"];

pub(super) fn step(
    field: Field<'_>,
    names: &mut Taken,
    sends: &mut SendReader<'_>,
) -> Result<Step> {
    let keys = [&["name"], ACTIONS, &["timeout", "ramp", "measure"]];
    let table = field.table("[[test.step]]", &keys)?;
    let step = Step {
        name: names.name("step", table.require("name", "\"idle\"")?)?,
        sweep: (table.field("sweep").map(|field| sends.sweep(field))).transpose()?,
        send: sends.list(table, "send")?,
        ask: table.get("ask", |field| {
            field.filled().and(field.line(MAX_QUESTION_BYTES))
        })?,
        until: table.get("until", expression)?,
        timeout: table.get("timeout", |field| field.interval(1))?,
        settle: table.get("settle", Field::duration)?,
        hold: table.get("hold", Field::duration)?,
        ramp: table.get("ramp", |field| sends.ramp(field))?,
        measure: measures(table)?,
    };
    check(&step, table)?;
    Ok(step)
}

fn check(step: &Step, table: Table<'_>) -> Result<()> {
    let is_waiting = step.until.is_some() || step.ask.is_some();
    let reads_nothing = (step.until.as_ref()).is_some_and(|until| until.operands().is_empty());
    let mistakes = [
        (
            step.until.is_some() && step.timeout.is_none(),
            "until",
            "needs a `timeout`, or the test could wait for ever: add one, as in timeout = \"10s\"",
        ),
        (
            reads_nothing,
            "until",
            "reads no channel: write one such as \"volts > 4.5\", or wait with `settle`",
        ),
        (
            step.timeout.is_some() && !is_waiting,
            "timeout",
            "limits `until` or `ask`, and the step has neither: add one, or remove it",
        ),
        (
            step.ramp.is_some() && step.hold.is_none_or(|hold| hold.is_zero()),
            "ramp",
            "needs a `hold` to move through: add one, as in hold = \"10s\"",
        ),
        (
            ACTIONS.iter().all(|key| table.field(key).is_none()),
            "name",
            "is that of a step that does nothing: add `send`, `ask`, `until`, `settle` or `hold`",
        ),
    ];
    match mistakes.into_iter().find(|(is_made, ..)| *is_made) {
        Some((_, key, mistake)) => Err(table.place_of(key).problem(mistake)),
        None => Ok(()),
    }
}
