//! The entry point for text: datagrams, MQTT messages, polled answers and byte streams.
//!
//! A [`Reader`] holds what all of a source's senders share. What belongs to one connection is in a
//! [`Framer`], which the caller owns and passes in.

use std::fmt::Display;
use std::hash::BuildHasher;
use std::net::{IpAddr, SocketAddr};

use encoding_rs::{CoderResult, Decoder, Encoding, UTF_8};
use foldhash::quality::RandomState;

use super::pattern::Matcher;
use super::prefix::write_prefix;
use super::records::{LineState, RecordReader, SharedState};
use super::senders::{SenderKey, Senders};
use super::tables::Tables;
use super::{Log, MAX_RECORD_BYTES, Pattern, ReadOptions, Reason, Sink, json};
use crate::base::clock::Moment;

/// A stream is decoded in pieces of this size, which bounds its buffer whatever the size of a read.
const PIECE_BYTES: usize = 4096;

/// Reads the text of one source, such as a UDP socket, a serial port or an MQTT broker.
pub struct Reader {
    shared: SharedState,
    encoding: &'static Encoding,
    /// The source's `prefix`, with `{peer}` still in it.
    prefix_template: String,
    /// The prefix for `peer`.
    prefix: String,
    peer: Option<IpAddr>,
    senders: Senders,
    topics: RandomState,
    /// The compiled patterns of a polled instrument's queries.
    query_matchers: Vec<Matcher>,
}

/// The state of one connection between two reads.
#[derive(Default)]
pub struct Framer {
    /// Created on the first read, since only the reader knows the encoding.
    decoder: Option<Decoder>,
    /// The text of the record that has not ended yet.
    pending: String,
    line: LineState,
    tables: Tables,
    json_lines: json::Lines,
}

impl Framer {
    /// Returns the text of the record that has not ended yet.
    pub fn unfinished(&self) -> &str {
        self.pending.trim()
    }
}

impl Reader {
    /// Creates a reader that has seen no input.
    pub fn new(options: ReadOptions) -> Self {
        let encoding = options.encoding.unwrap_or(UTF_8);
        let mut reader = Self {
            shared: SharedState::new(&options),
            encoding,
            prefix_template: options.prefix.unwrap_or_default(),
            prefix: String::new(),
            peer: None,
            senders: Senders::default(),
            topics: RandomState::default(),
            query_matchers: Vec::new(),
        };
        reader.set_prefix(&"");
        reader
    }

    /// Names unnamed columns `PORT.ch1` and so on, unless the source has a prefix.
    pub fn name_columns_after(&mut self, port: Option<&str>) {
        self.shared
            .name_columns_after(port.filter(|_| self.prefix_template.is_empty()));
    }

    /// Returns the counts and examples of what has been read and rejected.
    pub fn log(&self) -> &Log {
        &self.shared.log
    }

    /// Reads a datagram. Its end also ends its last record.
    pub fn datagram(&mut self, bytes: &[u8], peer: SocketAddr, now: Moment, sink: &mut impl Sink) {
        self.set_peer(peer.ip());
        self.packet(SenderKey::Address(peer), bytes, now, sink);
    }

    /// Reads an MQTT message. A lone number is named by `topic`, and named values go under it.
    pub fn message(&mut self, topic: &str, bytes: &[u8], now: Moment, sink: &mut impl Sink) {
        self.shared
            .formats
            .batch
            .set_base(&self.prefix, topic.split('/').map(str::trim_ascii));

        self.packet(
            SenderKey::Topic(self.topics.hash_one(topic)),
            bytes,
            now,
            sink,
        );
        self.shared.formats.batch.set_base(&self.prefix, None);
    }

    /// Reads a polled instrument's answer, using `pattern` if its query has one. A single number is
    /// called `name`, and several are called `name.…`.
    pub fn answer(
        &mut self,
        framer: &mut Framer,
        bytes: &[u8],
        name: Option<&str>,
        pattern: Option<&Pattern>,
        now: Moment,
        sink: &mut impl Sink,
    ) {
        let matcher = pattern.map(|pattern| {
            match self
                .query_matchers
                .iter()
                .position(|known| known.is_for(pattern))
            {
                Some(index) => self.query_matchers.swap_remove(index),
                None => Matcher::new(pattern),
            }
        });
        let sources_matcher = matcher.map(|matcher| self.shared.matcher.replace(matcher));
        self.shared.formats.batch.set_base(&self.prefix, name);
        self.shared.renames_lone_sample = name.is_some();
        self.shared.is_answer = true;

        let (text, _) = self.encoding.decode_without_bom_handling(bytes);
        self.shared.log.arrived(bytes.len(), now);
        // One query's answer must not become the header for another's.
        let tables = if name.is_some() {
            &mut Tables::default()
        } else {
            &mut framer.tables
        };
        RecordReader::new(&mut self.shared, tables, &mut framer.json_lines, now, sink)
            .packet(&text);

        self.shared.renames_lone_sample = false;
        self.shared.is_answer = false;
        self.shared.formats.batch.set_base(&self.prefix, None);
        if let Some(matcher) = sources_matcher {
            self.query_matchers
                .extend(std::mem::replace(&mut self.shared.matcher, matcher));
        }
    }

