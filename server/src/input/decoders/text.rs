//! Reads the keys of a source that sends text.

use std::sync::Arc;

use encoding_rs::Encoding;
use regex::Regex;

use super::decoder::{Codec, Decoder};
use super::decoding::{CodecKeys, Decoding, SourceContext, prefix};
use super::probe::Probe;
use crate::base::keys::{Field, Result, Table, Taken};
use crate::decode::{Pattern, ReadOptions, Reader};

pub const KEYS: CodecKeys = CodecKeys {
    keys: &[
        "format",
        "prefix",
        "columns",
        "pattern",
        "name_from",
        "encoding",
    ],
    read,
};

impl Decoding for ReadOptions {
    fn decoder(&self, columns_after: Option<&str>) -> Decoder {
        let mut reader = Reader::new(self.clone());
        reader.name_columns_after(columns_after);
        Decoder::new(Codec::Text(Box::new(reader))).with_probe(Probe::new(self))
    }
}

fn read(table: Table<'_>, _: SourceContext<'_>) -> Result<Arc<dyn Decoding>> {
    if let (Some(_), Some(pattern)) = (table.field("format"), table.field("pattern")) {
        return Err(pattern.problem("reads records in place of `format`: remove one of them"));
    }
    Ok(Arc::new(ReadOptions {
        format: table.get("format", Field::choice)?,
        prefix: prefix(table)?,
        columns: columns(table)?,
        pattern: table.get("pattern", |field| pattern(field, true))?,
        name_from: table.list("name_from", Field::name)?,
        encoding: table.get("encoding", encoding)?,
    }))
}

fn columns(table: Table<'_>) -> Result<Vec<String>> {
    let is_one_text = |field: &Field| field.as_str().is_some_and(|text| text.contains(','));
    if let Some(field) = table.field("columns").filter(is_one_text) {
        return Err(field.wrong_type("a list", "write it as in [\"volts\", \"amps\"]"));
    }
    let mut taken = Taken::default();
    table.list("columns", |field| match field.str()? {
        "" => Ok(String::new()),
        _ => taken.name("column", field),
    })
}

pub(super) fn encoding(field: Field<'_>) -> Result<&'static Encoding> {
    // Records are split at ASCII line ends before they are decoded.
    let encoding = Encoding::for_label(field.str()?.as_bytes());
    encoding
        .filter(|encoding| encoding.is_ascii_compatible())
        .ok_or_else(|| {
            field.problem(
                "is unknown, or not based on ASCII: write one such as \"latin1\" or \"gbk\"",
            )
        })
}

/// Reads a regular expression. With `needs_names`, it must have a named group to name its channel.
pub fn pattern(field: Field<'_>, needs_names: bool) -> Result<Pattern> {
    let regex = Regex::new(field.str()?).map_err(|error| {
        let error = error.to_string();
        let cause = error
            .lines()
            .last()
            .unwrap_or_default()
            .trim_start_matches("error: ");
        field.problem(format_args!("is no regular expression: {cause}"))
    })?;
    if needs_names && regex.capture_names().flatten().next().is_none() {
        return Err(field.problem("names no channel: add a group such as (?<weight>[-+0-9.]+)"));
    }
    Ok(Pattern(regex))
}
