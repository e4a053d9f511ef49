//! A viewer's edits to the tables of sources, commands and tests.
//!
//! An allowlist decides which keys a viewer may see and set, so that the viewer can neither read a
//! secret nor make the daemon open an arbitrary file.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Table, TableLike};

use super::column_prefixes::{Surroundings, TableEdit};
use super::parse::{CHANNEL_AND_PAGE_KEYS, Setup};
use super::reach::top_keys;
use crate::base::keys::top::Reach;
use crate::base::keys::{ConfigError, DEFAULT_PORT, is_com_port, parse_address};
use crate::input::Source;
use crate::input::serial::require_port;
use crate::model::config::Config;
use crate::model::config::edit::{self, is_same, put, steps, to_json, to_toml};

/// A table's keys and values, as JSON.
pub type Keys = Map<String, Value>;

/// The kinds of source that a viewer may add, by their table names.
pub const SOURCE_KINDS: &[&str] = &["serial", "udp", "tcp", "mqtt", "modbus"];
const COMMAND: &str = "command";
const TEST: &str = "test";

/// The keys that a viewer may see and set. Any other key is hidden, and an edit leaves it as it is.
///
/// None names a file, except `path`, which [`TableChange::authorize`] limits to serial ports.
const ALLOWED_KEYS: &[&str] = &[
    "name",
    "time",
    "prefix",
    "format",
    "columns",
    "pattern",
    "name_from",
    "encoding",
    "frame",
    "path",
    "baud",
    "framing",
    "dtr",
    "poll",
    "every",
    "timeout",
    "terminator",
    "answer_gap",
    "pause",
    "listen",
    "allow",
    "connect",
    "url",
    "topics",
    "username",
    "protocol",
    "device",
    "read",
    "to",
    "send",
    "send_hex",
    "write",
    "value",
    "readback",
    "confirm",
    "fields",
    "finally",
    "step",
    "repeat",
    "keep_going",
    "resume",
    "resume_within",
];
/// A viewer may set this key, but never sees it.
const PASSWORD: &str = "password";

/// A request to add a table (no `was`), change one, or remove one (no `keys`).
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct TableChange {
    /// The kind of table, such as `serial` or `command`.
    pub table: String,
    /// The table as the viewer saw it, so that nobody else's change is overwritten.
    pub was: Option<Keys>,
    pub keys: Option<Keys>,
}

/// Returns the visible keys of each table of one kind.
pub fn visible_tables(document: &mut DocumentMut, kind: &str) -> Vec<Keys> {
    let tables = edit::tables(document, kind).into_iter();
    tables.map(|table| visible_keys(table)).collect()
}

pub fn visible_keys(table: &dyn TableLike) -> Keys {
    let mut keys = to_json(table);
    keys.retain(|key, _| ALLOWED_KEYS.contains(&&**key));
    keys
}

fn refusal(message: impl AsRef<str>) -> ConfigError {
    ConfigError::new(Path::new(""), message)
}

impl TableChange {
    /// Refuses tables, keys and paths that a viewer may not set.
    ///
    /// `is_open_port` says whether a running source has that name or path.
    pub fn authorize(&self, is_open_port: impl Fn(&str) -> bool) -> Result<(), String> {
        let table = &self.table;
        if table != COMMAND && table != TEST && !SOURCE_KINDS.contains(&&**table) {
            let kinds = SOURCE_KINDS.join(", ");
            return Err(format!(
                "a viewer cannot change `{table:.64}`, only {kinds}, {COMMAND} and {TEST}"
            ));
        }
        for (key, value) in self.keys.iter().flatten() {
            let text = value.as_str().unwrap_or_default();
            let is_path =
                text.contains(['/', '\\']) && !text.starts_with("udp://") || is_com_port(text);
            match &**key {
                "path" | "to" if is_open_port(text) && (key == "to" || is_path) => {}
                "path" => require_port(Path::new(text))?,
                "to" if is_path => {
                    return Err(format!("{text} is no source of this bench: add it first"));
                }
                key if key == PASSWORD || ALLOWED_KEYS.contains(&key) => {}
                key => {
                    return Err(format!(
                        "a viewer cannot set `{key:.64}`: write it in the bench file"
                    ));
                }
            }
        }
        Ok(())
    }

    /// Describes the change in words that can follow "Undo".
    pub fn describe(&self) -> String {
        let verb = match (&self.was, &self.keys) {
            (None, _) => "adding",
            (_, None) => "removing",
            _ => "changing",
        };
        let keys = self.keys.as_ref().or(self.was.as_ref());
        let mut names = ["name", "path", "connect", "listen", "url"].into_iter();
        let name = names.find_map(|key| keys?.get(key)?.as_str());
        format!("{verb} {}", name.unwrap_or("a source"))
    }

    /// Returns the text of `config` with the change made. The result is not validated.
    pub fn apply(
        &self,
        config: &Config,
        surroundings: &Surroundings<'_>,
        keeps_default_udp: bool,
    ) -> Result<String, ConfigError> {
        let mut document = edit::document(config);
        // With `--config`, the first `[[udp]]` replaces the default port, so that is written out to keep it.
        if keeps_default_udp && self.table == "udp" && !document.contains_key("udp") {
            let listen = self
                .keys
                .as_ref()
                .and_then(|keys| keys.get("listen")?.as_str());
            let address = listen.and_then(|listen| parse_address(listen).ok());
            if address.is_some_and(|address| address.port() != DEFAULT_PORT) {
                let default = Table::from_iter([("listen", format!("127.0.0.1:{DEFAULT_PORT}"))]);
                edit::append(&mut document, "udp", default);
            }
        }
        self.apply_to(&mut document, surroundings)?;
        Ok(edit::render(&document, &config.text))
    }

