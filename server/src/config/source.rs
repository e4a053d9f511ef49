//! What a bench file says of a source.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use ipnet::IpNet;

use crate::formats::{Pattern, ReadOptions};

/// The speed of a serial port unless another is named.
pub const DEFAULT_BAUD: u32 = 115_200;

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
