//! Parses a CAN frame from a line of text: from `candump`, plain or with `-L`, or from an slcan
//! adapter.

use super::database::{Data, EXTENDED, HIGHEST_STANDARD_ID, MAX_DATA_BYTES};

/// The id flag of an error frame.
const ERROR_FLAG: u32 = 1 << 29;
/// The data length for each CAN FD length code (DLC).
pub const FD_LENGTHS: [usize; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 48, 64];

pub struct Frame {
    /// The id, including the [`EXTENDED`] flag.
    pub id: u32,
    pub length: usize,
    /// The data. Bytes past `length` are left over from earlier frames.
    pub data: Data,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Line {
    Data,
    /// A remote request, or an adapter's acknowledgement.
    Empty,
    /// The controller's report of a fault on the bus.
    BusError,
}

impl Default for Frame {
    fn default() -> Self {
        Self {
            id: 0,
            length: 0,
            data: [0; _],
        }
    }
}

/// Splits off the time in brackets that may start a line.
#[inline]
pub fn split_time(line: &[u8]) -> (Option<&[u8]>, &[u8]) {
    let line = line.trim_ascii();
    let end = line.starts_with(b"(").then(|| memchr::memchr(b')', line));
    match end.flatten() {
        Some(end) => (Some(&line[1..end]), line[end + 1..].trim_ascii_start()),
        None => (None, line),
    }
}

impl Frame {
    /// Parses `line`, without its time, into this frame. Returns `None` if its form is unknown.
    #[inline]
    pub fn read(&mut self, line: &[u8]) -> Option<Line> {
        // With `-a`, a plain line ends in its data as text, which may hold any mark.
        match memchr::memchr2(b'#', b'[', line) {
            Some(at) if line[at] == b'#' => {
                self.read_compact(last_word(&line[..at]), &line[at + 1..])
            }
            Some(at) => self.read_plain(last_word(line[..at].trim_ascii_end()), &line[at + 1..]),
            None => self.read_slcan(line),
        }
    }

    /// Sets the id from a log. One of over 11 bits is extended, whatever the log says.
    pub fn set_id(&mut self, id: u32, is_extended: bool) -> Option<()> {
        self.id = match is_extended || id > HIGHEST_STANDARD_ID {
            true => id | EXTENDED,
            false => id,
        };
        (id < ERROR_FLAG).then_some(())
    }

    /// Sets the data to the next `length` of `words`. In hexadecimal each must have two digits, so
    /// that a line that was cut off is not misread.
    pub fn set_data<'a>(
        &mut self,
        length: usize,
        words: &mut impl Iterator<Item = &'a str>,
        radix: u32,
    ) -> Option<()> {
        for byte in self.data[..MAX_DATA_BYTES].get_mut(..length)? {
            let word = words.next().filter(|word| radix != 16 || word.len() == 2)?;
            *byte = u8::from_str_radix(word, radix).ok()?;
        }
        self.length = length;
        Some(())
    }

    /// Parses `123#1122`, `123##01122` for CAN FD, or `123#R`.
    #[inline]
    fn read_compact(&mut self, id: &[u8], rest: &[u8]) -> Option<Line> {
        let line = self.read_id(id)?;
        // Strip the direction, and below it the `_` and length code of a classic frame whose code
        // is over 8.
        let data = match rest {
            [data @ .., b' ', b'R' | b'T'] => data,
            data => data,
        };
        let data = match data {
            [b'R' | b'r'] | [b'R' | b'r', _, ..] => return Some(Line::Empty),
            [b'#', flags, data @ ..] if flags.is_ascii_hexdigit() => data,
            [data @ .., b'_', _] if data.len() == 16 => data,
            data if data.len() <= 16 => data,
            _ => return None,
        };
        self.read_data(data).map(|()| line)
    }

    /// Parses `123  [2]  11 22`.
    fn read_plain(&mut self, id: &[u8], rest: &[u8]) -> Option<Line> {
        let line = self.read_id(id)?;
        let (length, data) = str::from_utf8(rest).ok()?.split_once(']')?;
        self.length = length
            .parse()
            .ok()
            .filter(|&length| length <= MAX_DATA_BYTES)?;
        if data.trim_start().starts_with("remote request") {
            return Some(Line::Empty);
        }
        let mut words = data.split_ascii_whitespace();
        for byte in &mut self.data[..self.length] {
            *byte = hex(words.next().filter(|word| word.len() == 2)?.as_bytes())? as u8;
        }
        let is_whole = words
            .next()
            .is_none_or(|word| word.starts_with('\'') || word == "ERRORFRAME");
        is_whole.then_some(line)
    }

    /// Parses slcan's `t12321122`, which may be followed by the adapter's milliseconds.
    fn read_slcan(&mut self, line: &[u8]) -> Option<Line> {
        let (kind, rest) = match line {
            [] | [b'z' | b'Z'] => return Some(Line::Empty),
            [kind, rest @ ..] => (kind, rest),
        };
        let (id, rest) = rest.split_at_checked(if kind.is_ascii_lowercase() { 3 } else { 8 })?;
        let line = self.read_id(id)?;
        let (code, rest) = rest.split_at_checked(1)?;
        let length = match (kind.to_ascii_lowercase(), hex(code)? as usize) {
            (b'r', _) => return Some(Line::Empty),
            (b't', code @ ..=8) => code,
            (b'd' | b'b', code) => FD_LENGTHS[code],
            _ => return None,
        };
        let (data, time) = rest.split_at_checked(2 * length)?;
        if !time.is_empty() {
            hex(time).filter(|_| time.len() == 4)?;
        }
        self.read_data(data).map(|()| line)
    }

    /// Parses an id. Three digits make a standard id, and eight an extended one.
    #[inline]
    fn read_id(&mut self, digits: &[u8]) -> Option<Line> {
        self.id = match (digits.len(), hex(digits)?) {
            (3, id @ ..=HIGHEST_STANDARD_ID) => id,
            (8, id @ ..ERROR_FLAG) => id | EXTENDED,
            (8, id) if id >> 29 == 1 => return Some(Line::BusError),
            _ => return None,
        };
        Some(Line::Data)
    }

    #[inline]
    fn read_data(&mut self, digits: &[u8]) -> Option<()> {
        let (pairs, []) = digits.as_chunks::<2>() else {
            return None;
        };
        self.length = pairs.len();
        for (byte, pair) in self.data[..MAX_DATA_BYTES]
            .get_mut(..pairs.len())?
            .iter_mut()
            .zip(pairs)
        {
            *byte = hex(pair)? as u8;
        }
        Some(())
    }
}

#[inline]
fn last_word(text: &[u8]) -> &[u8] {
    let start = text.iter().rposition(u8::is_ascii_whitespace);
    &text[start.map_or(0, |at| at + 1)..]
}

/// Parses hexadecimal digits. If there are more than 8, the last 8 count.
#[inline(always)]
fn hex(digits: &[u8]) -> Option<u32> {
    /// A lookup table, because a branch on each digit of random data is mispredicted half the time.
    static VALUES: [u8; 256] = {
        let mut values = [u8::MAX; 256];
        let mut value = 0;
        while value < 16 {
            values[b"0123456789ABCDEF"[value] as usize] = value as u8;
            values[b"0123456789abcdef"[value] as usize] = value as u8;
            value += 1;
        }
        values
    };
    digits.iter().try_fold(0, |number: u32, &digit| {
        let value = VALUES[usize::from(digit)];
        (value < 16).then_some(number << 4 | u32::from(value))
    })
}
