//! Reads the `bitrate` and `listen_only` keys, and gives the commands that set up an slcan adapter.

use crate::base::keys::{Field, Result, Table};
use crate::input::decoders::decoding::{Handshake, SourceContext};

/// Each bit rate with the digit of its `S` command. `S7` is 800 kbit/s on LAWICEL's adapters, and
/// 750 on a CANable.
const SPEEDS: [(u32, u8); 10] = [
    (10_000, 0),
    (20_000, 1),
    (50_000, 2),
    (100_000, 3),
    (125_000, 4),
    (250_000, 5),
    (500_000, 6),
    (750_000, 7),
    (800_000, 7),
    (1_000_000, 8),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Adapter {
    speed: u8,
    mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    /// It acknowledges frames, and signals errors.
    Normal,
    ListenOnly,
    /// The same on a CANable's original firmware, which has no `L`. It is never tried as a
    /// fallback: an adapter that ignored `M1` would join the bus.
    CanableSilent,
}

impl Adapter {
    /// Closes the adapter's channel first, because it accepts settings only while closed.
    pub fn handshake(self) -> Handshake {
        let (open, close) = match self.mode {
            Mode::Normal => ("O\r", "C\r"),
            Mode::ListenOnly => ("L\r", "C\r"),
            Mode::CanableSilent => ("M1\rO\r", "C\rM0\r"),
        };
        Handshake {
            greeting: format!("C\rS{}\r{open}", self.speed).into(),
            farewell: close.into(),
        }
    }
}

/// Returns the adapter, if the source has a `bitrate`.
pub fn read(table: Table<'_>, context: SourceContext<'_>) -> Result<Option<Adapter>> {
    let (bitrate, listen_only) = (table.field("bitrate"), table.field("listen_only"));
    if let Some(field) = bitrate.or(listen_only).filter(|_| !context.is_stream) {
        return Err(field.problem("is for an slcan adapter on a serial port: remove it, and set an interface's with `ip link`"));
    }
    if let Some(field) = listen_only.filter(|_| bitrate.is_none()) {
        return Err(field.problem("needs a `bitrate`: add one, or remove it"));
    }
    let mode = table.get("listen_only", mode)?.unwrap_or(Mode::Normal);
    Ok(table
        .get("bitrate", speed)?
        .map(|speed| Adapter { speed, mode }))
}

fn speed(field: Field<'_>) -> Result<u8> {
    let bitrate = field.number()?;
    let found = SPEEDS
        .iter()
        .find(|(known, _)| f64::from(*known) == bitrate);
    found.map(|&(_, speed)| speed).ok_or_else(|| {
        let known = SPEEDS.map(|(known, _)| known);
        field.problem(format_args!("must be one that slcan has: {known:?}"))
    })
}

fn mode(field: Field<'_>) -> Result<Mode> {
    match field.as_str() {
        Some("canable") => Ok(Mode::CanableSilent),
        Some(_) => Err(field.problem("must be true, false or \"canable\"")),
        None if field.flag()? => Ok(Mode::ListenOnly),
        None => Ok(Mode::Normal),
    }
}
