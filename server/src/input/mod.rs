//! Where measurements come from: transport -> framer -> decoder -> the bench.
//!
//! Each source has a thread, which takes the bench's lock once for each batch that it reads.

mod can;
mod command;
pub mod decoders;
mod intake;
pub mod message;
pub mod modbus;
pub mod mqtt;
mod preview;
mod pulse;
mod rate;
mod register_map;
mod report;
mod running;
pub mod serial;
mod source;
pub mod stdin;
pub mod stream;
pub mod tcp;
mod time_key;
pub mod udp;

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

pub use message::Command;
pub use preview::Preview;
pub use register_map::RegisterMap;
pub use report::{GarbledSource, Reject, SourceKind, SourceReport, SourceState, Summary, Tally};
pub use serial::{PortInfo, open_port, ports};
pub use source::{Source, Transport};

use crate::base::keys::top::Key;
use crate::base::keys::{self, Table, Taken};
use crate::base::lanes::Lanes;
use crate::model::live::Live;
use intake::Context;
pub use message::Destination;
use running::{Roster, Running};
use source::SourceTable;
use stream::Control;

/// The transports that a bench file can name.
const TABLES: &[SourceTable] = &[
    udp::TABLE,
    serial::TABLE,
    tcp::TABLE,
    modbus::TABLE,
    can::TABLE,
    mqtt::TABLE,
];

/// The bench file's tables of sources.
pub fn keys() -> impl Iterator<Item = Key> {
    TABLES.iter().map(|table| table.key)
}

/// Every source in a bench file whose relative paths start from `folder`.
pub fn read(top: Table<'_>, folder: &Path, taken: &mut Taken) -> keys::Result<Vec<Source>> {
    let mut sources = Vec::new();
    for table in TABLES {
        sources.extend(top.list(table.key.name, |field| table.source(field, folder, taken))?);
    }
    Ok(sources)
}

/// All the sources of a daemon. Dropping it stops them, but for standard input.
pub struct Sources {
    context: Context,
    running: Mutex<Running>,
    /// Apart from `running`, so that drawing never waits for a source to start or stop.
    roster: Mutex<Arc<Roster>>,
    /// One for each port or address that is written to, released or taken.
    lanes: Lanes,
}

impl Sources {
    /// No sources yet, ready to feed `live`.
    pub fn new(live: Arc<Live>) -> Self {
        Self {
            context: Context::new(live),
            running: Mutex::default(),
            roster: Mutex::default(),
            lanes: Lanes::default(),
        }
    }

    /// Starts, stops and restarts sources to match `wanted`, and leaves the unchanged ones alone.
    ///
    /// One that cannot start is an error, and is listed as lost; the rest is applied.
    pub(crate) fn configure(&self, wanted: &[Source]) -> Result<(), String> {
        self.change(|running| running.apply(&self.context, wanted))
    }

    /// Starts one more, and leaves the others as they are.
    pub(crate) fn add(&self, source: Source) -> Result<(), String> {
        self.change(|running| running.start(&self.context, source, None))
    }

    fn change(
        &self,
        change: impl FnOnce(&mut Running) -> Result<(), String>,
    ) -> Result<(), String> {
        let mut running = self.running.lock();
        let outcome = change(&mut running);
        *self.roster.lock() = Arc::new(Roster {
            members: running.members(),
        });
        self.context.live.wake();
        outcome
    }

    /// The sources in force.
    pub(crate) fn configured(&self) -> Vec<Source> {
        let roster = self.roster();
        roster
            .members
            .iter()
            .map(|member| member.source.clone())
            .collect()
    }

    /// The sources in force, each with what it is called.
    pub(crate) fn named(&self) -> Vec<(Arc<str>, Source)> {
        let roster = self.roster();
        let members = roster.members.iter();
        members
            .map(|member| (member.intake.name().clone(), member.source.clone()))
            .collect()
    }

    /// Blocks until each serial port has been tried, so that what is written next is read whole.
    pub fn wait_until_tried(&self) {
        for control in self
            .roster()
            .members
            .iter()
            .flat_map(|member| &member.control)
        {
            control.wait_until_granted().ok();
        }
    }

    /// The addresses that are listened on, with their real ports.
    pub fn udp_addresses(&self) -> Vec<SocketAddr> {
        let roster = self.roster();
        roster
            .members
            .iter()
            .filter_map(|member| member.udp_address)
            .collect()
    }

    /// Each source in full.
    pub fn reports(&self) -> Vec<SourceReport> {
        let roster = self.roster();
        roster
            .members
            .iter()
            .map(|member| member.intake.report())
            .collect()
    }

    /// What the bottom row and the totals need.
    pub fn summary(&self) -> Summary {
        let mut summary = self.context.totals();
        for member in &self.roster().members {
            member.intake.add_to(&mut summary);
        }
        summary
    }

    /// Whether a serial source has this name or path.
    pub fn has_port(&self, name: &str) -> bool {
        self.port(name).is_ok()
    }

    /// Closes a serial port for another program to use, and returns once it is free.
    pub async fn release(&self, name: &str) -> Result<(), String> {
        let port = self.port(name)?;
        self.lanes.run(name, move || port.release()).await?
    }

    /// Opens a released port again. One that is missing is retried like any lost port.
    pub async fn take(&self, name: &str) -> Result<(), String> {
        let port = self.port(name)?;
        self.lanes.run(name, move || port.take()).await?
    }

    /// Sends the bytes of a command, and says why if they did not go.
    pub(crate) async fn send_bytes(&self, to: &Destination, bytes: Vec<u8>) -> Result<(), String> {
        let (Destination::Serial(name) | Destination::Udp(name)) = to;
        let (roster, to) = (self.roster(), to.clone());
        let send = move || command::send(&to, &bytes, &roster);
        self.lanes.run(name, send).await?
    }

    /// Sends a command that takes no value, from a thread that may wait.
    pub(crate) fn send_blocking(&self, command: &Command) -> Result<(), String> {
        let began = self.context.live.now();
        command::send(&command.to, &command.bytes(None)?, &self.roster())?;
        let live = &self.context.live;
        live.visit(|bench, _| bench.note_command(&command.name, None, began));
        Ok(())
    }

    fn port(&self, name: &str) -> Result<Arc<Control>, String> {
        self.roster().port(name).cloned()
    }

    fn roster(&self) -> Arc<Roster> {
        self.roster.lock().clone()
    }
}
