//! Undoes what other programs do to each line of a CSV file. A logger that reopens its file for each row
//! writes a byte-order mark each time, and a spreadsheet that took whole rows for cells saves them in quotes.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use super::table_layout::SEPARATORS;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// How much of a file shows whether its lines need repair.
const SAMPLE_BYTES: u64 = 64 << 10;
/// A longer line is passed on in pieces, as it is.
const MAX_LINE_BYTES: usize = 4 << 20;

/// Returns `text` with its lines repaired, if its first lines need that.
pub(super) fn repaired(mut text: impl Read + Send + 'static) -> io::Result<Box<dyn Read + Send>> {
    let start = sample(&mut text)?;
    let (has_marks, has_quotes) = flaws(&start);
    let whole = Cursor::new(start).chain(text);
    if !has_marks && !has_quotes {
        return Ok(Box::new(whole));
    }
    Ok(Box::new(RepairedLines {
        input: BufReader::new(whole),
        has_quotes,
        raw: Vec::new(),
        line: Cursor::default(),
    }))
}

/// Reads enough of `text` to tell whether it needs repair.
pub(super) fn sample(text: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    text.take(SAMPLE_BYTES).read_to_end(&mut start)?;
    Ok(start)
}

pub(super) fn needs_repair(start: &[u8]) -> bool {
    flaws(start) != (false, false)
}

/// Returns whether the lines of `start` have byte-order marks, and whether they are quoted whole.
fn flaws(start: &[u8]) -> (bool, bool) {
    let lines = start.split(|&byte| is_line_end(byte));
    let lines = lines.filter(|line| !line.is_empty());
    let has_marks = lines.clone().any(|line| line.starts_with(BYTE_ORDER_MARK));
    let quoted = lines.clone().filter_map(|line| quoted_row(unmarked(line)));
    (has_marks, 2 * quoted.count() > lines.count())
}

struct RepairedLines<R> {
    input: BufReader<R>,
    has_quotes: bool,
    /// The current line as it was read, and as it is passed on.
    raw: Vec<u8>,
    line: Cursor<Vec<u8>>,
}

impl<R: Read> RepairedLines<R> {
    fn next_line(&mut self) -> io::Result<()> {
        self.raw.clear();
        let mut end = None;
        while end.is_none() && self.raw.len() < MAX_LINE_BYTES {
            let bytes = self.input.fill_buf()?;
            if bytes.is_empty() {
                break;
            }
            let length = memchr::memchr2(b'\r', b'\n', bytes).unwrap_or(bytes.len());
            end = bytes.get(length).copied();
            self.raw.extend_from_slice(&bytes[..length]);
            self.input.consume(length + usize::from(end.is_some()));
        }
        self.line.set_position(0);
        let (raw, line) = (unmarked(&self.raw), self.line.get_mut());
        line.clear();
        match quoted_row(raw).filter(|_| self.has_quotes) {
            // Each quote inside is doubled.
            Some(row) => {
                let mut quotes = 0;
                line.extend(row.iter().filter(|&&byte| {
                    quotes += usize::from(byte == b'"');
                    byte != b'"' || quotes % 2 == 1
                }));
            }
            None => line.extend_from_slice(raw),
        }
        line.extend(end);
        Ok(())
    }
}

impl<R: Read> Read for RepairedLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.fill_buf()?.is_empty() {
            self.next_line()?;
        }
        self.line.read(buffer)
    }
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

fn unmarked(line: &[u8]) -> &[u8] {
    line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line)
}

/// Returns the content of `line`, if that is one quoted cell with separators in it, and then only empty
/// cells.
fn quoted_row(line: &[u8]) -> Option<&[u8]> {
    let last = line.iter().rposition(|byte| !SEPARATORS.contains(byte))?;
    let row = line[..=last].strip_prefix(b"\"")?.strip_suffix(b"\"")?;
    let mut between_quotes = row.split(|&byte| byte == b'"').skip(1).step_by(2);
    let is_one_cell = between_quotes.all(<[u8]>::is_empty);
    (is_one_cell && row.iter().any(|byte| SEPARATORS.contains(byte))).then_some(row)
}
