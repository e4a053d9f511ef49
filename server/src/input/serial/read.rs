//! Reads a `[[serial]]` table of the bench file.

use std::path::Path;
use std::sync::Arc;

use super::settings::{Framing, Parity, Serial};
use crate::base::keys::top::{Key, Reach};
use crate::base::keys::{DEFAULT_BAUD, Field, Result, Table, Taken};
use crate::input::source::{SourceTable, Transport};
use crate::input::stream::{POLL_KEYS, read_poll};

pub const TABLE: SourceTable = SourceTable {
    key: Key {
        name: "serial",
        reach: Reach::Copied,
    },
    keys: &[
        &["path", "baud", "framing", "dtr", "column_prefix"],
        POLL_KEYS,
    ],
    read,
};

fn read(table: Table<'_>, folder: &Path, taken: &mut Taken) -> Result<Arc<dyn Transport>> {
    let port = read_port(table, folder, taken)?;
    let poll = read_poll(table)?;
    Ok(Arc::new(Serial { poll, ..port }))
}

/// Reads the keys that say how to open a port. `[[modbus]]` has them too.
pub fn read_port(table: Table<'_>, folder: &Path, taken: &mut Taken) -> Result<Serial> {
    let path = taken.port(table.require("path", "\"/dev/ttyUSB0\"")?, folder)?;
    let word = table.field("baud").and_then(Field::as_str);
    let finds_baud = word.is_some_and(|word| word.eq_ignore_ascii_case("auto"));
    // Finding the rate needs unprompted text. With these keys the device must be asked, or is
    // binary.
    let mut needs_rate = ["poll", "frame", "read", "bitrate"].into_iter();
    if let Some(key) = needs_rate.find(|key| finds_baud && table.field(key).is_some()) {
        return Err(table.place_of("baud").problem(format_args!(
            "can be \"auto\" only for a device that prints text unasked: with `{key}`, write the rate"
        )));
    }
    let plain = Serial::on(
        path,
        if finds_baud {
            DEFAULT_BAUD
        } else {
            baud(table)?
        },
    );
    Ok(Serial {
        finds_baud,
        framing: table.get("framing", framing)?.unwrap_or(plain.framing),
        dtr: table.get("dtr", Field::flag)?.unwrap_or(plain.dtr),
        ..plain
    })
}

pub fn baud(table: Table<'_>) -> Result<u32> {
    let baud = table.get("baud", |field| field.whole(1..=100_000_000))?;
    Ok(baud.unwrap_or(DEFAULT_BAUD))
}

fn framing(field: Field<'_>) -> Result<Framing> {
    let problem =
        || field.problem("must be 5 to 8 bits, N, E or O, and 1 or 2: write it as \"7E1\"");
    let text = field
        .str()
        .map_err(|_| problem())?
        .to_ascii_uppercase()
        .replace('-', "");
    let &[data @ b'5'..=b'8', parity, stop @ b'1'..=b'2'] = text.as_bytes() else {
        return Err(problem());
    };
    let parity = match parity {
        b'N' => Parity::None,
        b'E' => Parity::Even,
        b'O' => Parity::Odd,
        _ => return Err(problem()),
    };
    Ok(Framing {
        data_bits: data - b'0',
        parity,
        stop_bits: stop - b'0',
    })
}
