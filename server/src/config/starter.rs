//! The present set-up of a daemon without a bench file, written as one.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::Path;

use toml_edit::{Table, value};

use super::edit::{append, document, render, rule_name};
use super::error::plain;
use super::{Config, file::MAX_FILE_BYTES};
use crate::bench::Gauge;

const HEADING: &str = "\
# A Blockgauge bench file. Use it with: blockgauge --config bench.toml
# It is read again whenever it is saved.
#
# A [[channel]] takes label, unit, min, max, decimals, style, setpoint, and the limits
# warn_low, warn_high, alarm_low and alarm_high. The manual lists the other keys.

";

/// A bench file with what flags and viewers have set in `config`, and a table for each channel.
pub fn starter_file(config: &Config, gauges: &[Gauge]) -> String {
    let mut document = document(config);
    let channels = document.remove("channel");
    if let Some(address) = config.http {
        document["http"] = value(address.to_string());
    }
    if let Some(record) = config
        .record
        .as_ref()
        .filter(|_| !document.contains_key("record"))
    {
        document["record"] = value(absolute(&record.dir));
    }
    let udp = config
        .udp
        .iter()
        .map(|udp| Table::from_iter([("listen", udp.listen.to_string())]));
    let serial = config
        .serial
        .iter()
        .map(|serial| port(&serial.path, serial.baud));
    let lcd = config.lcds.iter().map(|lcd| port(&lcd.path, lcd.baud));
    let lists: [(_, Vec<_>); 3] = [
        ("udp", udp.collect()),
        ("serial", serial.collect()),
        ("lcd", lcd.collect()),
    ];
    for (key, tables) in lists {
        if !document.contains_key(key) {
            for table in tables {
                append(&mut document, key, table);
            }
        }
    }

    // The channels go back in below the sources.
    for mut table in channels
        .and_then(|item| item.into_array_of_tables().ok())
        .unwrap_or_default()
    {
        table.set_position(None);
        table.decor_mut().clear();
        append(&mut document, "channel", table);
    }

    let named: HashSet<&str> = config.exact_names().collect();
    let mut room = MAX_FILE_BYTES.saturating_sub(HEADING.len() + document.to_string().len());
    for gauge in gauges.iter().filter(|gauge| !named.contains(&*gauge.name)) {
        let table = channel(gauge);
        let Some(left) = room.checked_sub("\n[[channel]]\n".len() + table.to_string().len()) else {
            break;
        };
        room = left;
        append(&mut document, "channel", table);
    }
    format!("{HEADING}{}", render(&document, "").trim_start())
}

/// The file may be saved anywhere, and its relative paths would start from there.
fn absolute(path: &Path) -> String {
    let absolute = std::path::absolute(path);
    absolute.as_deref().unwrap_or(path).display().to_string()
}

fn port(path: &Path, baud: u32) -> Table {
    let mut table = Table::new();
    table["path"] = value(absolute(path));
    table["baud"] = value(i64::from(baud));
    table
}

/// What was sent goes in a comment: as keys, it would fix the scale and hide a change of unit.
fn channel(gauge: &Gauge) -> Table {
    let mut name = toml_edit::Value::from(rule_name(&gauge.name));
    if let Some(seen) = gauge.seen {
        let mut comment = format!("  # seen from {} to {}", plain(seen.low), plain(seen.high));
        if let Some(unit) = &gauge.unit {
            let _ = write!(comment, " {}", unit.replace(char::is_control, " "));
        }
        name.decor_mut().set_suffix(comment);
    }
    Table::from_iter([("name", name)])
}
