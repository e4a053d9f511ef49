//! Writes a first bench file for the user to download, from a daemon that was started without one.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::path::Path;

use toml_edit::{Table, value};

use super::file::OWN_HEADING;
use super::lcd::LcdConnection;
use super::parse::Setup;
use crate::base::keys::{MAX_FILE_BYTES, absolute};
use crate::base::number::plain;
use crate::input::Transport;
use crate::input::serial::port_keys;
use crate::model::bench::Gauge;
use crate::model::config::edit::{append, document, render, table_for};

/// The room that is reserved for the flags' sources. No command line needs more.
const SOURCES_BYTES: usize = 64 << 10;

const HEADING: &str = "\
# A Blockgauge bench file. Use it with: blockgauge --config bench.toml
# It is read again whenever it is saved.
#
# A [[channel]] takes label, unit, min, max, decimals, style, setpoint, and the limits
# warn_low, warn_high, alarm_low and alarm_high. The manual lists the other keys.

";

/// Returns a bench file with what the flags and viewers have set, and a table for each of `gauges`.
pub fn starter_file(setup: &Setup, gauges: &[Gauge]) -> String {
    let config = &setup.bench;
    let mut document = document(config);
    super::tables::drop_secrets(&mut document);
    let channels = document.remove("channel");
    if let Some(address) = setup.http {
        document["http"] = value(address.to_string());
    }
    if let Some(record) = setup
        .record
        .as_ref()
        .filter(|_| !setup.records_by_default && !document.contains_key("record"))
    {
        document["record"] = value(absolute(&record.dir));
    }
    let in_file = Setup::parse(&config.text, Path::new("")).unwrap_or_default();
    let is_in_file = |transport: &dyn Transport| {
        let mut others = in_file.sources.iter().map(|source| &source.transport);
        others.any(|other| match (transport.port(), other.port()) {
            // The file's own path may be relative.
            (Some(port), Some(other)) => other.file_name() == port.file_name(),
            _ => other.address() == transport.address(),
        })
    };
    for transport in setup.sources.iter().map(|source| &*source.transport) {
        if let Some(table) = transport.flag_keys().filter(|_| !is_in_file(transport)) {
            append(&mut document, transport.kind().name(), table);
        }
    }
    if !document.contains_key("lcd") {
        for lcd in &setup.lcds {
            if let LcdConnection::Serial { path, baud } = &lcd.connection {
                append(&mut document, "lcd", port_keys(path, *baud));
            }
        }
    }

    let tables = channels.and_then(|item| item.into_array_of_tables().ok());
    let mut tables: Vec<Table> = tables.into_iter().flatten().collect();
    let named: HashSet<&str> = config.exact_names().collect();
    let mut room = MAX_FILE_BYTES.saturating_sub(HEADING.len() + config.text.len() + SOURCES_BYTES);
    let new = gauges.iter().filter(|gauge| !named.contains(&*gauge.name));
    tables.extend(new.map(channel).take_while(|table| {
        room = room.saturating_sub("\n[[channel]]\n".len() + table.to_string().len());
        room > 0
    }));
    // Tables are sorted into the screen's order. Globs and ranges have no position, so they stay first.
    let positions: HashMap<&str, usize> =
        gauges.iter().map(|gauge| &*gauge.name).zip(0..).collect();
    tables.sort_by_key(|table| positions.get(table["name"].as_str()?).copied());
    for mut table in tables {
        table.remove("pinned");
        table.set_position(None);
        table.decor_mut().clear();
        append(&mut document, "channel", table);
    }
    let text = render(&document, "").replacen(OWN_HEADING, "", 1);
    format!("{HEADING}{}", text.trim_start())
}

/// Returns a channel's table. The range and unit seen so far go in a comment, because as keys they
/// would freeze the scale and hide a change of unit.
fn channel(gauge: &Gauge) -> Table {
    let mut table = table_for(&gauge.name);
    if let Some((seen, name)) = gauge.seen.zip(table["name"].as_value_mut()) {
        let mut comment = format!("  # seen from {} to {}", plain(seen.low), plain(seen.high));
        if let Some(unit) = &gauge.unit {
            let _ = write!(comment, " {}", unit.replace(char::is_control, " "));
        }
        name.decor_mut().set_suffix(comment);
    }
    table
}