    /// Returns the source that this change would create, for a preview.
    pub fn source(
        &self,
        config: &Config,
        surroundings: &Surroundings<'_>,
    ) -> Result<Source, ConfigError> {
        let mut document = edit::document(config);
        let index = self.apply_to(&mut document, surroundings)?;
        // Other tables are dropped, so that a command to the old name cannot make the preview fail.
        document.retain(|key, _| SOURCE_KINDS.contains(&key) || key == "lcd");
        let setup = Setup::parse(&document.to_string(), surroundings.path)
            .map_err(ConfigError::without_place)?;
        let mut alike = setup
            .sources
            .iter()
            .filter(|source| source.transport.kind().name() == self.table);
        let source = alike.nth(index).filter(|_| self.keys.is_some());
        let source = source.ok_or_else(|| refusal("only a source has a preview"))?;
        Ok(source.named_among(&surroundings.with_flagged(&setup.sources)))
    }

    /// Makes the change in `document`, and returns the table's index among those of its kind.
    fn apply_to(
        &self,
        document: &mut DocumentMut,
        surroundings: &Surroundings<'_>,
    ) -> Result<usize, ConfigError> {
        let before = document.clone();
        let index = self.edit_table(document)?;
        let table_edit = match (&self.was, &self.keys) {
            (None, None) => return Ok(index),
            (None, _) => TableEdit::Added(index),
            (_, None) => TableEdit::Removed(index),
            _ => TableEdit::Changed,
        };
        surroundings.keep_prefixes(&before, document, &self.table, table_edit);
        Ok(index)
    }

    /// Returns whether `source` is the one whose table this changes.
    pub fn changes(&self, source: &Source) -> bool {
        let was = |key: &str| self.was.as_ref()?.get(key)?.as_str();
        let transport = &source.transport;
        match (was("name"), was("path"), transport.port()) {
            _ if transport.kind().name() != self.table => false,
            (Some(name), ..) => source.name.as_deref() == Some(name),
            (None, Some(path), Some(port)) => port.ends_with(path),
            _ => ["connect", "listen", "url"]
                .map(was)
                .contains(&Some(&transport.address())),
        }
    }

    fn edit_table(&self, document: &mut DocumentMut) -> Result<usize, ConfigError> {
        let kind = &self.table;
        let index = match &self.was {
            None => edit::append(document, kind, Table::new()),
            Some(was) => {
                let was = Value::from(was.clone());
                let mut tables = visible_tables(document, kind).into_iter();
                let index = tables.position(|keys| is_same(&keys.into(), &was));
                index.ok_or_else(|| {
                    refusal("somebody has changed or removed it meanwhile: open it again")
                })?
            }
        };
        let Some(keys) = &self.keys else {
            edit::remove(document, kind, index);
            return Ok(index);
        };
        if kind == TEST {
            edit_test(document, index, keys);
            return Ok(index);
        }
        let table = edit::tables(document, kind).swap_remove(index);
        let old = visible_keys(table);
        // A stored password must never be sent to a different broker.
        if old.get("url") != keys.get("url") || !keys.contains_key("username") {
            table.remove(PASSWORD);
        }
        edit::update(table, &old, keys);
        // A rename also updates the references to the old name.
        if let Some((old, new)) = old
            .get("name")
            .zip(keys.get("name"))
            .filter(|(old, new)| old != new)
        {
            let (users, key) = if kind == COMMAND {
                if let Some((old, new)) = old.as_str().zip(new.as_str()) {
                    steps::follow_command(document, old, new);
                }
                ("channel", "on_alarm")
            } else {
                (COMMAND, "to")
            };
            for user in edit::tables(document, users) {
                if let Some(new) = to_toml(new).filter(|_| to_json(user).get(key) == Some(old)) {
                    put(user, key, new);
                }
            }
        }
        Ok(index)
    }
}

/// Gives the test at `index` these `keys`. Its steps become tables of their own.
fn edit_test(document: &mut DocumentMut, index: usize, keys: &Keys) {
    let test = edit::tables(document, TEST).swap_remove(index);
    let (mut old, mut new) = (visible_keys(test), keys.clone());
    let list = keys.get("step").and_then(Value::as_array);
    let list: Option<Vec<_>> = list.and_then(|list| list.iter().map(Value::as_object).collect());
    // Anything else is written as it is, for the parser to refuse.
    let Some(list) = list else {
        return edit::update(test, &old, &new);
    };
    old.shift_remove("step");
    new.shift_remove("step");
    edit::update(test, &old, &new);
    for (old, new) in steps::set_steps(test, &list) {
        steps::follow_step(document, &old, &new);
    }
}

/// Returns whether `text` has anything that a viewer may change only while set-up is open.
pub fn needs_setup(text: &str) -> bool {
    text.parse::<DocumentMut>().map_or(true, |mut document| {
        let has_other = document
            .iter()
            .any(|(key, _)| key != "title" && !CHANNEL_AND_PAGE_KEYS.contains(&key));
        has_other
            || edit::tables(&mut document, "channel")
                .iter()
                .any(|table| table.contains_key("on_alarm"))
    })
}

/// Removes the tables that may hold secrets. An MQTT source stays, without its password.
pub(super) fn drop_secrets(document: &mut DocumentMut) {
    let keys = top_keys().into_iter();
    for key in keys.filter(|key| key.reach == Reach::Secret && key.name != "mqtt") {
        document.remove(key.name);
    }
    for broker in edit::tables(document, "mqtt") {
        broker.remove(PASSWORD);
    }
    super::lcd::drop_keyed(document);
}
