//! Reads `[[test]]` tables. A test drives hardware, so every mistake that the file can show is
//! refused here, with its line, and not found halfway through a run.

mod measure;
mod sends;
mod step;

use std::collections::HashMap;
use std::path::{self, Path};
use std::sync::Arc;
use std::time::Duration;

use super::commands::KnownCommands;
use crate::base::keys::{Field, Result, Table, Taken};
use crate::base::names::nearest;
use crate::model::config::Test;
use sends::SendReader;

const MAX_TESTS: usize = 256;
const MAX_STEPS: usize = 256;
const MAX_FIELDS: usize = 16;
const MAX_FIELD_NAME_BYTES: usize = 64;
/// The most steps that one run begins, with its sweeps and cycles.
const MAX_PLANNED_STEPS: u32 = 1_000_000;
/// The most measurements of one cycle, all of which a verdict keeps.
const MAX_MEASUREMENTS: u64 = 100_000;
const RESUME_WITHIN: Duration = Duration::from_secs(600);

const KEYS: &[&str] = &[
    "name",
    "fields",
    "finally",
    "step",
    "repeat",
    "keep_going",
    "resume",
    "resume_within",
    "envelope",
];

pub(super) fn tests(
    top: Table<'_>,
    folder: &Path,
    commands: Option<KnownCommands<'_>>,
) -> Result<Vec<Arc<Test>>> {
    let (mut names, mut sends) = (Taken::default(), SendReader::new(commands));
    let tests = top.list_up_to(MAX_TESTS, "test", |field| {
        test(field, folder, &mut names, &mut sends).map(Arc::new)
    })?;
    check_limit_sets(top, &tests)?;
    Ok(tests)
}

fn test(
    field: Field<'_>,
    folder: &Path,
    names: &mut Taken,
    sends: &mut SendReader<'_>,
) -> Result<Test> {
    let table = field.table("[[test]]", &[KEYS])?;
    let flag = |key| Ok(table.get(key, Field::flag)?.unwrap_or_default());
    let mut taken = Taken::default();
    let test = Test {
        name: names.name("test", table.require("name", "\"5 V supply\"")?)?,
        fields: table.list_up_to(MAX_FIELDS, "fields", |field| {
            field.line(MAX_FIELD_NAME_BYTES)?;
            taken.name("field", field)
        })?,
        finally: sends.list(table, "finally")?,
        steps: table.list_up_to(MAX_STEPS, "step", |field| {
            step::step(field, &mut taken, sends)
        })?,
        repeat: (table.get("repeat", |field| field.whole(1..=MAX_PLANNED_STEPS))?).unwrap_or(1),
        keep_going: flag("keep_going")?,
        resume: flag("resume")?,
        resume_within: (table.get("resume_within", |field| field.interval(1))?)
            .unwrap_or(RESUME_WITHIN),
        envelope: table.get("envelope", |field| field.filled().and(field.line(1024)))?,
        envelope_path: table
            .get("envelope", |field| field.path(folder))?
            .map(|path| path::absolute(&path).unwrap_or(path)),
    };
    if test.steps.is_empty() {
        return Err(field.problem("has no steps: add a [[test.step]] below it"));
    }
    if let Some(field) = table.field("resume_within").filter(|_| !test.resume) {
        return Err(field.problem("has no effect: add resume = true, or remove it"));
    }
    check_size(&test, table)?;
    Ok(test)
}

fn check_size(test: &Test, table: Table<'_>) -> Result<()> {
    let of_cycle = (test.steps.iter()).map(|step| (step.passes() * step.measure.len()) as u64);
    let measurements = of_cycle.sum();
    for (count, most, what) in [
        (
            test.planned_steps(),
            MAX_PLANNED_STEPS.into(),
            "steps in one run",
        ),
        (measurements, MAX_MEASUREMENTS, "measurements in one cycle"),
    ] {
        if count > most {
            return Err(table.place_of("repeat").problem(format_args!(
                "makes {count} {what}, and the most is {most}: split the test"
            )));
        }
    }
    Ok(())
}

/// Refuses a `[[channel.limits]]` whose `step` no test holds, since its limits would never apply.
fn check_limit_sets(top: Table<'_>, tests: &[Arc<Test>]) -> Result<()> {
    let mut has_hold: HashMap<&str, bool> = HashMap::new();
    for step in tests.iter().flat_map(|test| &test.steps) {
        *has_hold.entry(&step.name).or_default() |= step.hold.is_some();
    }
    let sets = tables_in(top, "channel").flat_map(|channel| tables_in(channel, "limits"));
    for field in sets.filter_map(|set| set.field("step")) {
        let name = field.str()?;
        let mistake = match has_hold.get(name) {
            Some(true) => continue,
            Some(false) => "names a step that has no `hold`: give it one".to_owned(),
            None => {
                let steps = tests.iter().flat_map(|test| &test.steps);
                match nearest(name, steps.map(|step| &*step.name)) {
                    Some(nearest) => format!("names no step of a test: did you mean {nearest:?}?"),
                    None => format!("names no step: add a [[test.step]] with name = {name:?}"),
                }
            }
        };
        return Err(field.problem(mistake));
    }
    Ok(())
}

fn tables_in<'a>(table: Table<'a>, key: &'a str) -> impl Iterator<Item = Table<'a>> {
    let items = table.field(key).into_iter().flat_map(Field::items);
    items.filter_map(|item| item.value.get_ref().as_table().map(Table::lenient))
}
