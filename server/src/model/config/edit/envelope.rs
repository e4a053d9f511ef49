//! Sets or removes the `envelope` of a test.

use std::path::Path;

use toml_edit::DocumentMut;

use super::tables::{put, tables};
use crate::base::keys::ConfigError;
use crate::model::config::Config;

/// Returns the text of `config` in which the test `name` has this envelope.
pub fn set_envelope(
    config: &Config,
    name: &str,
    file: Option<&str>,
) -> Result<String, ConfigError> {
    let refuse = |message: String| ConfigError::new(Path::new(""), message);
    let mut document: DocumentMut = config
        .text
        .parse()
        .map_err(|error| refuse(format!("{error}")))?;
    let index = config.tests.iter().position(|test| test.name == name);
    let table = index.and_then(|index| tables(&mut document, "test").into_iter().nth(index));
    let table = table.ok_or_else(|| refuse(format!("there is no test {name:?}")))?;
    match file {
        Some(file) => put(table, "envelope", file.into()),
        None => drop(table.remove("envelope")),
    }
    Ok(document.to_string())
}
