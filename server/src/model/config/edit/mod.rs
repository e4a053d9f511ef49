//! Edits the text of a bench file for a viewer, preserving its layout and comments.

mod comments;
mod envelope;
mod json;
pub mod pages;
pub mod steps;
mod tables;
#[cfg(test)]
mod tests;
mod units;

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value as Json};
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

pub use envelope::set_envelope;
pub use json::{is_same, to_json, to_toml};
pub use tables::{append, put, remove, tables, update};
pub(crate) use units::EditedChannel;

use super::{Config, Limits, keys, parse_alone};
use crate::base::keys::ConfigError;
use crate::base::names::NamePattern;

/// New values for a channel's keys, as a viewer sends them. `null` takes a key's value away.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Changes(Map<String, Json>);

impl Changes {
    /// Merges in `later` changes, which win.
    pub(crate) fn absorb(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    pub(crate) fn of(key: &str, value: impl Into<Json>) -> Self {
        Self(Map::from_iter([(key.to_owned(), value.into())]))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Json> {
        self.0.get(key)
    }

    /// Returns whether it sets a limit, and does not ask for `pinned = false`.
    fn sets_limit(&self) -> bool {
        let is_number = |key: &str| self.get(key).is_some_and(Json::is_number);
        let sets = self.get("limits").and_then(Json::as_array);
        let has_limit =
            Limits::KEYS.into_iter().any(is_number) || sets.is_some_and(|sets| !sets.is_empty());
        has_limit && self.get("pinned") != Some(&Json::Bool(false))
    }
}

impl Config {
    /// Returns this configuration with a viewer's changes to one channel, for a daemon without a
    /// file.
    pub fn edited(&self, channel: &str, changes: &Changes) -> Result<Self, ConfigError> {
        self.with_channels_of(&apply(self, channel, changes)?)
    }

    /// These settings with the `[[channel]]` tables of an edited `text`.
    pub(crate) fn with_channels_of(&self, text: &str) -> Result<Self, ConfigError> {
        let Self { text, channels, .. } =
            parse_alone(text, Path::new("")).map_err(ConfigError::without_place)?;
        Ok(Self {
            text,
            channels,
            ..self.clone()
        })
    }
}

/// Returns the text of `config` with the changes applied. The result is not validated.
pub fn apply(config: &Config, channel: &str, changes: &Changes) -> Result<String, ConfigError> {
    let allowed = Vec::from_iter(keys::editable());
    let mut document = document(config);
    let has_changed = rewrite(&mut document, config, channel, changes, &allowed, None)?;
    Ok(text_after(&document, config, has_changed))
}

/// Like [`apply`], but accepts every key. A channel's first table gets `pinned = false`, so that
/// editing a running bench does not change when and where the channel is shown. Setting a limit
/// pins the channel, though, so that its gauge shows when the limit has nothing to judge.
pub fn apply_in_place(
    config: &Config,
    channel: &str,
    changes: &Changes,
) -> Result<String, ConfigError> {
    apply_to_each(config, [(channel, changes)])
}

/// Like [`apply_in_place`], for several channels that each have their own changes.
pub fn apply_to_each<'a>(
    config: &Config,
    edits: impl IntoIterator<Item = (&'a str, &'a Changes)>,
) -> Result<String, ConfigError> {
    let (mut document, mut has_changed) = (document(config), false);
    for (channel, changes) in edits {
        let is_named = config.exact_names().any(|name| name == channel);
        let pinned = match changes.sets_limit() {
            true => (config.settings_for(channel).pinned == Some(false)).then_some(true),
            false => (!is_named).then_some(false),
        };
        has_changed |= rewrite(&mut document, config, channel, changes, keys::NAMES, pinned)?;
    }
    Ok(text_after(&document, config, has_changed))
}

fn text_after(document: &DocumentMut, config: &Config, has_changed: bool) -> String {
    match has_changed {
        true => render(document, &config.text),
        false => config.text.to_string(),
    }
}

/// Writes one channel's changes into `document`, and returns whether any of them is new.
fn rewrite(
    document: &mut DocumentMut,
    config: &Config,
    channel: &str,
    changes: &Changes,
    allowed: &[&str],
    pinned: Option<bool>,
) -> Result<bool, ConfigError> {
    let refuse = |message: String| ConfigError::new(Path::new(""), message);
    let present = config.keys_of(channel);
    let mut wanted = Vec::new();
    for (key, json) in &changes.0 {
        let value = toml_value(key, json, allowed).map_err(refuse)?;
        if !present.get(key).is_some_and(|old| is_same(json, old)) {
            wanted.push((key.as_str(), value));
        }
    }
    if wanted.is_empty() {
        return Ok(false);
    }

    let table = own_table(document, channel);
    let has_keys = table.len() > table_for(channel).len();
    let is_shared = config.rules_for(channel).count() > usize::from(has_keys);
    if let Some(pinned) = pinned {
        set(table, "pinned", Some(pinned.into()), is_shared);
    }
    for (key, value) in wanted {
        set(table, key, value, is_shared);
    }
    Ok(true)
}

/// Parses the text of `config` into an editable document.
pub fn document(config: &Config) -> DocumentMut {
    config.text.parse().unwrap_or_default()
}

/// The text of `document`, with the line ends and all the comments of `original`.
pub fn render(document: &DocumentMut, original: &str) -> String {
    let text = document.to_string().replace("\r\n", "\n");
    let text = comments::restored(&original.replace("\r\n", "\n"), text);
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

fn toml_value(key: &str, json: &Json, allowed: &[&str]) -> Result<Option<Value>, String> {
    if !allowed.contains(&key) {
        let keys = allowed.join(", ");
        return Err(format!("a viewer cannot change `{key:.64}`, only {keys}"));
    }
    let is_plain = keys::editable().any(|plain| plain == key);
    match json {
        Json::String(text) if text.is_empty() && key != "unit" => Ok(None),
        Json::Bool(_) | Json::Array(_) | Json::Object(_) if is_plain => {
            Err(format!("`{key}` must be text, a number or null"))
        }
        Json::Bool(false) if key != "pinned" => Ok(None),
        json => Ok(to_toml(json)),
    }
}

/// Returns the table with exactly this `name`. Appends a new one if there is none, or if a later
/// range would override it.
pub fn own_table<'a>(document: &'a mut DocumentMut, name: &str) -> &'a mut dyn TableLike {
    let covers = |table: &&mut dyn TableLike| {
        if table.get("literal").and_then(Item::as_bool) == Some(true) {
            return name_of(*table) == name;
        }
        let names = NamePattern::expand(name_of(*table)).unwrap_or_default();
        names.iter().any(|pattern| pattern.exact() == Some(name))
    };
    let last = tables(document, "channel")
        .into_iter()
        .enumerate()
        .rfind(|(_, table)| covers(table));
    let own = last
        .filter(|(_, table)| name_of(*table) == name)
        .map(|(index, _)| index);
    let index = own.unwrap_or_else(|| append(document, "channel", table_for(name)));
    tables(document, "channel").swap_remove(index)
}

fn name_of(table: &dyn TableLike) -> &str {
    table
        .get("name")
        .and_then(Item::as_str)
        .unwrap_or_default()
        .trim()
}

/// Sets or removes `key`. Removal writes `false` if another rule may set the key or it has a
/// comment.
fn set(table: &mut dyn TableLike, key: &str, value: Option<Value>, is_shared: bool) {
    let beside = table.get(key).and_then(Item::as_value);
    let above = table.key(key).and_then(|key| key.leaf_decor().prefix());
    let has_comment = [above, beside.and_then(|old| old.decor().suffix())]
        .iter()
        .any(|text| {
            text.and_then(|text| text.as_str())
                .is_some_and(|text| text.contains('#'))
        });
    match value.or_else(|| (is_shared || has_comment).then(|| false.into())) {
        Some(value) => put(table, key, value),
        None => drop(table.remove(key)),
    }
}
