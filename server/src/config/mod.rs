//! The bench file, checked and ready to use.

mod address;
mod channel;
mod computed;
mod edit;
mod error;
mod file;
mod names;
mod read;
mod source;
mod starter;
mod watch;

use std::collections::HashSet;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::expr::Expr;
use channel::EDITABLE_KEYS;

pub use address::{parse_address, parse_port};
pub use channel::{Calibration, ChannelRule, ChannelSettings, Deadband, Limits, Scale, Style};
pub use edit::Changes;
pub use error::ConfigError;
pub use names::NamePattern;
pub(crate) use names::nearest;
pub use source::{DEFAULT_BAUD, Framing, MqttSource, Parity, Poll, Query, SerialSource, UdpSource};
pub use starter::starter_file;
pub use watch::{Watcher, watch};

/// The port of both HTTP and UDP unless another is named.
pub const DEFAULT_PORT: u16 = 4025;

/// A whole bench.
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    /// The file as it was read.
    pub text: Arc<str>,
    /// Stands in the top row.
    pub title: Option<String>,
    /// The screen's colours.
    pub theme: Theme,
    /// A user's font.
    pub font: Option<PathBuf>,
    /// How long without data before the games start; `None` is never.
    pub idle_after: Option<Duration>,
    /// The most channels, beside those configured by exact name.
    pub max_channels: usize,
    /// Where the viewer is served.
    pub http: Option<SocketAddr>,
    /// Whether anyone may watch and play without the token.
    pub public_view: bool,
    /// Where and how to record.
    pub record: Option<Record>,
    /// UDP sources.
    pub udp: Vec<UdpSource>,
    /// Serial sources.
    pub serial: Vec<SerialSource>,
    /// MQTT sources.
    pub mqtt: Vec<MqttSource>,
    /// Channel settings in the file's order, with ranges spelt out.
    pub channels: Vec<ChannelRule>,
    /// Named pages.
    pub pages: Vec<Page>,
    /// Texts that a button can send.
    pub commands: Vec<Command>,
    /// LCD boards.
    pub lcds: Vec<Lcd>,
    /// Webhooks.
    pub notify: Vec<Notify>,
}

impl Config {
    /// Reads and checks the bench file at `path`, and its font.
    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        read::parse_with_font(&file::read(path)?, path)
    }

    /// Checks a bench file's text. `path` names it in errors, and relative paths start beside it.
    pub fn parse(text: &str, path: &Path) -> Result<Self, ConfigError> {
        read::parse(text, path)
    }

    /// The keys of the channel `name`: each glob that fits in the file's order, and then its exact
    /// name, a later rule winning key by key.
    pub fn settings_for(&self, name: &str) -> ChannelSettings {
        let mut settings = ChannelSettings::default();
        for index in self.rules_for(name) {
            self.channels[index].apply_to(&mut settings);
        }
        settings
    }

    /// The indexes of the rules that fit `name`, in the order in which they apply.
    fn rules_for(&self, name: &str) -> impl Iterator<Item = usize> + use<> {
        let rules = self.channels.iter().enumerate();
        let fitting = rules.filter(|(_, rule)| rule.name.matches(name));
        let mut indexes: Vec<_> = fitting.map(|(index, _)| index).collect();
        indexes.sort_by_key(|&index| self.channels[index].name.exact().is_some());
        indexes.into_iter()
    }

    /// The channels that have an `expr`, each after the computed channels that it reads.
    pub fn computed(&self) -> Vec<(String, Arc<Expr>)> {
        // A cycle is refused when the file is read.
        computed::in_order(self).unwrap_or_default()
    }

    /// These settings with a viewer's changes to one channel, for a daemon that has no file.
    pub fn edited(&self, channel: &str, changes: &Changes) -> Result<Self, ConfigError> {
        let Self { text, channels, .. } = edit::apply(self, Path::new(""), channel, changes)?;
        Ok(Self {
            text,
            channels,
            ..self.clone()
        })
    }

    /// The channels that a `[[channel]]` names exactly, each once, in the file's order.
    pub fn exact_names(&self) -> impl Iterator<Item = &str> {
        let mut seen = HashSet::new();
        let names = self.channels.iter().filter_map(|rule| rule.name.exact());
        names.filter(move |name| seen.insert(*name))
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            text: Arc::default(),
            title: None,
            theme: Theme::default(),
            font: None,
            idle_after: Some(Duration::from_secs(120)),
            max_channels: 4096,
            http: None,
            public_view: false,
            record: None,
            udp: Vec::new(),
            serial: Vec::new(),
            mqtt: Vec::new(),
            channels: Vec::new(),
            pages: Vec::new(),
            commands: Vec::new(),
            lcds: Vec::new(),
            notify: Vec::new(),
        }
    }
}

/// The screen's colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    /// Calm colours on a dark ground.
    #[default]
    Bench,
    /// Green on black.
    Phosphor,
    /// Amber on black.
    Amber,
    /// Ink on a light ground.
    Paper,
}

/// Channels shown together.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// Its name in `page/NAME`.
    pub name: String,
    /// Its channels in order, with ranges spelt out.
    pub channels: Vec<NamePattern>,
}

/// A text that a button or an alarm sends.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// The button's label.
    pub name: String,
    /// Where it goes.
    pub to: Destination,
    /// What is sent.
    pub send: String,
}

/// Where a command goes.
#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    /// A serial source, by its name or its path.
    Serial(String),
    /// A UDP address, as `HOST:PORT`.
    Udp(String),
}

/// An LCD board on a serial port.
#[derive(Clone, Debug, PartialEq)]
pub struct Lcd {
    /// The port.
    pub path: PathBuf,
    /// The line's speed; USB ignores it.
    pub baud: u32,
    /// The view it starts on.
    pub view: String,
    /// How often it turns the page by itself.
    pub rotate: Option<Duration>,
}

/// A webhook.
#[derive(Clone, Debug, PartialEq)]
pub struct Notify {
    /// Where to post.
    pub url: String,
    /// How often to post that the daemon is alive.
    pub heartbeat: Option<Duration>,
}

/// Where and how to record.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The folder that holds the recordings.
    pub dir: PathBuf,
    /// The size at which the next file begins.
    pub max_file_bytes: u64,
    /// Keeps only this long before and after each alarm.
    pub around_alarms: Option<Duration>,
}

impl Record {
    /// Records everything to `dir`.
    pub fn to(dir: PathBuf) -> Self {
        // About a million rows, which is all that a spreadsheet opens.
        Self {
            dir,
            max_file_bytes: 32 << 20,
            around_alarms: None,
        }
    }
}
