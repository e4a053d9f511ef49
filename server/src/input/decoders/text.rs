//! Text in any of the `formats`, and the keys that say how to read it.

use std::net::IpAddr;
use std::sync::Arc;

use encoding_rs::Encoding;
use regex::Regex;

use super::{AnyDecoder, Choice, Decoder, Decoding, Piece, Sender, Setting, erase, prefix};
use crate::base::clock::Moment;
use crate::base::keys::{Field, Result, Table, Taken};
use crate::decode::{Framer, Log, Pattern, ReadOptions, Reader};
use crate::model::bench::Feed;

pub const CHOICE: Choice = Choice {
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
    fn decoder(&self, columns_after: Option<&str>) -> Box<dyn AnyDecoder> {
        let mut reader = Reader::new(self.clone());
        reader.name_columns_after(columns_after);
        erase(reader)
    }
}

impl Decoder for Reader {
    type Framer = Framer;

    fn log(&self) -> &Log {
        self.log()
    }

    fn refuse(&mut self, record: &[u8], reason: &'static str, now: Moment) {
        self.refuse(record, reason, now);
    }

    fn packet(&mut self, bytes: &[u8], from: Sender<'_>, now: Moment, feed: &mut Feed<'_>) {
        match from {
            Sender::Peer(peer) => self.datagram(bytes, peer, now, feed),
            Sender::Topic(topic) => self.message(topic, bytes, now, feed),
        }
    }

    fn framer(&self, peer: Option<IpAddr>) -> Framer {
        self.framer(peer)
    }

    fn opened(&mut self, framer: &mut Framer, mid_flow: bool) {
        self.on(framer, |reader| reader.opened(mid_flow));
    }

    fn holds_bytes(framer: &Framer) -> bool {
        !framer.unfinished().is_empty()
    }

    fn stream(&mut self, framer: &mut Framer, piece: Piece<'_>, now: Moment, feed: &mut Feed<'_>) {
        if let Piece::Closed = piece {
            // `12` may be the start of `1234`.
            let reason = "the connection closed in mid-line: end each line, the last one too";
            self.refuse(framer.unfinished().as_bytes(), reason, now);
        }
        self.on(framer, |reader| match piece {
            Piece::Bytes(bytes) => reader.stream(bytes, now, feed),
            Piece::Answer(bytes, query) => {
                let (name, pattern) = (query.name.as_deref(), query.pattern.as_ref());
                reader.answer(bytes, name, pattern, now, feed);
            }
            Piece::End => reader.finish(now, feed),
            Piece::Closed | Piece::Pause | Piece::Registers(..) => {}
        });
    }
}

fn read(table: Table<'_>, _: Setting<'_>) -> Result<Arc<dyn Decoding>> {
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

/// A regular expression. It must have a named group if nothing else names its channel.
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
