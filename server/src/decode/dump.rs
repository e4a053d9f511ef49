//! A hex dump of a source's last bytes, for showing input that is not text.

use std::collections::VecDeque;
use std::fmt::Write;

const LINES: usize = 10;
/// How much of a packet or a record is shown.
const SHOWN_BYTES: usize = 64;
/// A stream is cut into lines that fit the screen.
const STREAM_LINE_BYTES: usize = 12;

/// A ring buffer of lines. Once it is full it reuses them, and allocates nothing.
#[derive(Default)]
pub struct Dump {
    lines: VecDeque<Vec<u8>>,
}

impl Dump {
    pub fn keep_packet(&mut self, bytes: &[u8]) {
        let oldest = (self.lines.len() == LINES).then(|| self.lines.pop_front());
        // Keep one byte more than is shown, so that `write_hex` adds an ellipsis.
        let mut line = oldest
            .flatten()
            .unwrap_or_else(|| Vec::with_capacity(SHOWN_BYTES + 1));
        line.clear();
        line.extend_from_slice(&bytes[..bytes.len().min(SHOWN_BYTES + 1)]);
        self.lines.push_back(line);
    }

    pub fn keep_stream(&mut self, mut bytes: &[u8]) {
        if let Some(line) = self.lines.back_mut() {
            let room = STREAM_LINE_BYTES.saturating_sub(line.len());
            let (start, rest) = bytes.split_at(room.min(bytes.len()));
            line.extend_from_slice(start);
            bytes = rest;
        }
        let lines = bytes.chunks(STREAM_LINE_BYTES);
        let unseen = lines.len().saturating_sub(LINES);
        lines.skip(unseen).for_each(|line| self.keep_packet(line));
    }

    #[inline]
    pub fn clear(&mut self) {
        self.lines.iter_mut().for_each(Vec::clear);
    }

    /// Whether it holds a control character that no terminal or instrument puts in text.
    pub fn has_controls(&self) -> bool {
        let is_foreign =
            |byte: &u8| *byte < b' ' && !b"\t\r\n\x02\x03\x07\x08\x0c\x1b".contains(byte);
        self.lines.iter().flatten().any(is_foreign)
    }

    /// Returns the lines in hexadecimal, oldest first.
    pub fn lines(&self) -> Vec<String> {
        let hex = |bytes: &Vec<u8>| {
            let mut line = String::new();
            write_hex(bytes, &mut line);
            line
        };
        self.lines
            .iter()
            .filter(|line| !line.is_empty())
            .map(hex)
            .collect()
    }
}

/// Appends the start of `bytes` to `text`, as in `AA 55 01`.
pub(super) fn write_hex(bytes: &[u8], text: &mut String) {
    for (index, byte) in bytes.iter().take(SHOWN_BYTES).enumerate() {
        // Writing to a `String` cannot fail.
        let _ = write!(text, "{}{byte:02X}", if index > 0 { " " } else { "" });
    }
    if bytes.len() > SHOWN_BYTES {
        text.push('…');
    }
}
