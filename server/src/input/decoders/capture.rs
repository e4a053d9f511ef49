//! A bounded copy of a source's raw bytes, which the setup page shows during a preview.

use std::collections::VecDeque;

/// How many bytes are kept from the start of each packet, or from the end of a stream.
const BYTES_KEPT: usize = 1024;
const PACKETS_KEPT: usize = 8;

/// The last bytes that a preview has received.
#[derive(Clone, Debug, Default)]
pub struct RawBytes {
    /// The last packets, or the end of a stream as a single piece.
    pub pieces: VecDeque<Vec<u8>>,
    pub is_stream: bool,
}

impl RawBytes {
    pub(super) fn keep_packet(&mut self, bytes: &[u8]) {
        let pieces = &mut self.pieces;
        pieces.push_back(bytes[..bytes.len().min(BYTES_KEPT)].to_vec());
        pieces.drain(..pieces.len().saturating_sub(PACKETS_KEPT));
    }

    pub(super) fn keep_stream(&mut self, bytes: &[u8]) {
        let mut end = self.pieces.pop_back().unwrap_or_default();
        end.extend(bytes);
        end.drain(..end.len().saturating_sub(BYTES_KEPT));
        self.pieces.push_back(end);
        self.is_stream = true;
    }
}
