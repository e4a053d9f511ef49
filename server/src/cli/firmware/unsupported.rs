//! Warns of the keys in a bench file that a board's firmware does not support.
//!
//! The lists here name the supported keys, so a key that is added to the daemon gets a warning by default.

use std::ops::RangeInclusive;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use crate::base::keys::{ConfigError, DEFAULT_BAUD};

const TOP: [&str; 3] = ["title", "theme", "idle_after"];
#[rustfmt::skip]
const CHANNEL: [&str; 24] = [
    "name", "literal", "pinned", "label", "unit", "min", "max", "decimals", "scale", "style", "setpoint",
    "alarm_low", "warn_low", "warn_high", "alarm_high", "calibrate", "valid", "deadband", "on_delay", "latch",
    "stale_after", "required", "smooth", "states",
];
const PAGE: [&str; 2] = ["name", "channels"];
/// The first `[[serial]]` stands for the UART, so its path does not matter.
const SERIAL: [&str; 4] = ["name", "path", "baud", "columns"];
/// The board cannot keep up with a faster line.
const BAUDS: RangeInclusive<u32> = 1200..=115_200;

/// The settings of the board's UART, from the first `[[serial]]`.
pub(super) struct Uart {
    pub baud: u32,
    pub columns: Vec<String>,
}

/// Returns the UART's settings, and a warning for each unsupported key. `text` must be a valid bench file.
pub(super) fn inspect(text: &str, path: &Path) -> Result<(Uart, Vec<ConfigError>), ConfigError> {
    let top = DeTable::parse(text).map_err(|error| ConfigError::new(path, error.message()))?;
    let mut uart = Uart {
        baud: DEFAULT_BAUD,
        columns: Vec::new(),
    };
    let mut notes = Vec::new();
    let mut note = |key: &Spanned<DeString>, outcome: &str| {
        let message = format!("a board cannot honour `{}`{outcome}", key.get_ref());
        notes.push(ConfigError::new(path, message).at(text, key.span().start));
    };
    for (kind, tables) in top.get_ref() {
        let known: &[&str] = match &**kind.get_ref() {
            "channel" => &CHANNEL,
            "page" => &PAGE,
            "serial" => &SERIAL,
            name if TOP.contains(&name) => continue,
            _ => {
                note(kind, "");
                continue;
            }
        };
        let tables = tables.get_ref().as_array().into_iter().flatten();
        for (index, table) in tables.filter_map(|it| it.get_ref().as_table()).enumerate() {
            for (key, value) in table {
                match (&**kind.get_ref(), &**key.get_ref(), value.get_ref()) {
                    ("serial", "path", _) if index > 0 => {
                        note(key, " of a second port: it has one UART")
                    }
                    ("serial", ..) if index > 0 => {}
                    ("serial", "baud", DeValue::Integer(baud)) => {
                        let baud = u32::from_str_radix(baud.as_str(), baud.radix()).ok();
                        match baud.filter(|baud| BAUDS.contains(baud)) {
                            Some(baud) => uart.baud = baud,
                            None => note(key, " outside 1200 to 115200, so it stays 115200"),
                        }
                    }
                    ("serial", "columns", DeValue::Array(columns)) => {
                        let columns = columns.iter().filter_map(|it| it.get_ref().as_str());
                        uart.columns = columns.map(str::to_owned).collect();
                    }
                    ("channel", "expr", _) => note(key, ", so this channel is left out"),
                    ("channel", "armed_when", _) => note(key, ", so these limits always apply"),
                    ("channel", "limits", _) => {
                        note(key, ", so only the channel's own limits apply")
                    }
                    ("channel", "convert_to", _) => {
                        note(key, ", so these limits apply to the value as it is sent")
                    }
                    ("channel", "setpoint", DeValue::String(_)) => {
                        note(key, " with a channel's name")
                    }
                    ("page", "trend", _) => note(key, ", so this page is left out"),
                    (_, name, _) if known.contains(&name) => {}
                    _ => note(key, ""),
                }
            }
        }
    }
    notes.sort_by_key(|note| note.line);
    Ok((uart, notes))
}
