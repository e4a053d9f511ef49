//! The bench file, checked and ready to use.

mod address;
mod channel;
mod names;
mod source;

use std::collections::HashSet;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use address::{parse_address, parse_port};
pub use channel::{Calibration, ChannelRule, ChannelSettings, Deadband, Limits, Scale, Style};
pub use names::NamePattern;
pub(crate) use names::nearest;
pub use source::{DEFAULT_BAUD, Framing, MqttSource, Parity, Poll, Query, SerialSource, UdpSource};

/// The port of both HTTP and UDP unless another is named.
pub const DEFAULT_PORT: u16 = 4025;

/// A whole bench.
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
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
    /// The keys of the channel `name`: each glob that fits in the file's order, and then its exact
    /// name, a later rule winning key by key.
    pub fn settings_for(&self, name: &str) -> ChannelSettings {
        let fitting = self.channels.iter().filter(|rule| rule.name.matches(name));
        let (exact, globs): (Vec<_>, Vec<_>) =
            fitting.partition(|rule| rule.name.exact().is_some());
        let mut settings = ChannelSettings::default();
        for rule in globs.into_iter().chain(exact) {
            settings.overlay(&rule.settings);
        }
        settings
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
