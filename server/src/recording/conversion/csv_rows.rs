//! Parses a sample file strictly: anything that the recorder would not have written is an error. So a file that is
//! damaged is never converted, and keeps the evidence of it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use foldhash::HashMap;
use jiff::Timestamp;

use crate::decode::Overload;
use crate::recording::format::{HEADER, LATE_HEADER, push_cell, unguard};

/// Far more than the longest name and unit need.
const MAX_ROW_BYTES: usize = 64 << 10;
/// The length of `2026-03-01T02:00:00.`, after which come six digits and `Z,`.
const SECOND_BYTES: usize = 20;

/// A row. `channel` and `unit` are indices into [`CsvRows::texts`].
pub(super) struct Row {
    pub time: i64,
    pub channel: u32,
    /// The value, NaN for a fault, or [the code](Overload::code) of an overload.
    pub raw: f64,
    pub unit: Option<u32>,
    /// `late_us` and `waited_us`.
    pub lateness: [Option<i64>; 2],
}

pub(super) struct CsvRows {
    file: BufReader<File>,
    line: Vec<u8>,
    line_number: u64,
    pub has_lateness: bool,
    /// The names and units so far, as their senders gave them.
    pub texts: Vec<String>,
    ids: HashMap<Box<[u8]>, u32>,
    /// The text of the last row's second, and its time.
    second: Option<([u8; SECOND_BYTES], i64)>,
}

impl CsvRows {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut rows = Self {
            file: BufReader::with_capacity(256 << 10, File::open(path)?),
            line: Vec::new(),
            line_number: 0,
            has_lateness: false,
            texts: Vec::new(),
            ids: HashMap::default(),
            second: None,
        };
        rows.read_line()?;
        rows.has_lateness = rows.line == LATE_HEADER.as_bytes();
        match rows.has_lateness || rows.line == HEADER.as_bytes() {
            true => Ok(rows),
            false => Err(rows.damage()),
        }
    }

    /// Returns the next row, or `None` at the end. Damage is an error of the kind `InvalidData`.
    pub fn next_row(&mut self) -> io::Result<Option<Row>> {
        if !self.read_line()? {
            return Ok(None);
        }
        loop {
            let line = std::mem::take(&mut self.line);
            let row = self.parse(&line);
            self.line = line;
            // A quoted cell may hold a line break.
            let is_in_quotes = || memchr::memchr_iter(b'"', &self.line).count() % 2 == 1;
            match row {
                Some(row) => return Ok(Some(row)),
                None if is_in_quotes() && self.extend_line()? => {}
                None => return Err(self.damage()),
            }
        }
    }

    fn read_line(&mut self) -> io::Result<bool> {
        self.line.clear();
        self.extend_line()
    }

    fn extend_line(&mut self) -> io::Result<bool> {
        self.line_number += 1;
        let mut limited = self
            .file
            .by_ref()
            .take((MAX_ROW_BYTES - self.line.len()) as u64);
        Ok(limited.read_until(b'\n', &mut self.line)? > 0)
    }

    fn damage(&self) -> io::Error {
        let cause = format!("line {} is damaged", self.line_number);
        io::Error::new(io::ErrorKind::InvalidData, cause)
    }

    fn parse(&mut self, line: &[u8]) -> Option<Row> {
        let (second, rest) = line.strip_suffix(b"\n")?.split_first_chunk()?;
        let (fraction, rest) = rest.split_first_chunk::<6>()?;
        let add_digit = |sum, digit: &u8| {
            digit
                .is_ascii_digit()
                .then(|| sum * 10 + i64::from(digit - b'0'))
        };
        let time = self.second(second)? + fraction.iter().try_fold(0, add_digit)?;
        let mut rest = rest.strip_prefix(b"Z")?;
        let channel = self.text_id(next_cell(&mut rest)?)?;
        let raw = raw_value(next_cell(&mut rest)?)?;
        let unit = match next_cell(&mut rest)? {
            [] => None,
            cell => Some(self.text_id(cell)?),
        };
        let mut lateness = [None; 2];
        for micros in lateness.iter_mut().filter(|_| self.has_lateness) {
            if let cell @ [_, ..] = next_cell(&mut rest)? {
                *micros = Some(str::from_utf8(cell).ok()?.parse().ok()?);
            }
        }
        rest.is_empty().then_some(Row {
            time,
            channel,
            raw,
            unit,
            lateness,
        })
    }

    fn second(&mut self, text: &[u8; SECOND_BYTES]) -> Option<i64> {
        if self.second.is_none_or(|(known, _)| known != *text) {
            let time: Timestamp = format!("{}0Z", str::from_utf8(text).ok()?).parse().ok()?;
            self.second = Some((*text, time.as_microsecond()));
        }
        self.second.map(|(_, micros)| micros)
    }

    fn text_id(&mut self, cell: &[u8]) -> Option<u32> {
        if let Some(&id) = self.ids.get(cell) {
            return Some(id);
        }
        let written = str::from_utf8(cell).ok()?;
        let quoted = written
            .strip_prefix('"')
            .and_then(|it| it.strip_suffix('"'));
        let unquoted = quoted.map_or(written.to_owned(), |it| it.replace("\"\"", "\""));
        let (text, mut rewritten) = (unguard(&unquoted), String::new());
        push_cell(&mut rewritten, text);
        // Zeros are what a power cut leaves.
        if rewritten != written || text.contains('\0') {
            return None;
        }
        let id = self.texts.len() as u32;
        self.texts.push(text.to_owned());
        self.ids.insert(cell.into(), id);
        Some(id)
    }
}

/// Takes a comma and the cell after it, with its quotes, off the start of `rest`.
#[inline]
fn next_cell<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (cells, mut is_quoted) = (rest.strip_prefix(b",")?, false);
    let end = cells.iter().position(|&byte| {
        is_quoted ^= byte == b'"';
        byte == b',' && !is_quoted
    });
    let cell;
    (cell, *rest) = cells.split_at(end.unwrap_or(cells.len()));
    Some(cell)
}

fn raw_value(cell: &[u8]) -> Option<f64> {
    if cell.last()?.is_ascii_digit() {
        let value = fast_float2::parse(cell).ok();
        return value.filter(|&value| Overload::from_code(value).is_none());
    }
    let mut overloads = [Overload::Positive, Overload::Negative, Overload::Unsigned].into_iter();
    let overload = overloads.find(|overload| overload.text().as_bytes() == cell);
    overload
        .map(Overload::code)
        .or((cell == b"NaN").then_some(f64::NAN))
}
