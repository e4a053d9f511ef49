//! Binary frames, behind any transport.

mod read;

use std::net::IpAddr;
use std::sync::Arc;

pub use read::CHOICE;

use super::{AnyDecoder, Decoder, Decoding, Piece, Sender, erase};
use crate::base::clock::Moment;
use crate::decode::Log;
use crate::decode::binary::{Framer, Frames, Layouts};
use crate::model::bench::Feed;

#[derive(Debug, PartialEq)]
struct Binary {
    layouts: Arc<Layouts>,
    prefix: Option<String>,
}

impl Decoding for Binary {
    fn decoder(&self, _columns_after: Option<&str>) -> Box<dyn AnyDecoder> {
        erase(Frames::new(self.layouts.clone(), self.prefix.as_deref()))
    }

    fn fields(&self) -> Option<Vec<&str>> {
        Some(self.layouts.labels().map(|label| &*label.name).collect())
    }
}

impl Decoder for Frames {
    type Framer = (Option<IpAddr>, Framer);

    const IS_BINARY: bool = true;

    fn log(&self) -> &Log {
        self.outlet.log()
    }

    fn trouble(&self) -> Option<String> {
        let garbled = "bytes arrive but make no frame. Check `sync`, `fields` and the baud rate";
        self.trouble()
            .or_else(|| self.log().is_garbled().then(|| garbled.to_owned()))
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
            Piece::Pause => self.pause(framer, now, feed),
            Piece::End | Piece::Closed => self.close(framer, now, feed),
            Piece::Answer(..) | Piece::Registers(..) => {}
        }
    }
}
