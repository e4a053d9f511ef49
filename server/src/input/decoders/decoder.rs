//! The running decoder of one source: the one step between a transport and the code in `decode`.
//!
//! It runs under the bench's lock, so it does no I/O and reads no clock. It keeps each
//! connection's partial record, and passes that to the protocol's reader along with the new bytes.

use std::hash::BuildHasher;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use foldhash::fast::FixedState;
use parking_lot::Mutex;
use slab::Slab;

use super::capture::RawBytes;
use super::probe::{Fit, Probe};
use crate::base::clock::Moment;
use crate::decode::binary::mavlink;
use crate::decode::dump::Dump;
use crate::decode::modbus::{Answer, Block};
use crate::decode::{self, ChannelWriter, Log, Reader, binary, can};
use crate::input::stream::Query;
use crate::model::bench::Feed;

/// The reader for the kind of bytes that a source sends.
pub enum Codec {
    Text(Box<Reader>),
    Binary(binary::Frames),
    Can(can::Signals),
    /// The transport has already found the answer, so only the channels are left to write.
    Modbus(ChannelWriter),
}

/// Where a packet came from.
#[derive(Clone, Copy)]
pub enum PacketOrigin<'a> {
    Peer(SocketAddr),
    Topic(&'a str),
}

/// An event on one connection.
#[derive(Clone, Copy)]
pub enum Piece<'a> {
    /// The next bytes, which may be split anywhere.
    Bytes(&'a [u8]),
    /// A polled instrument's whole answer.
    Answer(&'a [u8], &'a Query),
    /// The outcome of a Modbus request.
    Registers(&'a Block, Answer<'a>),
    /// Nothing has come for a while.
    Pause,
    /// The connection was closed, which may have cut off its last record.
    Closed,
    /// The stream ended normally, which also ends its last record.
    End,
}

/// The state of one connection between two reads. Only its codec's framer is used.
#[derive(Default)]
struct ConnectionState {
    peer: Option<IpAddr>,
    text: decode::Framer,
    binary: binary::Framer,
    can: can::Framer,
}

/// Turns the packets and streams of one source into samples.
pub struct Decoder {
    codec: Codec,
    connections: Slab<ConnectionState>,
    /// The last bytes, to show in hexadecimal. For text it holds only those since the last valid
    /// record, so that valid text is not copied.
    dump: Dump,
    /// The number of records at the time that bytes were last added to `dump`.
    dumped_at: u64,
    /// Looks at the same bytes as `dump`, for a source of text.
    mavlink: mavlink::Detector,
    /// Where a preview wants a copy of the raw bytes.
    capture: Option<Arc<Mutex<RawBytes>>>,
    /// Tries out a text source's polled answers.
    probe: Option<Box<Probe>>,
}

impl Decoder {
    pub(super) fn new(codec: Codec) -> Self {
        Self {
            codec,
            connections: Slab::new(),
            dump: Dump::default(),
            dumped_at: 0,
            mavlink: mavlink::Detector::default(),
            capture: None,
            probe: None,
        }
    }

    pub(super) fn with_probe(mut self, probe: Probe) -> Self {
        self.probe = Some(Box::new(probe));
        self
    }

    /// Makes the decoder also copy the bytes that it receives to `capture`.
    pub fn with_capture(mut self, capture: Arc<Mutex<RawBytes>>) -> Self {
        self.capture = Some(capture);
        self
    }

    /// Changes the prefix of unnamed columns, which only text has.
    pub fn name_columns_after(&mut self, prefix: Option<&str>) {
        if let Codec::Text(reader) = &mut self.codec {
            reader.name_columns_after(prefix);
        }
    }

    /// Returns the counts and examples of what has been read and rejected.
    #[inline]
    pub fn log(&self) -> &Log {
        match &self.codec {
            Codec::Text(reader) => reader.log(),
            Codec::Binary(frames) => frames.writer.log(),
            Codec::Can(signals) => signals.writer.log(),
            Codec::Modbus(writer) => writer.log(),
        }
    }

    /// Whether the bytes are never text. A binary decoder finds the ends of polled answers itself.
    pub fn is_binary(&self) -> bool {
        matches!(self.codec, Codec::Binary(_) | Codec::Modbus(_))
    }

