//! A table's buffered text. The `csv` crate is given one line at a time, so that the lines after it can bypass it.

use std::io::{self, Read};

use crate::import::text::Text;

/// A sentinel appended to the file, so that a last line without a line ending can be recognised.
pub(super) const END_MARK: &str = "\0";

const BUFFER_BYTES: usize = 256 << 10;

pub(super) struct LineInput {
    text: Text,
    /// The offset in the text at which the buffer begins.
    buffer_offset: u64,
    pub buffer: Vec<u8>,
    /// Where the unread bytes in it begin, and where its last whole line ends.
    pub start: usize,
    pub lines_end: usize,
}

impl LineInput {
    /// Reads `text`, which begins at `offset` of the table's text, and then [`END_MARK`].
    pub fn new(text: impl Read + Send + 'static, offset: u64) -> Self {
        Self {
            text: Box::new(text.chain(END_MARK.as_bytes())),
            buffer_offset: offset,
            buffer: Vec::new(),
            start: 0,
            lines_end: 0,
        }
    }

    /// Returns the offset of the next byte in the table's text.
    pub fn offset(&self) -> u64 {
        self.buffer_offset + self.start as u64
    }

    fn refill(&mut self) -> io::Result<()> {
        (self.buffer_offset, self.start, self.lines_end) = (self.offset(), 0, 0);
        self.buffer.resize(BUFFER_BYTES, 0);
        let mut length = 0;
        while length < BUFFER_BYTES {
            match self.text.read(&mut self.buffer[length..]) {
                Ok(0) => break,
                Ok(count) => length += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => {
                    self.buffer.clear();
                    return Err(error);
                }
            }
        }
        self.buffer.truncate(length);
        self.lines_end = memchr::memrchr(b'\n', &self.buffer).map_or(0, |last| last + 1);
        Ok(())
    }
}

impl Read for LineInput {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.start == self.buffer.len() {
            self.refill()?;
        }
        let rest = &self.buffer[self.start..];
        let line = match memchr::memchr2(b'\r', b'\n', rest) {
            Some(end) if rest[end..].starts_with(b"\r\n") => end + 2,
            Some(end) => end + 1,
            None => rest.len(),
        };
        let count = line.min(out.len());
        out[..count].copy_from_slice(&rest[..count]);
        self.start += count;
        Ok(count)
    }
}
