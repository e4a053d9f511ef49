//! A decoder together with the framers of its connections, whatever their types.

use std::hash::BuildHasher;
use std::net::IpAddr;

use foldhash::fast::FixedState;
use slab::Slab;

use super::{Decoder, Piece, Sender};
use crate::base::clock::Moment;
use crate::decode::Log;
use crate::decode::dump::Dump;
use crate::decode::modbus::Answer;
use crate::model::bench::Feed;

/// A [`Decoder`] whose connections go by number.
pub trait AnyDecoder: Send {
    fn log(&self) -> &Log;
    fn is_binary(&self) -> bool;
    fn trouble(&self) -> Option<String>;
    /// The last lines as they came, or in hexadecimal if they are not text.
    fn lines(&self) -> Vec<String>;
    fn refuse(&mut self, record: &[u8], reason: &'static str, now: Moment);
    fn packet(&mut self, bytes: &[u8], from: Sender<'_>, now: Moment, feed: &mut Feed<'_>);
    fn connect(&mut self, peer: Option<IpAddr>) -> usize;
    fn opened(&mut self, connection: usize, mid_flow: bool);
    fn holds_bytes(&self, connection: usize) -> bool;
    fn stream(&mut self, connection: usize, piece: Piece<'_>, now: Moment, feed: &mut Feed<'_>);
    fn disconnect(&mut self, connection: usize);
}

pub fn erase(decoder: impl Decoder) -> Box<dyn AnyDecoder> {
    Box::new(Connections {
        decoder,
        framers: Slab::new(),
        dump: Dump::default(),
        dumped_at: 0,
    })
}

struct Connections<D: Decoder> {
    decoder: D,
    framers: Slab<D::Framer>,
    /// Of text, only the bytes since the last record, so that text that is read costs nothing here.
    dump: Dump,
    /// How many records had been read when the dump was last added to.
    dumped_at: u64,
}

impl<D: Decoder> Connections<D> {
    /// The dump, if the bytes just read belong in it. There were `records` before them.
    #[inline]
    fn dump_after(&mut self, records: u64) -> Option<&mut Dump> {
        if !D::IS_BINARY {
            if self.decoder.log().records() != records {
                return None;
            }
            if std::mem::replace(&mut self.dumped_at, records) != records {
                self.dump.clear();
            }
        }
        Some(&mut self.dump)
    }
}

impl<D: Decoder> AnyDecoder for Connections<D> {
    fn log(&self) -> &Log {
        self.decoder.log()
    }

    fn is_binary(&self) -> bool {
        D::IS_BINARY
    }

    fn trouble(&self) -> Option<String> {
        self.decoder.trouble()
    }

    fn lines(&self) -> Vec<String> {
        let lines = self.log().lines();
        let is_damaged = lines
            .last()
            .is_some_and(|line| line.contains(char::REPLACEMENT_CHARACTER));
        let is_current = self.dumped_at == self.log().records() && !self.dump.lines().is_empty();
        if D::IS_BINARY || is_current && (is_damaged || self.dump.has_controls()) {
            return self.dump.lines();
        }
        lines
    }

    fn refuse(&mut self, record: &[u8], reason: &'static str, now: Moment) {
        self.decoder.refuse(record, reason, now);
    }

    fn packet(&mut self, bytes: &[u8], from: Sender<'_>, now: Moment, feed: &mut Feed<'_>) {
        let sender = match from {
            Sender::Peer(peer) => peer.port().into(),
            Sender::Topic(topic) => FixedState::default().hash_one(topic),
        };
        let records = self.log().records();
        feed.batch(sender, |feed| self.decoder.packet(bytes, from, now, feed));
        if let Some(dump) = self.dump_after(records) {
            dump.keep_packet(bytes);
        }
    }

    fn connect(&mut self, peer: Option<IpAddr>) -> usize {
        self.framers.insert(self.decoder.framer(peer))
    }

    fn opened(&mut self, connection: usize, mid_flow: bool) {
        self.decoder.opened(&mut self.framers[connection], mid_flow);
    }

    fn holds_bytes(&self, connection: usize) -> bool {
        D::holds_bytes(&self.framers[connection])
    }

    fn stream(&mut self, connection: usize, piece: Piece<'_>, now: Moment, feed: &mut Feed<'_>) {
        let records = self.log().records();
        let framer = &mut self.framers[connection];
        feed.batch(connection as u64, |feed| {
            self.decoder.stream(framer, piece, now, feed);
        });
        match (piece, self.dump_after(records)) {
            (Piece::Bytes(bytes), Some(dump)) => dump.keep_stream(bytes),
            (Piece::Answer(bytes, _) | Piece::Registers(_, Answer::Data(bytes)), Some(dump)) => {
                dump.keep_packet(bytes)
            }
            _ => {}
        }
    }

    fn disconnect(&mut self, connection: usize) {
        self.framers.remove(connection);
    }
}
