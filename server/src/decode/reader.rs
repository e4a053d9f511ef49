//! The ways that bytes come in.

use std::fmt::Display;
use std::hash::BuildHasher;
use std::net::{IpAddr, SocketAddr};

use encoding_rs::{CoderResult, Decoder, Encoding, UTF_8};
use foldhash::quality::RandomState;

use super::pattern::Matcher;
use super::prefix::write_prefix;
use super::records::{Line, Records, Shared};
use super::senders::{Sender, Senders};
use super::tables::Tables;
use super::{Log, MAX_RECORD_BYTES, Pattern, ReadOptions, Reason, Sink, json};
use crate::base::clock::Moment;

/// A stream is decoded this much at a time, which bounds its buffer whatever the size of a read.
const PIECE_BYTES: usize = 4096;

/// Reads one source: a UDP socket, a serial port, standard input or an MQTT broker.
pub struct Reader {
    shared: Shared,
    encoding: &'static Encoding,
    /// The source's `prefix`, with `{peer}` still in it.
    template: String,
    /// The prefix for `peer`.
    prefix: String,
    peer: Option<IpAddr>,
    senders: Senders,
    topics: RandomState,
    /// The patterns of a polled instrument's queries.
    query_matchers: Vec<Matcher>,
    stream: Stream,
}

/// What one of a source's connections has half read, and its header.
pub struct Framer {
    peer: Option<IpAddr>,
    stream: Stream,
    json_lines: json::Lines,
}

impl Framer {
    /// The record that has not ended.
    pub fn unfinished(&self) -> &str {
        self.stream.pending.trim()
    }
}

/// The state between two reads of a stream.
struct Stream {
    decoder: Decoder,
    /// The record that has not ended yet.
    pending: String,
    line: Line,
    tables: Tables,
}

impl Stream {
    fn new(encoding: &'static Encoding) -> Self {
        Self {
            // Standard input may be a file, so a byte-order mark is honoured until a port opens.
            decoder: encoding.new_decoder(),
            pending: String::new(),
            line: Line::default(),
            tables: Tables::default(),
        }
    }
}

impl Reader {
    /// A reader that has seen nothing.
    pub fn new(options: ReadOptions) -> Self {
        let encoding = options.encoding.unwrap_or(UTF_8);
        let mut reader = Self {
            shared: Shared::new(&options),
            encoding,
            template: options.prefix.unwrap_or_default(),
            prefix: String::new(),
            peer: None,
            senders: Senders::default(),
            topics: RandomState::default(),
            query_matchers: Vec::new(),
            stream: Stream::new(encoding),
        };
        reader.set_prefix(&"");
        reader
    }

    /// Makes unnamed columns `PORT.ch1` and so on, unless the source has a prefix.
    pub fn name_columns_after(&mut self, port: Option<&str>) {
        self.shared
            .name_columns_after(port.filter(|_| self.template.is_empty()));
    }

    /// What has been read and rejected so far.
    pub fn log(&self) -> &Log {
        &self.shared.log
    }

    /// Reads a datagram, whose end ends a record.
    pub fn datagram(&mut self, bytes: &[u8], peer: SocketAddr, now: Moment, sink: &mut impl Sink) {
        self.set_peer(peer.ip());
        self.packet(Sender::Address(peer), bytes, now, sink);
    }

    /// Reads an MQTT message. A lone number is named by `topic`, and named values go under it.
    pub fn message(&mut self, topic: &str, bytes: &[u8], now: Moment, sink: &mut impl Sink) {
        self.shared
            .formats
            .batch
            .set_base(&self.prefix, topic.split('/').map(str::trim_ascii));

        self.packet(Sender::Topic(self.topics.hash_one(topic)), bytes, now, sink);
        self.shared.formats.batch.set_base(&self.prefix, None);
    }

