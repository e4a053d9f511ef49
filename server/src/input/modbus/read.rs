//! Reads a `[[modbus]]` table of the bench file.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::settings::{Modbus, ModbusLink};
use crate::base::keys::top::{Key, Reach};
use crate::base::keys::{Field, Result, Table, Taken};
use crate::decode::modbus::Protocol;
use crate::input::register_map::RegisterMap;
use crate::input::source::{SourceTable, Transport};
use crate::input::{serial, tcp};

pub const TABLE: SourceTable = SourceTable {
    key: Key {
        name: "modbus",
        reach: Reach::Copied,
    },
    keys: &[
        &[
            "connect", "protocol", "device", "every", "timeout", "pause", "read",
        ],
        PORT_KEYS,
    ],
    read,
};

const PORT_KEYS: &[&str] = &["path", "baud", "framing", "dtr"];
const DEFAULT_EVERY: Duration = Duration::from_secs(1);
const DEFAULT_TIMEOUT: Duration = Duration::from_millis(500);
/// A longer pause would hold up commands and the release of the port.
const MAX_PAUSE: Duration = Duration::from_secs(2);

fn read(table: Table<'_>, folder: &Path, taken: &mut Taken) -> Result<Arc<dyn Transport>> {
    let (link, protocol) = match (
        table.field("connect"),
        PORT_KEYS.iter().find_map(|key| table.field(key)),
    ) {
        (Some(_), Some(field)) => {
            return Err(field.problem("is for a serial port: remove it, or `connect`"));
        }
        (None, Some(_)) => (
            ModbusLink::Serial(serial::read_port(table, folder, taken)?),
            Protocol::Rtu,
        ),
        (_, None) => {
            let address = table.require(
                "connect",
                "\"192.0.2.5:502\", or a `path` for a serial port",
            )?;
            (ModbusLink::Tcp(tcp::host(address)?), Protocol::Tcp)
        }
    };
    Ok(Arc::new(Modbus {
        link,
        map: RegisterMap::read(table, protocol)?,
        every: table
            .get("every", |field| field.interval(1))?
            .unwrap_or(DEFAULT_EVERY),
        timeout: table
            .get("timeout", |field| field.interval(1))?
            .unwrap_or(DEFAULT_TIMEOUT),
        pause: table.get("pause", pause)?.unwrap_or_default(),
    }))
}

fn pause(field: Field<'_>) -> Result<Duration> {
    match field.duration()? {
        pause if pause <= MAX_PAUSE => Ok(pause),
        _ => Err(field.problem("is too long: write \"2s\" or less, and set the pace with `every`")),
    }
}
