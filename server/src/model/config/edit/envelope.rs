//! Sets or removes the `envelope` of a test.

use std::path::Path;

use super::tables::{put, tables};
use super::{document, render};
use crate::base::keys::ConfigError;
use crate::model::config::Config;

/// Returns the text of `config` in which the test `name` has this envelope.
pub fn set_envelope(
    config: &Config,
    name: &str,
    file: Option<&str>,
) -> Result<String, ConfigError> {
    let mut document = document(config);
    let index = config.tests.iter().position(|test| test.name == name);
    let table = index.and_then(|index| tables(&mut document, "test").into_iter().nth(index));
    let table = table
        .ok_or_else(|| ConfigError::new(Path::new(""), format!("there is no test {name:?}")))?;
    match file {
        Some(file) => put(table, "envelope", file.into()),
        None => drop(table.remove("envelope")),
    }
    Ok(render(&document, &config.text))
}
