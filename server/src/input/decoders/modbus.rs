//! The answers that a Modbus source's transport has asked for.

use std::net::IpAddr;
use std::sync::Arc;

use super::{AnyDecoder, Choice, Decoder, Decoding, Piece, Sender, Setting, erase, prefix};
use crate::base::clock::Moment;
use crate::base::keys::{Result, Table};
use crate::decode::ChannelWriter;
use crate::decode::Log;
use crate::model::bench::Feed;

pub const CHOICE: Choice = Choice {
    keys: &["read", "prefix"],
    read,
};

#[derive(Debug, PartialEq)]
struct Modbus {
    prefix: Option<String>,
    channels: usize,
}

fn read(table: Table<'_>, _: Setting<'_>) -> Result<Arc<dyn Decoding>> {
    Ok(Arc::new(Modbus {
        prefix: prefix(table)?,
        channels: table.list("read", Ok)?.len(),
    }))
}

impl Decoding for Modbus {
    fn decoder(&self, _columns_after: Option<&str>) -> Box<dyn AnyDecoder> {
        erase(Answers(ChannelWriter::new(
            "modbus",
            self.prefix.as_deref(),
            self.channels,
        )))
    }
}

struct Answers(ChannelWriter);

impl Decoder for Answers {
    type Framer = Option<IpAddr>;

    const IS_BINARY: bool = true;

    fn log(&self) -> &Log {
        self.0.log()
    }

    fn refuse(&mut self, record: &[u8], reason: &'static str, now: Moment) {
        self.0.reject(record, reason, now);
    }

    fn packet(&mut self, bytes: &[u8], _: Sender<'_>, now: Moment, _: &mut Feed<'_>) {
        self.refuse(bytes, "nobody asked for it", now);
    }

    fn framer(&self, peer: Option<IpAddr>) -> Option<IpAddr> {
        peer
    }

    fn opened(&mut self, _: &mut Option<IpAddr>, _mid_flow: bool) {}

    fn holds_bytes(_: &Option<IpAddr>) -> bool {
        false
    }

    fn stream(
        &mut self,
        peer: &mut Option<IpAddr>,
        piece: Piece<'_>,
        now: Moment,
        feed: &mut Feed<'_>,
    ) {
        if let Piece::Registers(block, answer) = piece {
            self.0.set_sender(*peer, "");
            block.read(answer, &mut self.0, now, feed);
        }
    }
}
