//! The state and counts of the sources, for the screen and `/api/stats`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use ts_rs::TS;

use crate::base::clock::Moment;
use crate::base::view::Audience;

/// A snapshot of one source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct SourceReport {
    /// What the screen, commands and requests call it.
    pub name: Arc<str>,
    /// What it reads from.
    pub kind: SourceKind,
    /// The address it listens on, its port and line settings, or its broker.
    pub address: String,
    /// Whether data can and does arrive.
    pub state: SourceState,
    /// What is wrong with it, and how to fix it.
    pub detail: Option<String>,
    /// Samples a second, over the last few seconds.
    pub rate: f64,
    /// The format of the last record that was read, or `pattern`.
    pub format: Option<&'static str>,
    /// The samples it has given.
    pub samples: u64,
    /// The records it could not read, and the datagrams it refused.
    pub rejected: u64,
    /// `rejected`, by reason.
    pub reasons: BTreeMap<String, u64>,
    /// The datagrams that the kernel lost.
    pub dropped: u64,
    /// The size of a UDP socket's receive buffer.
    pub buffer_bytes: Option<usize>,
    /// Its last raw lines, oldest first.
    pub lines: Vec<String>,
    /// Its last rejected records, oldest first.
    pub rejects: Vec<Reject>,
    /// The keys and labels that have had words as values, each with the words that were not read.
    pub words: BTreeMap<String, Vec<String>>,
    /// Where its samples get their times from, in words.
    pub clock: String,
}

impl SourceReport {
    /// Removes what `audience` may not see. A poll or a typed line may hold a password, which `detail` quotes and a
    /// device may echo.
    pub(crate) fn shown_to(mut self, audience: Audience) -> Self {
        if audience == Audience::Public {
            self.detail = None;
            self.lines.clear();
            self.rejects.clear();
        }
        self
    }
}

/// A record that was not read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct Reject {
    /// The beginning of the record.
    pub record: String,
    /// Why it was rejected.
    pub reason: String,
}

/// What a source reads from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum SourceKind {
    /// A UDP socket.
    #[default]
    Udp,
    /// A serial port.
    Serial,
    /// Standard input.
    Stdin,
    /// An MQTT broker.
    Mqtt,
    /// A TCP connection or listener.
    Tcp,
    /// A Modbus client, over TCP or a serial port.
    Modbus,
    /// A SocketCAN interface.
    Can,
}

impl SourceKind {
    /// Returns the name used in JSON, which is also that of the source's table in the bench file.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Udp => "udp",
            Self::Serial => "serial",
            Self::Stdin => "stdin",
            Self::Mqtt => "mqtt",
            Self::Tcp => "tcp",
            Self::Modbus => "modbus",
            Self::Can => "can",
        }
    }

    /// Returns whether a command can be addressed to a source of this kind.
    pub const fn takes_commands(self) -> bool {
        matches!(self, Self::Serial | Self::Tcp | Self::Modbus)
    }
}

/// Whether a source can and does give data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum SourceState {
    /// Open, and nothing has come in the last few seconds.
    #[default]
    Waiting,
    /// Open, and bytes are arriving.
    Receiving,
    /// Missing, unplugged or disconnected, and being retried.
    Lost,
    /// A port that the user has released for another program.
    Released,
    /// Standard input that has ended.
    Ended,
}

impl SourceState {
    /// Returns the word that is used in JSON and on the screen.
    pub const fn word(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Receiving => "receiving",
            Self::Lost => "lost",
            Self::Released => "released",
            Self::Ended => "ended",
        }
    }
}

/// The totals and warnings of all sources. It is cheap enough to take for each frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// The names of the sources that are lost.
    pub lost: Vec<Arc<str>>,
    /// The names of the serial ports that are released.
    pub released: Vec<Arc<str>>,
    /// The streams whose bytes make no record.
    pub garbled: Vec<GarbledSource>,
    /// Samples since the start, including those of removed sources, as the next counts do.
    pub samples: Tally,
    /// Rejected records. The count can fall, when a rejected line proves to be a header.
    pub rejected: Tally,
    /// The highest that `rejected` has been, for metrics that must never fall.
    pub most_rejected: u64,
    /// Datagrams that the kernel lost.
    pub dropped: Tally,
}

/// A stream whose bytes keep arriving and make no record.
#[derive(Clone, Debug, PartialEq)]
pub struct GarbledSource {
    pub name: Arc<str>,
    /// Whether it reads a serial port, where the likeliest cause is a wrong baud rate.
    pub has_baud_rate: bool,
}

/// A count, and when it last rose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub count: u64,
    pub last: Option<Moment>,
}

impl Tally {
    pub(super) fn add(&mut self, more: u64, now: Moment) {
        if more > 0 {
            self.count += more;
            self.last = Some(now);
        }
    }
}
