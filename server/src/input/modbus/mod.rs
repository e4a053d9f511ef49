//! A Modbus client, by TCP or on a serial port.

mod read;
mod session;

use std::time::Duration;

pub(super) use read::TABLE;

use super::SourceKind;
use super::decoders::{self, CodecKeys};
use super::register_map::RegisterMap;
use super::serial::Serial;
use super::source::{Endpoint, Launch, Started, Transport};
use super::stream::{self, Dial};
use super::tcp::socket;

/// The keys of `[[modbus]]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Modbus {
    line: Line,
    map: RegisterMap,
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
    /// How long `bytes` take on its line, at 11 bits each.
    fn time_of(&self, bytes: usize) -> Duration {
        match &self.line {
            Line::Tcp(_) => Duration::ZERO,
            Line::Serial(port) => Duration::from_secs(11 * bytes as u64) / port.baud,
        }
    }
}

impl Transport for Modbus {
    fn kind(&self) -> SourceKind {
        SourceKind::Modbus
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

    fn endpoint(&self) -> Option<Endpoint<'_>> {
        match &self.line {
            Line::Tcp(address) => Some(Endpoint::Tcp(address.clone())),
            Line::Serial(port) => port.endpoint(),
        }
    }

    fn register_map(&self) -> Option<&RegisterMap> {
        Some(&self.map)
    }

    fn decoder(&self) -> Option<&'static CodecKeys> {
        Some(&decoders::modbus::KEYS)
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
