//! Writes the cells of a Parquet table as the text that a CSV file would have.

use std::fmt::Write;
use std::io::{self, BufRead, Cursor, Read};
use std::ops::Range;

use csv::StringRecord;

use super::batches::Batches;
use crate::base::clock::timestamp;
use crate::base::columnar::{Kind, ParquetReader};
use crate::base::number::push_exact;

/// The most rows that the layout is detected from.
const FIRST_ROWS: usize = 1000;
/// About this much text is written at a time. A whole batch of long texts could take gigabytes.
const PIECE_BYTES: usize = 64 << 10;

/// Returns the header and the first rows of the current batch.
pub(super) fn first_records(file: &ParquetReader) -> Vec<StringRecord> {
    let rows = (0..file.rows.min(FIRST_ROWS)).map(|row| record(file, row));
    std::iter::once(header(file)).chain(rows).collect()
}

fn header(file: &ParquetReader) -> StringRecord {
    let heading = |name: &str| {
        let mut heading = String::new();
        push_text(&mut heading, name);
        heading
    };
    file.fields
        .iter()
        .map(|field| heading(&field.name))
        .collect()
}

fn record(file: &ParquetReader, row: usize) -> StringRecord {
    let (mut record, mut text) = (StringRecord::new(), String::new());
    for column in 0..file.fields.len() {
        text.clear();
        push_cell(&mut text, file, column, row);
        record.push_field(&text);
    }
    record
}

/// Appends a cell, or nothing for a null.
pub(super) fn push_cell(
    text: &mut String,
    file: &ParquetReader,
    column: usize,
    row: usize,
) -> Option<()> {
    let cells = &file.cells[column];
    let format = match file.fields[column].kind {
        Kind::Text => return cells.text(row).map(|cell| push_text(text, cell)),
        Kind::Number | Kind::Duration => {
            return cells.number(row).map(|cell| push_number(text, cell));
        }
        Kind::Timestamp { is_utc: true } => "%FT%T%.fZ",
        Kind::Timestamp { is_utc: false } => "%FT%T%.f",
        Kind::Date => "%F",
        Kind::TimeOfDay => "%T%.f",
    };
    write!(text, "{}", timestamp(cells.micros(row)?).strftime(format)).ok()
}

/// Keeps a leading apostrophe, which the CSV reader would take for a guard.
fn push_text(text: &mut String, cell: &str) {
    text.extend([if cell.starts_with('\'') { "'" } else { "" }, cell]);
}

fn push_number(text: &mut String, number: f64) {
    if number == f64::INFINITY {
        text.push('+');
    }
    push_exact(text, number);
    // With three decimals it could be taken for thousands.
    if text
        .rsplit_once('.')
        .is_some_and(|(_, rest)| rest.len() == 3 && !rest.contains('e'))
    {
        text.push('0');
    }
}

/// A table as a stream of CSV.
pub(super) struct CsvText {
    batches: Batches,
    has_header: bool,
    /// The rows of the current batch that have yet to be written.
    unwritten: Range<usize>,
    text: Cursor<Vec<u8>>,
}

impl CsvText {
    pub fn new(batches: Batches) -> Self {
        Self {
            batches,
            has_header: false,
            unwritten: 0..0,
            text: Cursor::default(),
        }
    }

    fn next_piece(&mut self) -> anyhow::Result<()> {
        let mut rows = csv::Writer::from_writer(Vec::new());
        if !std::mem::replace(&mut self.has_header, true) {
            rows.write_record(&header(&self.batches.file))?;
        } else if self.unwritten.is_empty() && self.batches.advance()? {
            self.unwritten = 0..self.batches.file.rows;
        }
        while rows.get_ref().len() < PIECE_BYTES
            && let Some(row) = self.unwritten.next()
        {
            rows.write_record(&record(&self.batches.file, row))?;
        }
        self.text = Cursor::new(rows.into_inner()?);
        Ok(())
    }
}

impl Read for CsvText {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.text.fill_buf()?.is_empty() {
            self.next_piece()
                .map_err(|error| io::Error::other(format!("{error:#}")))?;
        }
        self.text.read(buffer)
    }
}
