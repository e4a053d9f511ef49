//! Delta and run-length encoding of a byte array. Each run skips some unchanged bytes, and then either copies new bytes
//! or fills with one repeated byte.

use super::message::{Error, MAX_MESSAGE, take};

/// In a skip's first byte, this bit means that a second byte follows. In a count, it means that the run is a fill.
const HIGH_BIT: u8 = 0x80;
const LONGEST_RUN: usize = 128;
/// A new run costs two bytes, so copying across this many unchanged bytes costs no more.
const WIDEST_GAP: usize = 2;
/// A fill within a copy costs three bytes, and two more to resume the copy.
const SHORTEST_FILL: usize = 6;

/// Builds a message.
pub struct MessageWriter<'a> {
    buffer: &'a mut [u8; MAX_MESSAGE],
    length: usize,
    /// Where the last run ended.
    position: usize,
}

impl<'a> MessageWriter<'a> {
    pub fn new(buffer: &'a mut [u8; MAX_MESSAGE]) -> Self {
        Self {
            buffer,
            length: 0,
            position: 0,
        }
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.buffer[self.length..][..bytes.len()].copy_from_slice(bytes);
        self.length += bytes.len();
    }

    /// Adds the runs that turn `old` into `new`, both of which begin at `offset`.
    pub fn changes(&mut self, offset: usize, old: &[u8], new: &[u8]) {
        if old == new {
            return;
        }
        let mut end = 0;
        while let Some(start) = first_difference(old, new, end) {
            let limit = new.len().min(start + LONGEST_RUN);
            let alike = repeats(&new[start..limit]);
            if alike >= SHORTEST_FILL {
                end = start + alike;
                self.begin_run(offset + start, alike, HIGH_BIT);
                self.bytes(&[new[start]]);
            } else {
                end = start + copy_length(&old[start..limit], &new[start..limit]);
                self.begin_run(offset + start, end - start, 0);
                self.bytes(&new[start..end]);
            }
        }
    }

    pub fn finish(self) -> &'a [u8] {
        &self.buffer[..self.length]
    }

    fn begin_run(&mut self, start: usize, count: usize, fill: u8) {
        match ((start - self.position) as u16).to_be_bytes() {
            [0, low @ ..HIGH_BIT] => self.bytes(&[low]),
            [high, low] => self.bytes(&[high | HIGH_BIT, low]),
        }
        self.bytes(&[(count - 1) as u8 | fill]);
        self.position = start + count;
    }
}

/// Returns the first index from `from` on at which the two differ. Most of a frame is unchanged, so whole blocks are
/// compared first.
fn first_difference(old: &[u8], new: &[u8], from: usize) -> Option<usize> {
    const BLOCK: usize = 16;
    let blocks = |bytes| <[u8]>::as_chunks::<BLOCK>(bytes).0.iter();
    let same = blocks(&old[from..])
        .zip(blocks(&new[from..]))
        .take_while(|(old, new)| old == new);
    (from + BLOCK * same.count()..new.len()).find(|&at| old[at] != new[at])
}

/// Counts the leading bytes that equal the first.
fn repeats(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|&&byte| byte == bytes[0]).count()
}

/// Returns the length of a copy that starts at the first byte. It ends before a wide unchanged gap, or before bytes
/// that are cheaper as a fill.
fn copy_length(old: &[u8], new: &[u8]) -> usize {
    let mut length = 1;
    for at in 1..new.len() {
        if old[at] != new[at] {
            if repeats(&new[at..]) >= SHORTEST_FILL {
                break;
            }
            length = at + 1;
        } else if at - length >= WIDEST_GAP {
            break;
        }
    }
    length
}

/// One decoded run.
pub struct ChangeRun<'a> {
    /// The offset at which the bytes go.
    pub start: usize,
    /// The new bytes.
    pub bytes: &'a [u8],
}

/// Calls `visit` with each run. Stops with an error at a run that is truncated or ends beyond `size`.
pub fn read(mut runs: &[u8], size: usize, mut visit: impl FnMut(ChangeRun)) -> Result<(), Error> {
    let mut position = 0;
    let mut filled = [0; LONGEST_RUN];
    while !runs.is_empty() {
        let skip = match take(&mut runs)? {
            [low @ ..HIGH_BIT] => [0, low],
            [high] => [high & !HIGH_BIT, take::<1>(&mut runs)?[0]],
        };
        let [control] = take(&mut runs)?;
        let count = usize::from(control & !HIGH_BIT) + 1;
        let bytes = if control & HIGH_BIT == 0 {
            runs.split_off(..count).ok_or(Error::Malformed)?
        } else {
            filled[..count].fill(take::<1>(&mut runs)?[0]);
            &filled[..count]
        };
        let start = position + usize::from(u16::from_be_bytes(skip));
        position = start + count;
        if position > size {
            return Err(Error::Malformed);
        }
        visit(ChangeRun { start, bytes });
    }
    Ok(())
}
