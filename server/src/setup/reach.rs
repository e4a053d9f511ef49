//! Which top-level keys of a bench file a recording may copy, and which a replay may obey.
//!
//! Recordings are passed around, so their copy of the bench file must hold no secret. A stranger's
//! copy must open no port or file, so it is parsed only as a [`Config`] and never as a `Setup`.

use std::collections::BTreeMap;
use std::path::Path;

use toml_edit::DocumentMut;

use super::lcd;
use crate::base::keys::ConfigError;
use crate::base::keys::top::{self, Key, Reach};
use crate::input;
use crate::model::config::{self, Config};

/// Returns every top-level key, including the tables of the transports.
pub(super) fn top_keys() -> Vec<Key> {
    let settings = top::SETTINGS.iter().copied();
    settings
        .chain(input::keys())
        .chain(top::TABLES.iter().copied())
        .collect()
}

/// Returns a bench file's text without the tables that may hold secrets.
pub fn copy_for_recording(text: &str) -> String {
    // Text that cannot be parsed cannot be searched for secrets, so none of it is copied.
    let text = top::only(text, &top_keys(), Reach::Copied).unwrap_or_default();
    let mut document: DocumentMut = text.parse().unwrap_or_default();
    // Writing a document changes its line ends, so a text that loses nothing is kept as it is.
    if !lcd::drop_keyed(&mut document) {
        return text.into_owned();
    }
    document.to_string()
}

/// Parses a recording's copy of a bench file, ignoring every key that a replay must not obey.
pub fn read_recorded(text: &str, path: &Path) -> Result<Config, ConfigError> {
    let readbacks = readbacks_in(text);
    // Invalid TOML is passed on unchanged, so that the parser's error names the line.
    let text = top::only(text, &top_keys(), Reach::Replayed).unwrap_or(text.into());
    let config = without_games(config::parse_alone(&text, path)?);
    Ok(Config {
        readbacks,
        ..config
    })
}

/// Reads only the name and the `readback` of each `[[command]]`, with which nothing can be sent.
fn readbacks_in(text: &str) -> BTreeMap<String, String> {
    let file: toml::Table = text.parse().unwrap_or_default();
    let commands = file.get("command").and_then(toml::Value::as_array);
    let pair = |command: &toml::Value| {
        let text = |key: &str| Some(command.get(key)?.as_str()?.to_owned());
        text("name").zip(text("readback"))
    };
    commands.into_iter().flatten().filter_map(pair).collect()
}

/// Turns off the idle games, which would otherwise cover a paused replay.
pub fn without_games(config: Config) -> Config {
    Config {
        idle_after: None,
        ..config
    }
}
