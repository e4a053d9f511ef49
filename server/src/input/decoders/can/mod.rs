//! CAN frames and their DBC, behind any transport.

mod read;

use std::net::IpAddr;
use std::sync::Arc;

pub use read::{CHOICE, load_dbc};

use super::{AnyDecoder, Decoder, Decoding, Handshake, Piece, Sender, erase};
use crate::base::clock::Moment;
use crate::decode::Log;
use crate::decode::can::{Database, Framer, Signals};
use crate::model::bench::Feed;

#[derive(Debug, PartialEq)]
struct Can {
    database: Arc<Database>,
    prefix: Option<String>,
    /// The digit of an slcan adapter's `S` command.
    slcan_speed: Option<usize>,
}

impl Decoding for Can {
    fn decoder(&self, _columns_after: Option<&str>) -> Box<dyn AnyDecoder> {
        erase(Signals::new(self.database.clone(), self.prefix.as_deref()))
    }

    fn fields(&self) -> Option<Vec<&str>> {
        Some(self.database.labels().map(|label| &*label.name).collect())
    }

    /// An adapter takes a speed only while its channel is closed.
    fn handshake(&self) -> Handshake {
        self.slcan_speed
            .map_or_else(Handshake::default, |speed| Handshake {
                greeting: format!("C\rS{speed}\rO\r").into(),
                farewell: b"C\r".into(),
            })
    }
}

impl Decoder for Signals {
    type Framer = (Option<IpAddr>, Framer);

    fn log(&self) -> &Log {
        self.outlet.log()
    }

    fn trouble(&self) -> Option<String> {
        self.trouble()
    }

    fn refuse(&mut self, record: &[u8], reason: &'static str, now: Moment) {
        self.outlet.reject_text(record, reason, now);
    }

    fn packet(&mut self, bytes: &[u8], from: Sender<'_>, now: Moment, feed: &mut Feed<'_>) {
        self.outlet.set_sender(from.peer(), from.topic());
        self.packet(bytes, now, feed);
    }

    fn framer(&self, peer: Option<IpAddr>) -> Self::Framer {
        (peer, Framer::default())
    }

    fn opened(&mut self, (_, framer): &mut Self::Framer, mid_flow: bool) {
        *framer = Framer::opened(mid_flow);
    }

    fn holds_bytes((_, framer): &Self::Framer) -> bool {
        framer.holds_bytes()
    }

    fn stream(
        &mut self,
        (peer, framer): &mut Self::Framer,
        piece: Piece<'_>,
        now: Moment,
        feed: &mut Feed<'_>,
    ) {
        self.outlet.set_sender(*peer, "");
        match piece {
            Piece::Bytes(bytes) => self.stream(framer, bytes, now, feed),
            Piece::Answer(bytes, _) => self.packet(bytes, now, feed),
            Piece::End => self.stream(framer, b"\n", now, feed),
            Piece::Closed => self.close(framer, now),
            Piece::Pause | Piece::Registers(..) => {}
        }
    }
}
