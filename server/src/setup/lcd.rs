//! Parses an `[[lcd]]` table: a board on a serial port, or a panel on the network.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use toml_edit::{DocumentMut, Item, Value};

use crate::base::keys::{Field, Result, Table, Taken};
use crate::base::span::Span;
use crate::base::view::View;
use crate::input::{serial, tcp};
use crate::model::config::edit;

/// The most `[[lcd]]` tables in a file.
pub(super) const MOST: usize = 64;
/// A key's length in bytes. Whoever overhears a handshake can try keys offline, so a short one is refused.
const KEY_BYTES: RangeInclusive<usize> = 16..=64;

/// An LCD board or a network panel.
#[derive(Clone, Debug, PartialEq)]
pub struct Lcd {
    /// How it is reached.
    pub connection: LcdConnection,
    /// The view it starts on.
    pub view: String,
    /// How often it turns the page by itself.
    pub rotate: Option<Duration>,
}

/// How an LCD is reached.
#[derive(Clone, Debug, PartialEq)]
pub enum LcdConnection {
    /// A board on a serial port. USB ignores the speed.
    Serial { path: PathBuf, baud: u32 },
    /// A panel that listens at `HOST:PORT`.
    Network { address: String, key: PanelKey },
}

/// The secret that the daemon shares with a panel. Its `Debug` form does not show it.
#[derive(Clone, PartialEq)]
pub struct PanelKey(String);

impl PanelKey {
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl fmt::Debug for PanelKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("PanelKey")
    }
}

pub(super) fn read(field: Field<'_>, folder: &Path, taken: &mut Taken) -> Result<Lcd> {
    let known = ["path", "baud", "connect", "key", "view", "rotate"];
    let table = field.table("[[lcd]]", &[&known])?;
    Ok(Lcd {
        connection: connection(table, folder, taken)?,
        view: table
            .get("view", view)?
            .unwrap_or_else(|| "auto".to_owned()),
        rotate: table.get("rotate", |field| field.interval(100))?,
    })
}

/// Removes the tables that have a key, from a file that others will get. Returns whether there was one.
/// Removing only the key would leave a file that does not load.
pub(super) fn drop_keyed(document: &mut DocumentMut) -> bool {
    let before = edit::tables(document, "lcd").len();
    match document.get_mut("lcd") {
        Some(Item::ArrayOfTables(tables)) => tables.retain(|it| !it.contains_key("key")),
        Some(Item::Value(Value::Array(tables))) => {
            tables.retain(|it| {
                it.as_inline_table()
                    .is_none_or(|it| !it.contains_key("key"))
            });
        }
        Some(table) if table.get("key").is_some() => drop(document.remove("lcd")),
        _ => {}
    }
    edit::tables(document, "lcd").len() < before
}

fn connection(table: Table<'_>, folder: &Path, taken: &mut Taken) -> Result<LcdConnection> {
    let Some(connect) = table.field("connect") else {
        if let Some(key) = table.field("key") {
            return Err(key.problem("needs a `connect`: add one, or remove it"));
        }
        return Ok(LcdConnection::Serial {
            path: taken.port(table.require("path", "\"/dev/ttyACM0\"")?, folder)?,
            baud: serial::baud(table)?,
        });
    };
    if let Some(field) = table.field("path").or(table.field("baud")) {
        return Err(field.problem("cannot go with `connect`: remove one of them"));
    }
    let address = tcp::host(connect)?;
    taken.claim("panel", address.clone(), connect.place())?;
    let key = key(table.require("key", "\"the key in the panel's YAML\"")?)?;
    Ok(LcdConnection::Network { address, key })
}

fn key(field: Field<'_>) -> Result<PanelKey> {
    let key = field.line(*KEY_BYTES.end())?;
    if key.len() < *KEY_BYTES.start() {
        return Err(field.problem(format_args!(
            "is under {} bytes: make one with `openssl rand -hex 16`",
            KEY_BYTES.start()
        )));
    }
    Ok(PanelKey(key))
}

/// Reads a view's name. The page or channel that it names may appear later, so only the syntax is checked.
fn view(field: Field<'_>) -> Result<String> {
    let name = field.filled()?;
    if View::parse(&name, Span::default()).is_some() {
        return Ok(name);
    }
    let fixed: Vec<_> = View::fixed().map(|view| view.to_string()).collect();
    Err(field.problem(format_args!(
        "cannot be {name:?}: write page/NAME, channel/NAME, {}",
        fixed.join(", ")
    )))
}
