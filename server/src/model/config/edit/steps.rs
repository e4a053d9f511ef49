//! Edits the `[[test.step]]` tables of a test, and the tables that refer to a step or a command by its name.

use serde_json::{Map, Value as Json};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, Value};

use super::json::{to_json, to_toml};
use super::tables::{put, tables, tables_in, update};

const STEP: &str = "step";

/// Gives `test` these `steps`. A step that it had before keeps its table, and so its comments, even if it is moved or
/// renamed. Returns the old and the new name of each step that was renamed.
pub fn set_steps(test: &mut dyn TableLike, steps: &[&Map<String, Json>]) -> Vec<(String, String)> {
    let name = |keys: &Map<String, Json>| Some(keys.get("name")?.as_str()?.to_owned());
    let old = Vec::from_iter(
        tables_in(test, STEP)
            .iter()
            .map(|step| name(&to_json(*step))),
    );
    let new = Vec::from_iter(steps.iter().map(|keys| name(keys)));
    // A new name in the place of one that has gone is a rename.
    let origin = |index: usize| {
        let is_renamed = old.get(index).is_some_and(|name| !new.contains(name));
        let same_name = old.iter().position(|name| *name == new[index]);
        same_name.or(is_renamed.then_some(index))
    };
    let renamed = (0..new.len()).filter_map(|index| {
        let names = old[origin(index)?].clone().zip(new[index].clone());
        names.filter(|(old, new)| old != new)
    });
    let renamed = renamed.collect();

    if test.get(STEP).is_some_and(Item::is_value) {
        let list = Json::from_iter(steps.iter().map(|&keys| Json::from(keys.clone())));
        put(test, STEP, to_toml(&list).expect("a list is not null"));
        return renamed;
    }
    let mut unused = match test.remove(STEP) {
        Some(Item::ArrayOfTables(tables)) => tables.into_iter().map(Some).collect(),
        single => vec![single.and_then(|item| item.into_table().ok())],
    };
    let tables = steps.iter().enumerate().map(|(index, keys)| {
        let earlier = origin(index).and_then(|origin| unused[origin].take());
        let mut table = earlier.unwrap_or_default();
        let before = to_json(&table);
        update(&mut table, &before, keys);
        forget_position(&mut table);
        table
    });
    test.insert(STEP, ArrayOfTables::from_iter(tables).into());
    renamed
}

/// Lets a table and those below it be written directly after the table before them.
fn forget_position(table: &mut Table) {
    table.set_position(None);
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(inner) => forget_position(inner),
            Item::ArrayOfTables(list) => list.iter_mut().for_each(forget_position),
            _ => {}
        }
    }
}

/// Makes the limit sets of the step `old` follow its rename, unless another test has a step of that name.
pub fn follow_step(document: &mut DocumentMut, old: &str, new: &str) {
    let has_old = |test| (tables_in(test, STEP).iter()).any(|step| is_text(step.get("name"), old));
    if tables(document, "test").into_iter().any(has_old) {
        return;
    }
    for channel in tables(document, "channel") {
        for set in tables_in(channel, "limits") {
            rename(set, STEP, old, new);
        }
    }
}

/// Makes the tests that send the command `old` follow its rename.
pub fn follow_command(document: &mut DocumentMut, old: &str, new: &str) {
    let follow = |table: &mut dyn TableLike, key: &str| {
        rename(table, key, old, new);
        let names = table.get_mut(key).and_then(Item::as_array_mut).into_iter();
        for name in names
            .flat_map(|list| list.iter_mut())
            .filter(|item| item.as_str() == Some(old))
        {
            let decor = name.decor().clone();
            *name = Value::from(new);
            *name.decor_mut() = decor;
        }
        for sender in tables_in(table, key) {
            rename(sender, "command", old, new);
        }
    };
    for test in tables(document, "test") {
        follow(test, "finally");
        for step in tables_in(test, STEP) {
            for key in ["send", "sweep", "ramp"] {
                follow(step, key);
            }
        }
    }
}

fn is_text(item: Option<&Item>, text: &str) -> bool {
    item.and_then(Item::as_str) == Some(text)
}

fn rename(table: &mut dyn TableLike, key: &str, old: &str, new: &str) {
    if is_text(table.get(key), old) {
        put(table, key, new.into());
    }
}
