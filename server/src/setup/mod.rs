//! All that a daemon is told: the whole bench file, checked, watched and edited.

mod active_config;
mod commands;
mod file;
mod forward;
pub mod history;
mod outputs;
mod starter;
pub mod tables;
#[cfg(test)]
mod tests;
mod undo;
mod watch;

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use toml::de::DeTable;

pub use active_config::{ActiveConfig, ConfigLocation, StartOptions};
pub use forward::Forward;
pub use outputs::{Hook, HookStyle, Lcd, Record};
pub use starter::starter_file;
pub use undo::Action;
pub use watch::Watcher;

use crate::base::fonts::Font;
use crate::base::keys::top::{self, Key, Reach};
use crate::base::keys::{self, ConfigError, Field, Table, Taken};
use crate::input::{self, Command, Source};
use crate::model::config::{self, Config};

/// All that the daemon's own bench file has before the first change.
const OWN_HEADING: &str = "\
# What was set up in Blockgauge's viewer. It is read at each start without --config,
# and again whenever it is saved.
";

/// A daemon's set-up. Only this can start a source or an output: a [`Config`] alone reaches nothing.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// How to judge, and what to show.
    pub bench: Arc<Config>,
    /// The font that `bench` names, once it has been loaded.
    pub font: Option<Arc<Font>>,
    /// Where the viewer is served.
    pub http: Option<SocketAddr>,
    /// Whether anyone may watch and play without the token.
    pub public_view: bool,
    /// `setup = true`.
    pub is_open: bool,
    pub sources: Vec<Source>,
    pub commands: Vec<Command>,
    pub record: Option<Record>,
    /// Whether nobody has named that folder.
    pub records_by_default: bool,
    pub history: history::Keeping,
    pub lcds: Vec<Lcd>,
    pub webhooks: Vec<Hook>,
    pub forwards: Vec<Forward>,
}

impl Setup {
    /// Reads and checks the bench file at `path`, and its font.
    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        Self::parse_with_font(&file::read(path)?, path)
    }

    /// The same for the daemon's own file, which need not exist.
    pub fn load_own(path: &Path) -> Result<Self, ConfigError> {
        Self::parse_with_font(&file::read_own(path)?, path)
    }

    /// Checks a bench file's text. `path` names it in errors, and relative paths start beside it.
    pub fn parse(text: &str, path: &Path) -> Result<Self, ConfigError> {
        keys::read_file(text, path, |document, folder| read(document, text, folder))
    }

    fn parse_with_font(text: &str, path: &Path) -> Result<Self, ConfigError> {
        keys::read_file(text, path, |document, folder| {
            let setup = read(document, text, folder)?;
            let font = setup.bench.font.as_deref().map(Font::load).transpose();
            let font = font.map_err(|message| keys::Problem {
                offset: Table::lenient(document).place_of("font").offset,
                message,
            })?;
            let font = font.map(Arc::new);
            Ok(Self { font, ..setup })
        })
    }

    /// What a replay may use of the user's own bench file: nothing that listens, sends or records.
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

/// `config` for a replay, where no game may cover a paused screen.
pub fn without_games(config: Config) -> Config {
    Config {
        idle_after: None,
        ..config
    }
}

/// What a recording keeps of a bench file's text.
pub fn copy_for_recording(text: &str) -> String {
    // What cannot be read cannot be searched for secrets.
    top::only(text, &top_keys(), Reach::Copied)
        .unwrap_or_default()
        .into_owned()
}

/// What a replay obeys of a recording's bench file, which may be anybody's.
pub fn read_recorded(text: &str, path: &Path) -> Result<Config, ConfigError> {
    // Text that cannot be read is kept, so that the parser names its line.
    let text = top::only(text, &top_keys(), Reach::Replayed).unwrap_or(text.into());
    config::parse_alone(&text, path).map(without_games)
}

fn top_keys() -> Vec<Key> {
    let settings = top::SETTINGS.iter().copied();
    settings
        .chain(input::keys())
        .chain(top::TABLES.iter().copied())
        .collect()
}

fn read(document: &DeTable<'_>, text: &str, folder: &Path) -> keys::Result<Setup> {
    let known: Vec<_> = top_keys().iter().map(|key| key.name).collect();
    let top = Table::new(document, "the file", 0, &[&known])?;
    let mut taken = Taken::default();
    let sources = input::read(top, folder, &mut taken)?;
    let lcds = top.list("lcd", |field| outputs::lcd(field, folder, &mut taken))?;
    let commands = top.list("command", |field| {
        commands::command(field, &sources, folder, &mut taken)
    })?;
    commands::check_on_alarm(top, &commands)?;
    let command_names: Vec<_> = commands.iter().map(|command| &*command.name).collect();
    let history = history::keeping(top, folder)?;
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
        bench: Arc::new(config::read(top, text, folder, Some(&command_names))?),
        font: None,
        sources,
        commands,
        lcds,
    })
}