    /// Logs a record that the transport rejects without decoding it.
    pub fn refuse(&mut self, record: &[u8], reason: &'static str, now: Moment) {
        let (text, _) = self.encoding.decode_without_bom_handling(record);
        self.shared
            .log
            .reject(text.trim_ascii_end(), Reason::Other(reason), now);
    }

    /// Reads the next bytes of a stream, which may be split anywhere.
    pub fn stream(&mut self, framer: &mut Framer, bytes: &[u8], now: Moment, sink: &mut impl Sink) {
        for piece in bytes.chunks(PIECE_BYTES) {
            self.shared.log.arrived(piece.len(), now);
            self.decode(framer, piece, false);
            self.read_pending(framer, now, sink);
        }
    }

    /// Resets `framer` for a newly opened port: a partial record is dropped, and a new header may
    /// follow. With `mid_flow`, bytes were already flowing, so the first record is dropped too.
    pub fn opened(&mut self, framer: &mut Framer, mid_flow: bool) {
        framer.decoder = Some(self.encoding.new_decoder_without_bom_handling());
        framer.pending.clear();
        framer.line = LineState::default();
        framer.line.is_cut = mid_flow;
        framer.tables.end();
        framer.json_lines.take();
        self.shared.log.keep("", false);
        self.shared.log.mark_readable();
    }

    /// Reads the last record of a stream that has ended normally.
    pub fn finish(&mut self, framer: &mut Framer, now: Moment, sink: &mut impl Sink) {
        self.decode(framer, &[], true);
        framer.pending.push('\n');
        self.read_pending(framer, now, sink);
        RecordReader::new(
            &mut self.shared,
            &mut framer.tables,
            &mut framer.json_lines,
            now,
            sink,
        )
        .end_json_lines();
        self.opened(framer, false);
    }

    /// Rejects the partial record of a connection that was closed: `12` may be the start of `1234`.
    pub fn close(&mut self, framer: &Framer, now: Moment) {
        let reason = "the connection closed in mid-line: end each line, the last one too";
        self.refuse(framer.unfinished().as_bytes(), reason, now);
    }

    /// Sets the address that replaces `{peer}` in the prefix.
    #[inline]
    pub fn set_peer(&mut self, peer: IpAddr) {
        if !self.prefix_template.is_empty() && self.peer != Some(peer) {
            self.peer = Some(peer);
            self.set_prefix(&peer.to_canonical());
        }
    }

    #[inline]
    fn packet(&mut self, sender: SenderKey, bytes: &[u8], now: Moment, sink: &mut impl Sink) {
        let (text, _) = self.encoding.decode_without_bom_handling(bytes);
        let read = |tables: &mut Tables| {
            let json_lines = &mut json::Lines::default();
            RecordReader::new(&mut self.shared, tables, json_lines, now, sink).packet(&text);
        };
        if let Err(reason) = self.senders.with(sender, now, read) {
            self.shared.log.note(&text, reason, now);
        }
    }

    /// Appends `bytes` to the framer's pending text, as UTF-8.
    fn decode(&mut self, framer: &mut Framer, mut bytes: &[u8], is_last: bool) {
        // Standard input may be a file, so a byte-order mark is honoured until a port opens.
        let decoder = (framer.decoder).get_or_insert_with(|| self.encoding.new_decoder());
        let pending = &mut framer.pending;
        let start = pending.len();
        loop {
            pending.reserve(bytes.len() + 16);
            let (result, read, _) = decoder.decode_to_string(bytes, pending, is_last);
            if result == CoderResult::InputEmpty {
                break;
            }
            bytes = &bytes[read..];
        }
        self.shared.log.keep(&pending[start..], true);
    }

    fn read_pending(&mut self, framer: &mut Framer, now: Moment, sink: &mut impl Sink) {
        let (pending, line) = (&mut framer.pending, &mut framer.line);
        let (tables, json_lines) = (&mut framer.tables, &mut framer.json_lines);
        let mut records = RecordReader::new(&mut self.shared, tables, json_lines, now, sink);
        let left = records.stream(pending, line).len();
        pending.drain(..pending.len() - left);
        if pending.len() > MAX_RECORD_BYTES {
            if !line.is_cut {
                self.shared.log.reject(pending, Reason::RecordTooLong, now);
            }
            line.is_cut = true;
            pending.clear();
        }
    }

    fn set_prefix(&mut self, peer: &dyn Display) {
        write_prefix(&self.prefix_template, peer, &mut self.prefix);
        self.shared.formats.batch.set_base(&self.prefix, None);
    }
}
