//! A decoder together with the framers of its connections, whatever their types.

use std::hash::BuildHasher;
use std::net::IpAddr;

use foldhash::fast::FixedState;
use slab::Slab;

use super::{Decoder, Piece, Sender};
use crate::base::clock::Moment;
use crate::decode::Log;
use crate::model::bench::Feed;

/// A [`Decoder`] whose connections go by number.
pub trait AnyDecoder: Send {
    fn log(&self) -> &Log;
    fn refuse(&mut self, record: &[u8], reason: &'static str, now: Moment);
    fn packet(&mut self, bytes: &[u8], from: Sender<'_>, now: Moment, feed: &mut Feed<'_>);
    fn connect(&mut self, peer: Option<IpAddr>) -> usize;
    fn opened(&mut self, connection: usize, mid_flow: bool);
    fn stream(&mut self, connection: usize, piece: Piece<'_>, now: Moment, feed: &mut Feed<'_>);
    fn disconnect(&mut self, connection: usize);
}

pub fn erase(decoder: impl Decoder) -> Box<dyn AnyDecoder> {
    let framers = Slab::new();
    Box::new(Connections { decoder, framers })
}

struct Connections<D: Decoder> {
    decoder: D,
    framers: Slab<D::Framer>,
}

impl<D: Decoder> AnyDecoder for Connections<D> {
    fn log(&self) -> &Log {
        self.decoder.log()
    }

    fn refuse(&mut self, record: &[u8], reason: &'static str, now: Moment) {
        self.decoder.refuse(record, reason, now);
    }

    fn packet(&mut self, bytes: &[u8], from: Sender<'_>, now: Moment, feed: &mut Feed<'_>) {
        let sender = match from {
            Sender::Peer(peer) => peer.port().into(),
            Sender::Topic(topic) => FixedState::default().hash_one(topic),
        };
        feed.batch(sender, |feed| self.decoder.packet(bytes, from, now, feed));
    }

    fn connect(&mut self, peer: Option<IpAddr>) -> usize {
        self.framers.insert(self.decoder.framer(peer))
    }

    fn opened(&mut self, connection: usize, mid_flow: bool) {
        self.decoder.opened(&mut self.framers[connection], mid_flow);
    }

    fn stream(&mut self, connection: usize, piece: Piece<'_>, now: Moment, feed: &mut Feed<'_>) {
        let framer = &mut self.framers[connection];
        feed.batch(connection as u64, |feed| {
            self.decoder.stream(framer, piece, now, feed);
        });
    }

    fn disconnect(&mut self, connection: usize) {
        self.framers.remove(connection);
    }
}
