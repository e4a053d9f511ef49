//! Reads a source's `dbc`, `signals` and `bitrate` keys, and loads the DBC file.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, WINDOWS_1252};

use super::decoder::{Codec, Decoder};
use super::decoding::{CodecKeys, Decoding, Handshake, SourceContext, prefix};
use super::text;
use crate::base::keys::{Field, Result, Table};
use crate::base::names::{NamePattern, nearest};
use crate::decode::can::{Database, Signals};

pub const KEYS: CodecKeys = CodecKeys {
    keys: &["dbc", "signals", "bitrate", "encoding", "prefix"],
    read,
};

const MAX_DBC_BYTES: u64 = 32 << 20;
/// In the order of slcan's commands `S0` to `S8`.
const BITRATES: [u32; 9] = [
    10_000, 20_000, 50_000, 100_000, 125_000, 250_000, 500_000, 800_000, 1_000_000,
];

#[derive(Debug, PartialEq)]
struct Can {
    database: Arc<Database>,
    prefix: Option<String>,
    /// The digit of an slcan adapter's `S` command.
    slcan_speed: Option<usize>,
}

impl Decoding for Can {
    fn decoder(&self, _columns_after: Option<&str>) -> Decoder {
        let signals = Signals::new(self.database.clone(), self.prefix.as_deref());
        Decoder::new(Codec::Can(signals))
    }

    fn fields(&self) -> Option<Vec<&str>> {
        Some(self.database.labels().map(|label| &*label.name).collect())
    }

    /// Closes the adapter's channel first, because it accepts a speed only while closed.
    fn handshake(&self) -> Handshake {
        self.slcan_speed
            .map_or_else(Handshake::default, |speed| Handshake {
                greeting: format!("C\rS{speed}\rO\r").into(),
                farewell: b"C\r".into(),
            })
    }
}

fn read(table: Table<'_>, context: SourceContext<'_>) -> Result<Arc<dyn Decoding>> {
    let dbc = table.require("dbc", "\"pack.dbc\"")?;
    let patterns = table.list("signals", |item| {
        let patterns =
            NamePattern::expand(item.name()?.trim()).map_err(|error| item.invalid(error))?;
        Ok((item, patterns))
    })?;
    if let Some(field) = table.field("signals").filter(|_| patterns.is_empty()) {
        return Err(
            field.problem("is empty: list some, as in [\"Cell*\"], or remove it to read all")
        );
    }
    let (mut is_used, mut names) = (vec![false; patterns.len()], Vec::new());
    let wanted = |name: &str| {
        let mut is_wanted = patterns.is_empty();
        for ((_, patterns), is_used) in patterns.iter().zip(&mut is_used) {
            if patterns.iter().any(|pattern| pattern.matches(name)) {
                (is_wanted, *is_used) = (true, true);
            }
        }
        names.push(name.to_owned());
        is_wanted
    };
    let database = load(
        &dbc.path(context.folder)?,
        table.get("encoding", text::encoding)?,
        wanted,
    );
    let database = database.map_err(|cause| dbc.invalid(cause))?;
    if let Some(((item, _), _)) = patterns.iter().zip(is_used).find(|(_, is_used)| !is_used) {
        let name = item.str()?;
        let fix = nearest(name, names.iter().map(String::as_str)).map_or_else(
            || "remove it".to_owned(),
            |nearest| format!("did you mean {nearest:?}?"),
        );
        return Err(item.problem(format_args!(
            "has {name:?}, which fits no signal of the DBC: {fix}"
        )));
    }
    if let Some(field) = table.field("bitrate").filter(|_| !context.is_stream) {
        return Err(field.problem("is for an slcan adapter on a serial port: remove it, and set an interface's with `ip link`"));
    }
    Ok(Arc::new(Can {
        database: Arc::new(database),
        prefix: prefix(table)?,
        slcan_speed: table.get("bitrate", slcan_speed)?,
    }))
}

/// Loads all the signals of the DBC file that a command-line flag names.
pub fn load_dbc(path: &str) -> std::result::Result<Arc<Database>, String> {
    load(path.as_ref(), None, |_| true).map(Arc::new)
}

fn load(
    path: &Path,
    encoding: Option<&'static Encoding>,
    mut wanted: impl FnMut(&str) -> bool,
) -> std::result::Result<Database, String> {
    let name = path.display();
    let unreadable = |error| format!("{name} cannot be read: {error}");
    let file = fs::metadata(path).map_err(unreadable)?;
    if !file.is_file() || file.len() > MAX_DBC_BYTES {
        return Err(format!("{name} must be a file of at most 32 MiB"));
    }
    let bytes = fs::read(path).map_err(unreadable)?;
    // A byte-order mark overrides the encoding.
    let (text, ..) = encoding.unwrap_or(WINDOWS_1252).decode(&bytes);
    let mut has_signals = false;
    let wanted = |name: &str| {
        has_signals = true;
        wanted(name)
    };
    let database = Database::parse(&text, wanted)
        .map_err(|mistake| format!("{name}, line {}: {}", mistake.line, mistake.cause))?;
    has_signals
        .then_some(database)
        .ok_or_else(|| format!("{name} has no signals"))
}

fn slcan_speed(field: Field<'_>) -> Result<usize> {
    let bitrate = field.number()?;
    let speed = BITRATES
        .iter()
        .position(|&known| f64::from(known) == bitrate);
    speed.ok_or_else(|| field.problem(format_args!("must be one that slcan has: {BITRATES:?}")))
}
