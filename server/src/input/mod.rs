//! The sources of measurements: transport -> framer -> decoder -> the bench.
//!
//! A [`Source`] is what the bench file describes: a [`Transport`], which brings bytes, and a
//! decoder, which turns them into samples. [`Sources`] runs them. Each source has a thread, which
//! takes the bench's lock once for each batch that it reads.

mod allow;
mod can;
mod command;
pub mod decoders;
mod intake;
pub mod message;
pub mod modbus;
pub mod mqtt;
mod naming;
mod ordering;
mod preview;
mod rate;
mod readiness;
mod register_map;
mod report;
mod resolve;
pub mod serial;
mod source;
mod sources;
mod stall;
pub mod stdin;
pub mod stream;
mod supervisor;
pub mod tcp;
mod time_key;
pub mod udp;

use std::path::Path;

pub use command::{Delivery, SentDatagram};
pub use message::{Command, Destination};
pub use ordering::{Issued, SendError};
pub use preview::Preview;
pub use register_map::RegisterMap;
#[cfg(test)]
pub use report::{GarbledSource, Reject};
pub use report::{SourceKind, SourceReport, SourceState, Summary, Tally};
pub use serial::{PortInfo, open_port, ports};
pub use source::{Source, Transport};
pub use sources::Sources;

use crate::base::keys::top::Key;
use crate::base::keys::{self, Table, Taken};
use source::SourceTable;

/// The transports that a bench file can name.
const TABLES: &[SourceTable] = &[
    udp::TABLE,
    serial::TABLE,
    tcp::TABLE,
    modbus::TABLE,
    can::TABLE,
    mqtt::TABLE,
];

/// Returns the top-level keys under which the bench file lists sources.
pub fn keys() -> impl Iterator<Item = Key> {
    TABLES.iter().map(|table| table.key)
}

/// Reads every source in a bench file. Relative paths start from `folder`.
pub fn read(top: Table<'_>, folder: &Path, taken: &mut Taken) -> keys::Result<Vec<Source>> {
    let mut sources = Vec::new();
    for table in TABLES {
        sources.extend(top.list(table.key.name, |field| table.source(field, folder, taken))?);
    }
    Ok(sources)
}
