//! [`Setup`], the validated contents of a whole bench file, and the parser of its top level.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use toml::de::{DeTable, ValueDeserializer};

use super::forward::{self, Forward};
use super::history::{self, HistorySettings};
use super::lcd::{self, Lcd};
use super::outputs::{self, Hook, Record};
use super::reach::{top_keys, without_games};
use super::{commands, file};
use crate::base::fonts::Font;
use crate::base::keys::{self, ConfigError, Field, Table, Taken};
use crate::input::{self, Command, Source};
use crate::model::config::{self, Config, KnownCommands};

/// The top-level keys that a viewer may edit even while set-up is closed.
pub(super) const CHANNEL_AND_PAGE_KEYS: [&str; 2] = ["channel", "page"];

/// A daemon's whole configuration.
///
/// Only a `Setup` can start a source or an output. The [`Config`] inside it has no side effects.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// How channels are judged and shown.
    pub bench: Arc<Config>,
    /// The font that `bench` names.
    pub font: Option<Arc<Font>>,
    /// Where the viewer is served.
    pub http: Option<SocketAddr>,
    /// Whether anyone may watch and play without the token.
    pub public_view: bool,
    /// Whether the file has `setup = true`, which lets viewers edit sources and commands.
    pub is_open: bool,
    pub sources: Vec<Source>,
    pub commands: Vec<Command>,
    pub record: Option<Record>,
    /// Whether `record` is the default folder, because neither the file nor a flag names one.
    pub records_by_default: bool,
    pub history: HistorySettings,
    pub lcds: Vec<Lcd>,
    pub webhooks: Vec<Hook>,
    pub forwards: Vec<Forward>,
    /// The file's TOML without its channels and pages. [`Self::parse_edited`] compares it.
    pub other_keys: Option<Arc<toml::Table>>,
}

impl Setup {
    /// Reads and validates the bench file at `path`.
    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        Self::parse_with_font(&file::read(path)?, path)
    }

    /// Reads and validates the daemon's own bench file, which need not exist yet.
    pub fn load_own(path: &Path) -> Result<Self, ConfigError> {
        Self::parse_with_font(&file::read_own(path)?, path)
    }

    /// Validates a bench file's text, without loading its font.
    ///
    /// Errors name `path`, and relative paths in the text start from its folder.
    pub fn parse(text: &str, path: &Path) -> Result<Self, ConfigError> {
        keys::read_file(text, path, |document, folder| read(document, text, folder))
    }

    /// Validates a bench file's text, and loads every file that it names.
    pub(super) fn parse_with_font(text: &str, path: &Path) -> Result<Self, ConfigError> {
        Self::default().parse_edited(text, path)
    }

    /// Validates an edited version of this set-up's text.
    ///
    /// If only channels and pages differ, everything else is reused. That saves loading the font
    /// and the DBC files again, and a large DBC file takes seconds to parse.
    pub(super) fn parse_edited(&self, text: &str, path: &Path) -> Result<Self, ConfigError> {
        keys::read_file(text, path, |document, folder| {
            let top = Table::lenient(document);
            if self.other_keys.is_some() && self.other_keys == other_keys(document) {
                let bench = read_config(top, text, folder, &self.commands)?;
                return Ok(Self {
                    bench,
                    ..self.clone()
                });
            }
            let setup = read(document, text, folder)?;
            let font = setup.bench.font.as_deref().map(Font::load).transpose();
            let font = font.map_err(|message| keys::Problem {
                offset: top.place_of("font").offset,
                message,
            })?;
            let font = font.map(Arc::new);
            Ok(Self { font, ..setup })
        })
    }

    /// Keeps what a replay may use of the user's bench file: nothing that listens, sends or records.
    pub fn for_replay(self) -> Self {
        Self {
            bench: Arc::new(without_games(Config::clone(&self.bench))),
            font: self.font,
            http: self.http,
            public_view: self.public_view,
            history: self.history,
            ..Self::default()
        }
    }
}

fn read(document: &DeTable<'_>, text: &str, folder: &Path) -> keys::Result<Setup> {
    let known: Vec<_> = top_keys().iter().map(|key| key.name).collect();
    let top = Table::new(document, "the file", 0, &[&known])?;
    let mut taken = Taken::default();
    let sources = input::read(top, folder, &mut taken)?;
    let lcds = top.list_up_to(lcd::MOST, "lcd", |field| {
        lcd::read(field, folder, &mut taken)
    })?;
    let commands = top.list("command", |field| {
        commands::command(field, &sources, folder, &mut taken)
    })?;
    let history = history::read(top, folder)?;
    Ok(Setup {
        http: top.get("http", Field::address)?,
        public_view: top.get("public_view", Field::flag)?.unwrap_or_default(),
        is_open: top.get("setup", Field::flag)?.unwrap_or_default(),
        records_by_default: false,
        record: top.get("record", |field| outputs::record(field, folder))?,
        forwards: top.list("forward", |field| {
            forward::forward(field, history.is_on, &mut taken)
        })?,
        history,
        webhooks: top.list("notify", outputs::notify)?,
        bench: read_config(top, text, folder, &commands)?,
        font: None,
        sources,
        commands,
        lcds,
        other_keys: other_keys(document),
    })
}

/// Reads the channels, pages, tests and display settings. They may name only `commands`.
fn read_config(
    top: Table<'_>,
    text: &str,
    folder: &Path,
    commands: &[Command],
) -> keys::Result<Arc<Config>> {
    commands::check_on_alarm(top, commands)?;
    let names: Vec<_> = commands.iter().map(|command| &*command.name).collect();
    let refusal = |name: &str, value| {
        let command = commands.iter().find(|command| command.name == name)?;
        command.bytes(value).err()
    };
    let known = KnownCommands {
        names: &names,
        refusal: &refusal,
    };
    let readbacks = commands
        .iter()
        .filter_map(|it| Some((it.name.clone(), it.readback.clone()?)));
    Ok(Arc::new(Config {
        readbacks: readbacks.collect(),
        ..config::read(top, text, folder, Some(known))?
    }))
}

/// Returns the document without its channels and pages, as plain values that can be compared.
fn other_keys(document: &DeTable<'_>) -> Option<Arc<toml::Table>> {
    let others = document
        .iter()
        .filter(|(key, _)| !CHANNEL_AND_PAGE_KEYS.contains(&&**key.get_ref()));
    let values = others.map(|(key, value)| {
        let value = toml::Value::deserialize(ValueDeserializer::from(value.clone()));
        Some((key.get_ref().to_string(), value.ok()?))
    });
    values.collect::<Option<_>>().map(Arc::new)
}
