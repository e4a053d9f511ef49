//! Changes one channel's keys in a bench file's text, and keeps all else as it was written.

#[cfg(test)]
mod tests;

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value as Json};
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::{Config, keys};
use crate::base::keys::ConfigError;
use crate::base::names::NamePattern;
use crate::base::number::plain;

/// New values for a channel's keys, as a viewer sends them. `null` takes a key's value away.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Changes(Map<String, Json>);

impl Changes {
    /// Takes in changes that were made after these.
    pub(crate) fn absorb(&mut self, later: Self) {
        self.0.extend(later.0);
    }
}

/// The text of `config` with the changes made. It has yet to be checked.
pub fn apply(config: &Config, channel: &str, changes: &Changes) -> Result<String, ConfigError> {
    rewrite(config, channel, changes, false)
}

/// [`apply`] for a running bench, where a channel's first table must not change when and where it is shown.
pub fn apply_in_place(
    config: &Config,
    channel: &str,
    changes: &Changes,
) -> Result<String, ConfigError> {
    let is_named = config.exact_names().any(|name| name == channel);
    rewrite(config, channel, changes, !is_named)
}

fn rewrite(
    config: &Config,
    channel: &str,
    changes: &Changes,
    unpins: bool,
) -> Result<String, ConfigError> {
    let refuse = |message: String| ConfigError::new(Path::new(""), message);
    let present = config.settings_for(channel).editable();
    let mut wanted = Vec::new();
    for (key, json) in &changes.0 {
        let value = toml_value(key, json).map_err(refuse)?;
        let is_same_number = json.is_number() && json.as_f64() == present[key].as_f64();
        if *json != present[key] && !is_same_number {
            wanted.push((key.as_str(), value));
        }
    }
    if wanted.is_empty() {
        return Ok(config.text.to_string());
    }

    let mut document = document(config);
    let table = own_table(&mut document, channel);
    let has_keys = table.len() > table_for(channel).len();
    let is_shared = config.rules_for(channel).count() > usize::from(has_keys);
    if unpins {
        set(table, "pinned", Some(false.into()), is_shared);
    }
    for (key, value) in wanted {
        set(table, key, value, is_shared);
    }
    Ok(render(&document, &config.text))
}

/// The text of `config`, ready to change.
pub fn document(config: &Config) -> DocumentMut {
    config.text.parse().unwrap_or_default()
}

/// The text of `document`, with the line ends of `original`.
pub fn render(document: &DocumentMut, original: &str) -> String {
    let text = document.to_string().replace("\r\n", "\n");
    if original.matches("\r\n").count() * 2 > original.matches('\n').count() {
        text.replace('\n', "\r\n")
    } else {
        text
    }
}

/// A `[[channel]]` that names `channel` and no other, even if that reads as a glob or a range.
pub fn table_for(channel: &str) -> Table {
    let mut table = Table::from_iter([("name", channel)]);
    if NamePattern::expand(channel) != Ok(vec![NamePattern::Exact(channel.to_owned())]) {
        table["literal"] = true.into();
    }
    table
}

fn toml_value(key: &str, json: &Json) -> Result<Option<Value>, String> {
    if !keys::editable().any(|editable| editable == key) {
        let keys = Vec::from_iter(keys::editable()).join(", ");
        return Err(format!("a viewer cannot change `{key:.64}`, only {keys}"));
    }
    match json {
        Json::Null => Ok(None),
        Json::String(text) if text.is_empty() && key != "unit" => Ok(None),
        Json::String(text) => Ok(Some(text.into())),
        Json::Number(number) => {
            // `toml_edit` would write 1e-7 with all its zeros.
            let number = number.as_f64().unwrap_or(f64::NAN);
            Ok(Some(
                plain(number).parse().unwrap_or_else(|_| number.into()),
            ))
        }
        _ => Err(format!("`{key}` must be text, a number or null")),
    }
}

/// The table of that `name`, if no later range overrides it, and otherwise a new last table.
pub fn own_table<'a>(document: &'a mut DocumentMut, name: &str) -> &'a mut dyn TableLike {
    let covers = |table: &&mut dyn TableLike| {
        if table.get("literal").and_then(Item::as_bool) == Some(true) {
            return name_of(*table) == name;
        }
        let names = NamePattern::expand(name_of(*table)).unwrap_or_default();
        names.iter().any(|pattern| pattern.exact() == Some(name))
    };
    let last = channel_tables(document)
        .into_iter()
        .enumerate()
        .rfind(|(_, table)| covers(table));
    let own = last
        .filter(|(_, table)| name_of(*table) == name)
        .map(|(index, _)| index);
    let index = own.unwrap_or_else(|| append(document, "channel", table_for(name)));
    channel_tables(document).swap_remove(index)
}

fn name_of(table: &dyn TableLike) -> &str {
    table
        .get("name")
        .and_then(Item::as_str)
        .unwrap_or_default()
        .trim()
}

fn channel_tables(document: &mut DocumentMut) -> Vec<&mut dyn TableLike> {
    match document.as_table_mut().get_mut("channel") {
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

/// Sets `key`, or takes it away: by `false` if another rule may set it or it has a comment.
fn set(table: &mut dyn TableLike, key: &str, value: Option<Value>, is_shared: bool) {
    let old = table
        .get(key)
        .and_then(Item::as_value)
        .map(|old| old.decor().clone());
    let above = table.key(key).and_then(|key| key.leaf_decor().prefix());
    let has_comment = [above, old.as_ref().and_then(|decor| decor.suffix())]
        .iter()
        .any(|text| {
            text.and_then(|text| text.as_str())
                .is_some_and(|text| text.contains('#'))
        });
    match value.or_else(|| (is_shared || has_comment).then(|| false.into())) {
        Some(mut value) => {
            *value.decor_mut() = old.unwrap_or_default();
            *table.entry(key).or_insert(Item::None) = Item::Value(value);
        }
        None => drop(table.remove(key)),
    }
}
