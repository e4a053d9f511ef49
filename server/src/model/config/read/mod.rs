//! Reads the part of a bench file that says how to judge and what to show.

mod channel;
mod commands;
mod merged;
mod names;
mod page;
mod test;

use std::path::Path;

use super::Config;
use super::keys::{max_faults, max_gap};
use crate::base::keys::{self, ConfigError, Field, Result, Table};
pub use commands::KnownCommands;
use names::NameBudget;

/// Parses a bench file's channels, pages and display keys, and ignores its sources and outputs.
pub fn parse_alone(text: &str, path: &Path) -> std::result::Result<Config, ConfigError> {
    keys::read_file(text, path, |document, folder| {
        read(Table::lenient(document), text, folder, None)
    })
}

/// `commands` are those that `on_alarm` and tests may name, where they are known.
pub fn read(
    top: Table<'_>,
    text: &str,
    folder: &Path,
    commands: Option<KnownCommands<'_>>,
) -> Result<Config> {
    let defaults = Config::default();
    let idle_after = top.get("idle_after", |field| field.interval_or_never(0))?;
    let max_channels = top.get("max_channels", |field| field.whole(1..=1_000_000))?;
    let mut config = Config {
        text: text.into(),
        title: top.get("title", |field| field.line(256))?,
        theme: top.get("theme", Field::choice)?.unwrap_or_default(),
        font: top.get("font", |field| field.path(folder))?,
        idle_after: idle_after.unwrap_or(defaults.idle_after),
        max_channels: max_channels.map_or(defaults.max_channels, |count| count as usize),
        max_gap: top.get("max_gap", max_gap)?,
        max_faults: top
            .get("max_faults", max_faults)?
            .unwrap_or(defaults.max_faults),
        pages: page::pages(top)?,
        ..defaults
    };
    let mut budget = NameBudget::new();
    let mut tables = Vec::new();
    top.list("channel", |field| {
        let (table, rules) = channel::rules(field, commands, &mut budget)?;
        tables.extend(std::iter::repeat_n(table, rules.len()));
        config.channels.extend(rules);
        Ok(())
    })?;
    merged::check(&config, &tables)?;
    config.tests = test::tests(top, folder, commands)?;
    Ok(config)
}
