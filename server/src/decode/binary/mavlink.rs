//! Recognises MAVLink packets, so that a source of text that receives them can say what they are.
//!
//! A packet has a start byte, the length of its payload, the rest of a header, the payload and a
//! CRC. Neither start byte occurs in UTF-8.

use crc::{CRC_16_MCRF4XX, Crc};

pub const MESSAGE: &str =
    "this is MAVLink, which is not decoded: send its values as JSON, with pymavlink for example";

const START_V1: u8 = 0xFE;
const START_V2: u8 = 0xFD;
const SIGNATURE_BYTES: usize = 13;
/// Room for three of the longest packets, which hold two whole ones wherever they are cut.
const KEPT_BYTES: usize = 3 * 280;

static CRC: Crc<u16> = Crc::<u16>::new(&CRC_16_MCRF4XX);

/// Splits off the packet that starts `bytes`, without its signature.
#[inline]
fn split(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (header, payload, signature) = match *bytes {
        [START_V1, length, ..] => (6, length, 0),
        [START_V2, length, 0, ..] => (10, length, 0),
        [START_V2, length, 1, ..] => (10, length, SIGNATURE_BYTES),
        _ => return None,
    };
    let (packet, rest) = bytes.split_at_checked(header + usize::from(payload) + 2)?;
    Some((packet, rest.get(signature..)?))
}

/// Whether a datagram consists of whole packets.
#[inline]
pub fn fills(mut datagram: &[u8]) -> bool {
    while let Some((_, rest)) = split(datagram) {
        if rest.is_empty() {
            return true;
        }
        datagram = rest;
    }
    false
}

/// The CRC also covers one byte that depends on the kind of message, so each value is tried.
fn may_pass_crc(packet: &[u8]) -> bool {
    let (covered, sent) = packet[1..].split_at(packet.len() - 3);
    let mut digest = CRC.digest();
    digest.update(covered);
    (0..=u8::MAX).any(|extra| {
        let mut digest = digest.clone();
        digest.update(&[extra]);
        digest.finalize().to_le_bytes() == sent
    })
}

/// Keeps the last bytes that made no record, to look for packets in them when asked.
#[derive(Default)]
pub struct Detector {
    unread: Vec<u8>,
    had_datagram: bool,
}

impl Detector {
    /// Notes a datagram for which [`fills`] holds.
    pub fn keep_datagram(&mut self) {
        self.had_datagram = true;
    }

    #[inline]
    pub fn keep_stream(&mut self, bytes: &[u8]) {
        if !self.unread.is_empty() || memchr::memchr2(START_V1, START_V2, bytes).is_some() {
            self.unread
                .extend(&bytes[bytes.len().saturating_sub(KEPT_BYTES)..]);
            self.unread
                .drain(..self.unread.len().saturating_sub(KEPT_BYTES));
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.unread.clear();
        self.had_datagram = false;
    }

    /// Whether packets have come. In a stream it takes two in a row, since a wrong baud rate makes
    /// many start bytes.
    pub fn has_packets(&self) -> bool {
        let pair_at = |start: usize| {
            let (first, rest) = split(&self.unread[start..])?;
            Some([first, split(rest)?.0])
        };
        let mut pairs = memchr::memchr2_iter(START_V1, START_V2, &self.unread).filter_map(pair_at);
        self.had_datagram || pairs.any(|pair| pair.into_iter().all(may_pass_crc))
    }
}