    /// Reads a polled instrument's answer, by `pattern` if its query has one. One number is called
    /// `name`, and several go under it.
    pub fn answer(
        &mut self,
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
        // One query's answer is no header for another's.
        let tables = if name.is_some() {
            &mut Tables::default()
        } else {
            &mut self.stream.tables
        };
        Records::new(&mut self.shared, tables, now, sink).packet(&text);

        self.shared.renames_lone_sample = false;
        self.shared.is_answer = false;
        self.shared.formats.batch.set_base(&self.prefix, None);
        if let Some(matcher) = sources_matcher {
            self.query_matchers
                .extend(std::mem::replace(&mut self.shared.matcher, matcher));
        }
    }

    /// Counts and lists a record that the source itself turns away.
    pub fn refuse(&mut self, record: &[u8], reason: &'static str, now: Moment) {
        let (text, _) = self.encoding.decode_without_bom_handling(record);
        self.shared
            .log
            .reject(text.trim_ascii_end(), Reason::TurnedAway(reason), now);
    }

    /// Reads the next bytes of a stream, which may be split anywhere.
    pub fn stream(&mut self, bytes: &[u8], now: Moment, sink: &mut impl Sink) {
        for piece in bytes.chunks(PIECE_BYTES) {
            self.shared.log.arrived(piece.len(), now);
            self.decode(piece, false);
            self.read_pending(now, sink);
        }
    }

    /// Says that the port is newly open: a cut record is forgotten, and the table ends. If bytes
    /// were already flowing, `mid_flow`, the first record is dropped.
    pub fn opened(&mut self, mid_flow: bool) {
        self.stream.decoder = self.encoding.new_decoder_without_bom_handling();
        self.stream.pending.clear();
        self.stream.line = Line::default();
        self.stream.line.is_cut = mid_flow;
        self.stream.tables.end();
        self.shared.json_lines.take();
        self.shared.log.keep("", false);
        self.shared.log.legible();
    }

    /// Reads the last record of a stream that has come to its proper end.
    pub fn finish(&mut self, now: Moment, sink: &mut impl Sink) {
        self.decode(&[], true);
        self.stream.pending.push('\n');
        self.read_pending(now, sink);
        Records::new(&mut self.shared, &mut self.stream.tables, now, sink).end_json_lines();
        self.opened(false);
    }

    /// The state of a new connection, from `peer` if it came over a network.
    pub(crate) fn framer(&self, peer: Option<IpAddr>) -> Framer {
        Framer {
            peer,
            stream: Stream::new(self.encoding),
            json_lines: json::Lines::default(),
        }
    }

    /// Lets `read` go on with the connection of `framer`, in place of the reader's own stream.
    pub(crate) fn on(&mut self, framer: &mut Framer, read: impl FnOnce(&mut Self)) {
        if let Some(peer) = framer.peer {
            self.set_peer(peer);
        }
        self.swap(framer);
        read(self);
        self.swap(framer);
    }

    fn swap(&mut self, framer: &mut Framer) {
        std::mem::swap(&mut self.stream, &mut framer.stream);
        std::mem::swap(&mut self.shared.json_lines, &mut framer.json_lines);
    }

    #[inline]
    fn set_peer(&mut self, peer: IpAddr) {
        if !self.template.is_empty() && self.peer != Some(peer) {
            self.peer = Some(peer);
            self.set_prefix(&peer.to_canonical());
        }
    }

    #[inline]
    fn packet(&mut self, sender: Sender, bytes: &[u8], now: Moment, sink: &mut impl Sink) {
        let (text, _) = self.encoding.decode_without_bom_handling(bytes);
        let read =
            |tables: &mut Tables| Records::new(&mut self.shared, tables, now, sink).packet(&text);
        if let Err(reason) = self.senders.with(sender, now, read) {
            self.shared.log.note(&text, reason, now);
        }
    }

    fn decode(&mut self, mut bytes: &[u8], is_last: bool) {
        let Stream {
            decoder, pending, ..
        } = &mut self.stream;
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

    fn read_pending(&mut self, now: Moment, sink: &mut impl Sink) {
        let Stream {
            pending,
            line,
            tables,
            ..
        } = &mut self.stream;
        let left = Records::new(&mut self.shared, tables, now, sink)
            .stream(pending, line)
            .len();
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
        write_prefix(&self.template, peer, &mut self.prefix);
        self.shared.formats.batch.set_base(&self.prefix, None);
    }
}
