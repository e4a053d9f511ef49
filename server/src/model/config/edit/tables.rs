//! Edits the tables under one key, in any of TOML's notations: `[[key]]`, `[key]` or `key = [{…}]`.

use serde_json::{Map, Value as Json};
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::json::{is_same, to_toml};

pub fn tables<'a>(document: &'a mut DocumentMut, key: &str) -> Vec<&'a mut dyn TableLike> {
    tables_in(document.as_table_mut(), key)
}

pub(super) fn tables_in<'a>(
    parent: &'a mut dyn TableLike,
    key: &str,
) -> Vec<&'a mut dyn TableLike> {
    match parent.get_mut(key) {
        Some(Item::ArrayOfTables(tables)) => tables.iter_mut().map(|table| table as _).collect(),
        Some(Item::Value(Value::Array(values))) => {
            let tables = values.iter_mut().filter_map(Value::as_inline_table_mut);
            tables.map(|table| table as _).collect()
        }
        other => other
            .and_then(Item::as_table_like_mut)
            .into_iter()
            .collect(),
    }
}

/// Adds a `[[key]]` table after the others of its kind, and returns its index among them.
pub fn append(document: &mut DocumentMut, key: &str, mut table: Table) -> usize {
    if !document.contains_key(key) {
        // The first of its kind goes to the very end, below any closing comments.
        let closing = document
            .trailing()
            .as_str()
            .unwrap_or_default()
            .trim_end()
            .to_owned();
        if !closing.is_empty() {
            table.decor_mut().set_prefix(closing + "\n\n");
            document.set_trailing("");
        }
    }
    let item = document.entry(key).or_insert(ArrayOfTables::new().into());
    if let Some(values) = item.as_array_mut() {
        values.push(InlineTable::from_iter(
            table
                .get_values()
                .iter()
                .map(|(keys, value)| (keys[0].clone(), (*value).clone())),
        ));
        return values.len() - 1;
    }
    let mut tables = match std::mem::take(item) {
        Item::ArrayOfTables(tables) => tables,
        single => single.into_table().into_iter().collect(),
    };
    tables.push(table);
    let index = tables.len() - 1;
    *item = tables.into();
    index
}

pub fn remove(document: &mut DocumentMut, key: &str, index: usize) {
    match document.as_table_mut().get_mut(key) {
        Some(Item::ArrayOfTables(tables)) if tables.len() > 1 => drop(tables.remove(index)),
        Some(Item::Value(Value::Array(values))) if values.len() > 1 => drop(values.remove(index)),
        _ => drop(document.remove(key)),
    }
}

/// Moves the table at index `from` to index `to`, along with the comments directly above it.
pub fn reorder(document: &mut DocumentMut, key: &str, from: usize, to: usize) {
    match document.as_table_mut().get_mut(key) {
        Some(Item::ArrayOfTables(list)) => {
            let mut tables: Vec<Table> = std::mem::take(list).into_iter().collect();
            let places: Vec<_> = tables.iter_mut().map(detach_position).collect();
            let moved = tables.remove(from);
            tables.insert(to, moved);
            for (mut table, (position, above)) in tables.into_iter().zip(places) {
                let prefix = above + prefix_of(&table);
                table.decor_mut().set_prefix(prefix);
                table.set_position(position);
                list.push(table);
            }
        }
        Some(Item::Value(Value::Array(values))) => {
            let moved = values.remove(from);
            values.insert_formatted(to, moved);
        }
        _ => {}
    }
}

fn prefix_of(table: &Table) -> &str {
    let prefix = table.decor().prefix().and_then(|text| text.as_str());
    prefix.unwrap_or_default()
}

/// Detaches what stays behind when a table moves: its position, and the text above the last blank
/// line before it.
fn detach_position(table: &mut Table) -> (Option<isize>, String) {
    let prefix = prefix_of(table).replace("\r\n", "\n");
    let blank_line = format!("\n{prefix}").rfind("\n\n");
    let (above, own) = prefix.split_at(blank_line.map_or(0, |at| at + 1));
    table.decor_mut().set_prefix(own);
    (table.position(), above.to_owned())
}

/// Changes the keys of `table` from `old` to `new`. A key whose value is the same keeps its text.
pub fn update(table: &mut dyn TableLike, old: &Map<String, Json>, new: &Map<String, Json>) {
    for key in old.keys().filter(|key| !new.contains_key(*key)) {
        table.remove(key);
    }
    for (key, json) in new {
        match to_toml(json) {
            _ if old.get(key).is_some_and(|old| is_same(old, json)) => {}
            Some(value) => put(table, key, value),
            None => drop(table.remove(key)),
        }
    }
}

/// Sets `key`, and keeps the spaces and the comment round its value.
pub fn put(table: &mut dyn TableLike, key: &str, mut value: Value) {
    match table.get(key).map(Item::as_value) {
        Some(Some(old)) => *value.decor_mut() = old.decor().clone(),
        // Reusing the key of a `[table]` would leave no space before the `=`.
        Some(None) => drop(table.remove(key)),
        None => {}
    }
    *table.entry(key).or_insert(Item::None) = Item::Value(value);
}
