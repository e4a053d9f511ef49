//! A Modbus client, by TCP or on a serial port.

mod read;
mod session;

use std::path::Path;
use std::time::Duration;

pub(super) use read::TABLE;

use super::SourceKind;
use super::decoders::{self, Choice};
use super::serial::Serial;
use super::source::{Kind, Launch, Source, Started, Transport};
use super::stream::{self, Dial};
use super::tcp::socket;
use crate::decode::modbus::{Block, Protocol};

/// The keys of `[[modbus]]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Modbus {
    line: Line,
    protocol: Protocol,
    /// Of the entries and commands that name none.
    device: u8,
    blocks: Vec<Block>,
    every: Duration,
    timeout: Duration,
}

#[derive(Clone, Debug, PartialEq)]
enum Line {
    /// To `HOST:PORT`.
    Tcp(String),
    Serial(Serial),
}

impl Modbus {
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn protocol(&self) -> Protocol {
        self.protocol
    }

    /// How long `bytes` take on its line, at 11 bits each.
    fn time_of(&self, bytes: usize) -> Duration {
        match &self.line {
            Line::Tcp(_) => Duration::ZERO,
            Line::Serial(port) => Duration::from_secs(11 * bytes as u64) / port.baud,
        }
    }
}

impl Transport for Modbus {
    fn kind(&self) -> Kind {
        Kind {
            name: "modbus",
            like: SourceKind::Serial,
            takes_commands: true,
        }
    }

    fn address(&self) -> String {
        match &self.line {
            Line::Tcp(address) => address.clone(),
            Line::Serial(port) => port.address(),
        }
    }

    fn default_name(&self) -> String {
        match &self.line {
            Line::Tcp(address) => address.clone(),
            Line::Serial(port) => port.default_name(),
        }
    }

    fn port(&self) -> Option<&Path> {
        match &self.line {
            Line::Tcp(_) => None,
            Line::Serial(port) => Some(&port.path),
        }
    }

    fn decoder(&self) -> Option<&'static Choice> {
        Some(&decoders::modbus::CHOICE)
    }

    fn follows(&self, old: &Source) -> bool {
        old.by::<Self>().is_some_and(|old| {
            old.port() == self.port() && old.default_name() == self.default_name()
        })
    }

    fn start(&self, launch: Launch<'_>) -> Result<Started, String> {
        let own = self.clone();
        stream::keep_open(self, launch, move |control, connection| match &own.line {
            Line::Tcp(address) => {
                let mut wire = socket::connect(address)?;
                let connection = connection
                    .intake
                    .connect(wire.peer_addr().ok().map(|peer| peer.ip()));
                session::run(&mut wire, &own, control, &connection)
                    .map_err(|error| socket::explain_loss(address, &error))
            }
            Line::Serial(port) => session::run(&mut port.open()?, &own, control, connection)
                .map_err(|error| port.explain_loss(&error)),
        })
    }
}
