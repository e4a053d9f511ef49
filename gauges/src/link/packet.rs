//! Packet framing for a byte stream. A message gets a CRC-32, is COBS-encoded so that it holds no zero, and is sent
//! between two zero bytes. A receiver therefore finds the next packet after any damage.

use cobs::CobsEncoder;
use crc::{CRC_32_ISO_HDLC, Crc};
use heapless::Vec;

use crate::wire::MAX_MESSAGE;

/// No packet is longer than this.
pub const MAX_PACKET: usize = packet_length(MAX_MESSAGE);

static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

/// Returns the longest packet that a message of this length can become.
pub const fn packet_length(message: usize) -> usize {
    cobs::max_encoding_length(message + size_of::<u32>()) + 2
}

/// Frames `message` as a packet. The leading zero ends any noise that came before it.
pub fn pack<const N: usize>(message: &[u8]) -> Vec<u8, N> {
    let mut bytes = [0; N];
    let mut encoder = CobsEncoder::new(&mut bytes[1..N - 1]);
    for part in [message, &CRC.checksum(message).to_le_bytes()] {
        encoder.push(part).expect("N comes from packet_length");
    }
    let length = encoder.finalize() + 2;
    // After a full block the encoder leaves a code byte past its end.
    bytes[length - 1] = 0;
    let mut packet = Vec::from_array(bytes);
    packet.truncate(length);
    packet
}

/// Finds the undamaged messages in a byte stream.
#[derive(Debug)]
pub struct Unpacker {
    bytes: [u8; MAX_PACKET],
    length: usize,
}

impl Unpacker {
    /// Creates an unpacker, which may start anywhere in a stream.
    pub const fn new() -> Self {
        Self {
            bytes: [0; MAX_PACKET],
            length: 0,
        }
    }

    /// Takes the next byte, and returns the message that it completes.
    pub fn push(&mut self, byte: u8) -> Option<&[u8]> {
        if byte != 0 {
            // A packet that is too long loses its end, and so fails its check.
            *self.bytes.get_mut(self.length)? = byte;
            self.length += 1;
            return None;
        }
        let packet = &mut self.bytes[..core::mem::take(&mut self.length)];
        let length = cobs::decode_in_place(packet).ok()?;
        let (message, crc) = packet[..length].split_last_chunk()?;
        (CRC.checksum(message) == u32::from_le_bytes(*crc)).then_some(message)
    }
}

impl Default for Unpacker {
    fn default() -> Self {
        Self::new()
    }
}