    /// Explains why bytes arrive but make no samples, and how to fix that.
    pub fn trouble(&self) -> Option<String> {
        match &self.codec {
            Codec::Binary(frames) => frames.trouble(),
            Codec::Can(signals) => signals.trouble(),
            Codec::Text(_) => {
                let is_current = self.dumped_at == self.log().records();
                (is_current && self.mavlink.has_packets()).then(|| mavlink::MESSAGE.to_owned())
            }
            Codec::Modbus(_) => None,
        }
    }

    /// Returns the last lines as they came, or in hexadecimal if they are not text.
    pub fn lines(&self) -> Vec<String> {
        let lines = self.log().lines();
        let is_damaged = lines
            .last()
            .is_some_and(|line| line.contains(char::REPLACEMENT_CHARACTER));
        let is_current = self.dumped_at == self.log().records() && !self.dump.lines().is_empty();
        if self.is_binary() || is_current && (is_damaged || self.dump.has_controls()) {
            return self.dump.lines();
        }
        lines
    }

    /// Logs a record that the transport rejects without decoding it.
    pub fn refuse(&mut self, record: &[u8], reason: &'static str, now: Moment) {
        match &mut self.codec {
            Codec::Text(reader) => reader.refuse(record, reason, now),
            Codec::Binary(frames) => frames.writer.reject_text(record, reason, now),
            Codec::Can(signals) => signals.writer.reject_text(record, reason, now),
            Codec::Modbus(writer) => writer.reject(record, reason, now),
        }
    }

    /// Reads a datagram or a message, whose end also ends a record.
    pub fn packet(
        &mut self,
        bytes: &[u8],
        from: PacketOrigin<'_>,
        now: Moment,
        feed: &mut Feed<'_>,
    ) {
        if let Some(capture) = &self.capture {
            capture.lock().keep_packet(bytes);
        }
        let (sender, peer, topic) = match from {
            PacketOrigin::Peer(peer) => (peer.port().into(), Some(peer.ip()), ""),
            PacketOrigin::Topic(topic) => (FixedState::default().hash_one(topic), None, topic),
        };
        let records = self.log().records();
        let is_mavlink = matches!(self.codec, Codec::Text(_)) && mavlink::fills(bytes);
        feed.batch(sender, |feed| match &mut self.codec {
            Codec::Text(reader) if is_mavlink => reader.refuse(bytes, mavlink::MESSAGE, now),
            Codec::Text(reader) => match from {
                PacketOrigin::Peer(peer) => reader.datagram(bytes, peer, now, feed),
                PacketOrigin::Topic(topic) => reader.message(topic, bytes, now, feed),
            },
            Codec::Binary(frames) => {
                frames.writer.set_sender(peer, topic);
                frames.packet(bytes, now, feed);
            }
            Codec::Can(signals) => {
                signals.writer.set_sender(peer, topic);
                signals.packet(bytes, now, feed);
            }
            Codec::Modbus(writer) => writer.reject(bytes, "nobody asked for it", now),
        });
        if let Some(dump) = self.dump_after(records) {
            dump.keep_packet(bytes);
        }
        if is_mavlink {
            self.mavlink.keep_datagram();
        }
    }

    /// Adds a connection, from `peer` if it came over a network, and returns its number.
    pub fn connect(&mut self, peer: Option<IpAddr>) -> usize {
        self.connections.insert(ConnectionState {
            peer,
            ..ConnectionState::default()
        })
    }

    pub fn disconnect(&mut self, connection: usize) {
        self.connections.remove(connection);
    }

    /// Drops a connection's partial record. With `mid_flow`, the next bytes may start inside one.
    pub fn opened(&mut self, connection: usize, mid_flow: bool) {
        let state = &mut self.connections[connection];
        match &mut self.codec {
            Codec::Text(reader) => reader.opened(&mut state.text, mid_flow),
            Codec::Binary(_) => state.binary = binary::Framer::opened(mid_flow),
            Codec::Can(_) => state.can = can::Framer::opened(mid_flow),
            Codec::Modbus(_) => {}
        }
    }

    /// Whether a CAN frame has come since the connection opened.
    pub fn has_can_frames(&self, connection: usize) -> bool {
        self.connections[connection].can.has_frames()
    }

