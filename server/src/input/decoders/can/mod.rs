//! Reads a source's `dbc` key, and those that go with it.

mod file;
mod slcan;

use std::sync::Arc;

use super::decoder::{Codec, Decoder};
use super::decoding::{CodecKeys, Decoding, Handshake, SourceContext, prefix};
use super::text;
use crate::base::keys::{Result, Table};
use crate::base::names::{NamePattern, nearest};
use crate::decode::can::{Database, Signals};
pub use file::DbcFile;

pub const KEYS: CodecKeys = CodecKeys {
    keys: &[
        "dbc",
        "signals",
        "j1939_sources",
        "bitrate",
        "listen_only",
        "encoding",
        "prefix",
    ],
    read,
};

#[derive(Debug, PartialEq)]
struct Can {
    database: Arc<Database>,
    prefix: Option<String>,
    j1939_sources: Vec<u8>,
    adapter: Option<slcan::Adapter>,
}

impl Decoding for Can {
    fn decoder(&self, _columns_after: Option<&str>) -> Decoder {
        for warning in self.database.warnings() {
            tracing::warn!("{warning}");
        }
        let signals = Signals::new(self.database.clone(), self.prefix.as_deref())
            .with_j1939_sources(&self.j1939_sources);
        Decoder::new(Codec::Can(signals))
    }

    fn fields(&self) -> Option<Vec<&str>> {
        Some(self.database.labels().map(|label| &*label.name).collect())
    }

    fn messages(&self) -> Vec<(&str, Vec<String>)> {
        let prefix = self.prefix.as_deref().unwrap_or_default();
        self.database.channels_by_message(prefix)
    }

    fn handshake(&self) -> Handshake {
        self.adapter
            .map(slcan::Adapter::handshake)
            .unwrap_or_default()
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
    let encoding = table.get("encoding", text::encoding)?;
    let database =
        DbcFile::read(&dbc.path(context.folder)?).and_then(|file| file.parse(encoding, wanted));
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
    Ok(Arc::new(Can {
        database: Arc::new(database),
        prefix: prefix(table)?,
        j1939_sources: table.list("j1939_sources", |item| Ok(item.whole(0..=255)? as u8))?,
        adapter: slcan::read(table, context)?,
    }))
}
