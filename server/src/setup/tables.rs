//! A viewer's changes to sources and commands, and which of their keys it may see and set.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Table, TableLike};

use super::Setup;
use crate::base::keys::{ConfigError, DEFAULT_PORT, is_com_port, parse_address};
use crate::input::Source;
use crate::input::serial::require_port;
use crate::model::config::Config;
use crate::model::config::edit::{self, is_same, put, to_json, to_toml};

pub type Keys = Map<String, Value>;

const SOURCES: &[&str] = &["serial", "udp", "tcp", "mqtt", "modbus"];
const COMMAND: &str = "command";

/// None of these names a file. Any other key is neither shown nor set, and stays as it is.
const OPEN_KEYS: &[&str] = &[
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
];
/// It is set, and never shown.
const PASSWORD: &str = "password";

/// Adds a table, changes one, or without `keys` removes one.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct TableChange {
    pub table: String,
    /// The table as the viewer saw it, so that nobody else's change is overwritten.
    pub was: Option<Keys>,
    pub keys: Option<Keys>,
}

/// The tables of one kind, as a viewer may see them.
pub fn shown(document: &mut DocumentMut, kind: &str) -> Vec<Keys> {
    let tables = edit::tables(document, kind).into_iter();
    tables.map(|table| open_keys(table)).collect()
}

pub fn open_keys(table: &dyn TableLike) -> Keys {
    let mut keys = to_json(table);
    keys.retain(|key, _| OPEN_KEYS.contains(&&**key));
    keys
}

pub fn is_source_kind(kind: &str) -> bool {
    SOURCES.contains(&kind)
}

fn refusal(message: impl AsRef<str>) -> ConfigError {
    ConfigError::new(Path::new(""), message)
}

impl TableChange {
    /// Refuses what no viewer may set. `is_open_port` says whether the bench reads that port now.
    pub fn admit(&self, is_open_port: impl Fn(&str) -> bool) -> Result<(), String> {
        let table = &self.table;
        if table != COMMAND && !is_source_kind(table) {
            let kinds = SOURCES.join(", ");
            return Err(format!(
                "a viewer cannot change `{table:.64}`, only {kinds} and {COMMAND}"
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
                key if key == PASSWORD || OPEN_KEYS.contains(&key) => {}
                key => {
                    return Err(format!(
                        "a viewer cannot set `{key:.64}`: write it in the bench file"
                    ));
                }
            }
        }
        Ok(())
    }

    /// What it does, to follow "Undo".
    pub fn in_words(&self) -> String {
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

    /// The text of `config` with the change made. It has yet to be checked.
    pub fn apply(&self, config: &Config, keeps_default_udp: bool) -> Result<String, ConfigError> {
        let mut document = edit::document(config);
        // In a file of the user's, the first `[[udp]]` takes the place of the default.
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
        self.make(&mut document)?;
        Ok(edit::render(&document, &config.text))
    }

    /// The source that it would make, in the bench file at `path`.
    pub fn source(&self, config: &Config, path: &Path) -> Result<Source, ConfigError> {
        let mut document = edit::document(config);
        let index = self.make(&mut document)?;
        // A command that a new name would orphan is no reason to show nothing.
        document.retain(|key, _| is_source_kind(key) || key == "lcd");
        let setup =
            Setup::parse(&document.to_string(), path).map_err(ConfigError::without_place)?;
        let mut alike = setup
            .sources
            .into_iter()
            .filter(|source| source.transport.kind().name() == self.table);
        let source = alike.nth(index).filter(|_| self.keys.is_some());
        source.ok_or_else(|| refusal("only a source has a preview"))
    }

    /// Gives the table's index among those of its kind.
    fn make(&self, document: &mut DocumentMut) -> Result<usize, ConfigError> {
        let kind = &self.table;
        let index = match &self.was {
            None => edit::append(document, kind, Table::new()),
            Some(was) => {
                let was = Value::from(was.clone());
                let mut tables = shown(document, kind).into_iter();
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
        let table = edit::tables(document, kind).swap_remove(index);
        let old = open_keys(table);
        // A password goes to no broker but the one that it was given for.
        if old.get("url") != keys.get("url") || !keys.contains_key("username") {
            table.remove(PASSWORD);
        }
        for key in old.keys().filter(|key| !keys.contains_key(*key)) {
            table.remove(key);
        }
        for (key, json) in keys {
            match to_toml(json) {
                _ if old.get(key).is_some_and(|old| is_same(old, json)) => {}
                Some(value) => put(table, key, value),
                None => drop(table.remove(key)),
            }
        }
        if let Some((old, new)) = old
            .get("name")
            .zip(keys.get("name"))
            .filter(|(old, new)| old != new)
        {
            let (users, key) = if kind == COMMAND {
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

/// Whether a file has more than a viewer may write where set-up is closed.
pub fn needs_setup(text: &str) -> bool {
    text.parse::<DocumentMut>().map_or(true, |mut document| {
        let has_other = document
            .iter()
            .any(|(key, _)| !["channel", "page"].contains(&key));
        has_other
            || edit::tables(&mut document, "channel")
                .iter()
                .any(|table| table.contains_key("on_alarm"))
    })
}

/// Takes out what must not be handed to a viewer. A broker stays, without its password.
pub(super) fn drop_secrets(document: &mut DocumentMut) {
    let keys = super::top_keys().into_iter();
    for key in keys.filter(|key| key.reach == super::Reach::Secret && key.name != "mqtt") {
        document.remove(key.name);
    }
    for broker in edit::tables(document, "mqtt") {
        broker.remove(PASSWORD);
    }
}