    /// Whether a connection has a partial record. Only then does a pause or a close matter.
    pub fn holds_bytes(&self, connection: usize) -> bool {
        let state = &self.connections[connection];
        !state.text.unfinished().is_empty() || state.binary.holds_bytes() || state.can.holds_bytes()
    }

    /// Returns how well `line` would serve as the answer to `query`, without reading it. A line that
    /// is not text, such as a CAN frame, always does.
    pub fn fit(
        &mut self,
        connection: usize,
        line: &[u8],
        query: &Query,
        now: Moment,
        feed: &Feed<'_>,
    ) -> Fit {
        let Some(probe) = &mut self.probe else {
            return Fit::Reading;
        };
        if let Some(peer) = self.connections[connection].peer {
            probe.set_peer(peer);
        }
        probe.fit(
            line,
            query.name.as_deref(),
            query.pattern.as_ref(),
            now,
            feed,
        )
    }

    /// Handles an event on a connection.
    pub fn stream(
        &mut self,
        connection: usize,
        piece: Piece<'_>,
        now: Moment,
        feed: &mut Feed<'_>,
    ) {
        if let Some(capture) = &self.capture
            && let Piece::Bytes(bytes) | Piece::Answer(bytes, _) = piece
        {
            capture.lock().keep_stream(bytes);
        }
        let records = self.log().records();
        let state = &mut self.connections[connection];
        feed.batch(connection as u64, |feed| {
            self.codec.stream(state, piece, now, feed)
        });
        match (piece, self.dump_after(records)) {
            (Piece::Bytes(bytes), Some(dump)) => {
                dump.keep_stream(bytes);
                if matches!(self.codec, Codec::Text(_)) {
                    self.mavlink.keep_stream(bytes);
                }
            }
            (Piece::Answer(bytes, _) | Piece::Registers(_, Answer::Data(bytes)), Some(dump)) => {
                dump.keep_packet(bytes)
            }
            _ => {}
        }
    }

    /// Returns the dump if the bytes just read belong in it. `records` is the count before them.
    #[inline]
    fn dump_after(&mut self, records: u64) -> Option<&mut Dump> {
        if !self.is_binary() {
            if self.log().records() != records {
                return None;
            }
            if std::mem::replace(&mut self.dumped_at, records) != records {
                self.dump.clear();
                self.mavlink.clear();
            }
        }
        Some(&mut self.dump)
    }
}

impl Codec {
    fn stream(
        &mut self,
        state: &mut ConnectionState,
        piece: Piece<'_>,
        now: Moment,
        feed: &mut Feed<'_>,
    ) {
        match self {
            Self::Text(reader) => {
                let framer = &mut state.text;
                if let Some(peer) = state.peer {
                    reader.set_peer(peer);
                }
                match piece {
                    Piece::Bytes(bytes) => reader.stream(framer, bytes, now, feed),
                    Piece::Answer(bytes, query) => {
                        let (name, pattern) = (query.name.as_deref(), query.pattern.as_ref());
                        reader.answer(framer, bytes, name, pattern, now, feed);
                    }
                    Piece::End => reader.finish(framer, now, feed),
                    Piece::Closed => reader.close(framer, now),
                    Piece::Pause | Piece::Registers(..) => {}
                }
            }
            Self::Binary(frames) => {
                let framer = &mut state.binary;
                frames.writer.set_sender(state.peer, "");
                match piece {
                    Piece::Bytes(bytes) => frames.stream(framer, bytes, now, feed),
                    Piece::Pause => frames.pause(framer, now, feed),
                    Piece::End | Piece::Closed => frames.close(framer, now, feed),
                    Piece::Answer(..) | Piece::Registers(..) => {}
                }
            }
            Self::Can(signals) => {
                let framer = &mut state.can;
                signals.writer.set_sender(state.peer, "");
                match piece {
                    Piece::Bytes(bytes) => signals.stream(framer, bytes, now, feed),
                    Piece::Answer(bytes, _) => signals.packet(bytes, now, feed),
                    Piece::End => signals.stream(framer, b"\n", now, feed),
                    Piece::Closed => signals.close(framer, now),
                    Piece::Pause | Piece::Registers(..) => {}
                }
            }
            Self::Modbus(writer) => {
                if let Piece::Registers(block, answer) = piece {
                    writer.set_sender(state.peer, "");
                    block.read(answer, writer, now, feed);
                }
            }
        }
    }
}
