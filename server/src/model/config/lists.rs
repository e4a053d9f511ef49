//! The sources and outputs as the public [`Config`](super::Config) lists them. Their shapes are fixed.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use ipnet::IpNet;

use crate::decode::{Pattern, ReadOptions};

/// One `[[udp]]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct UdpSource {
    /// What the screen calls it; by default its address.
    pub name: Option<String>,
    /// The address to listen on.
    pub listen: SocketAddr,
    /// The senders to accept; empty is anyone.
    pub allow: Vec<IpNet>,
    /// How its records are read.
    pub read: ReadOptions,
}

impl UdpSource {
    /// Takes any format from anyone who can reach `listen`.
    pub fn on(listen: SocketAddr) -> Self {
        Self {
            name: None,
            listen,
            allow: Vec::new(),
            read: ReadOptions::default(),
        }
    }
}

/// One `[[serial]]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct SerialSource {
    /// What the screen and commands call it; by default the last part of its path.
    pub name: Option<String>,
    /// The port.
    pub path: PathBuf,
    /// The line's speed.
    pub baud: u32,
    /// The shape of a character.
    pub framing: Framing,
    /// Whether to raise DTR.
    pub dtr: bool,
    /// What to ask an instrument that answers only when asked.
    pub poll: Option<Poll>,
    /// How its records are read.
    pub read: ReadOptions,
}

impl SerialSource {
    /// Listens on `path` at 8N1.
    pub fn on(path: PathBuf, baud: u32) -> Self {
        let framing = Framing {
            data_bits: 8,
            parity: Parity::None,
            stop_bits: 1,
        };
        Self {
            name: None,
            path,
            baud,
            framing,
            dtr: true,
            poll: None,
            read: ReadOptions::default(),
        }
    }
}

/// The shape of a character on a serial line, as in `7E1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Framing {
    /// 5 to 8.
    pub data_bits: u8,
    /// The parity bit.
    pub parity: Parity,
    /// 1 or 2.
    pub stop_bits: u8,
}

/// A serial line's parity bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parity {
    /// `N`.
    None,
    /// `E`.
    Even,
    /// `O`.
    Odd,
}

/// Queries that are asked in turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Poll {
    /// One or more.
    pub queries: Vec<Query>,
    /// From the start of one round to the start of the next.
    pub every: Duration,
    /// How long to wait for each answer.
    pub timeout: Duration,
    /// What ends an answer, if not a line end.
    pub terminator: Option<String>,
}

/// One question to an instrument.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    /// The text to send.
    pub send: String,
    /// The channel that the answer's number goes to.
    pub name: Option<String>,
    /// Reads the answer in place of the source's formats.
    pub pattern: Option<Pattern>,
}

/// One `[[mqtt]]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct MqttSource {
    /// What the screen calls it; by default the broker's host.
    pub name: Option<String>,
    /// `mqtt://HOST[:PORT]`, or `mqtts://` for TLS.
    pub url: String,
    /// The topic filters to subscribe to.
    pub topics: Vec<String>,
    /// The user to log in as.
    pub username: Option<String>,
    /// That user's password.
    pub password: Option<String>,
    /// A PEM file of certificates to trust in place of the system's.
    pub ca_file: Option<PathBuf>,
    /// How its payloads are read.
    pub read: ReadOptions,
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
