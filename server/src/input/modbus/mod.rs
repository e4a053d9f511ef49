//! The Modbus transport: a client that polls registers over TCP or a serial port.

mod link;
mod read;
mod session;
mod settings;

pub(super) use read::TABLE;
use settings::{Modbus, ModbusLink};

use super::SourceKind;
use super::decoders::{self, CodecKeys};
use super::register_map::RegisterMap;
use super::source::{Endpoint, StartContext, Started, Transport};
use super::stream::{self, StreamTransport};
use super::tcp::socket;

impl Transport for Modbus {
    fn kind(&self) -> SourceKind {
        SourceKind::Modbus
    }

    fn address(&self) -> String {
        match &self.link {
            ModbusLink::Tcp(address) => address.clone(),
            ModbusLink::Serial(port) => port.address(),
        }
    }

    fn default_name(&self) -> String {
        match &self.link {
            ModbusLink::Tcp(address) => address.clone(),
            ModbusLink::Serial(port) => port.default_name(),
        }
    }

    fn endpoint(&self) -> Option<Endpoint<'_>> {
        match &self.link {
            ModbusLink::Tcp(address) => Some(Endpoint::Tcp(address.clone())),
            ModbusLink::Serial(port) => port.endpoint(),
        }
    }

    fn register_map(&self) -> Option<&RegisterMap> {
        Some(&self.map)
    }

    fn decoder(&self) -> Option<&'static CodecKeys> {
        Some(&decoders::modbus::KEYS)
    }

    fn start(&self, startup: StartContext<'_>) -> Result<Started, String> {
        let own = self.clone();
        stream::keep_open(self, startup, move |control, connection| match &own.link {
            ModbusLink::Tcp(address) => {
                let stream = socket::connect(address)?;
                let connection = connection
                    .intake
                    .connect(stream.peer_addr().ok().map(|peer| peer.ip()));
                let reconnect = || socket::connect(address);
                session::run(stream, Some(&reconnect), &own, control, &connection)
                    .map_err(|error| socket::explain_loss(address, &error))
            }
            ModbusLink::Serial(port) => session::run(port.open()?, None, &own, control, connection)
                .map_err(|error| port.explain_loss(&error)),
        })
    }
}
