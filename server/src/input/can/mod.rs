//! The SocketCAN transport.
//!
//! It passes frames on as `candump` lines, so the CAN decoder needs no second input format and the
//! Sources view can show them as they are.

#[cfg(target_os = "linux")]
mod socket;

use std::path::Path;
use std::sync::Arc;

use super::SourceKind;
use super::decoders::{self, CodecKeys};
use super::source::{SourceTable, StartContext, Started, Transport};
use crate::base::keys::top::{Key, Reach};
use crate::base::keys::{self, Table, Taken};

pub(super) const TABLE: SourceTable = SourceTable {
    key: Key {
        name: "can",
        reach: Reach::Copied,
    },
    keys: &[&["interface"]],
    read,
};

/// The longest name of a network interface.
const MAX_INTERFACE_BYTES: usize = 15;

#[derive(Clone, Debug, PartialEq)]
struct SocketCan {
    interface: String,
}

fn read(table: Table<'_>, _: &Path, _: &mut Taken) -> keys::Result<Arc<dyn Transport>> {
    let field = table.require("interface", "\"can0\"")?;
    field.filled()?;
    let interface = field.line(MAX_INTERFACE_BYTES)?;
    Ok(Arc::new(SocketCan { interface }))
}

impl Transport for SocketCan {
    fn kind(&self) -> SourceKind {
        SourceKind::Can
    }

    fn address(&self) -> String {
        self.interface.clone()
    }

    fn decoder(&self) -> Option<&'static CodecKeys> {
        Some(&decoders::can::KEYS)
    }

    #[cfg(target_os = "linux")]
    fn start(&self, startup: StartContext<'_>) -> Result<Started, String> {
        super::stream::start(self, startup)
    }

    #[cfg(not(target_os = "linux"))]
    fn start(&self, _: StartContext<'_>) -> Result<Started, String> {
        Err("only Linux has SocketCAN: use an slcan adapter on a [[serial]] port".to_owned())
    }
}
