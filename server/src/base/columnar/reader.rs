//! Reads a Parquet file a batch of rows at a time.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use parquet::column::reader::ColumnReader;
use parquet::file::reader::{FileReader, SerializedFileReader};

use super::cells::Cells;
use super::checksum::is_intact;
use super::schema::{Field, fields};

/// As many as a spreadsheet has.
const MAX_COLUMNS: usize = 16_384;
/// The cells in a batch, which fit in the processor's cache.
const BATCH_CELLS: usize = 1 << 16;
const MIN_BATCH_ROWS: usize = 32;

/// Returns whether the file is called `.parquet`, or begins and ends as such a file does.
pub(crate) fn is_parquet(path: &Path) -> bool {
    let has_marks = || -> io::Result<bool> {
        let (mut file, mut marks) = (File::open(path)?, [0; 8]);
        file.read_exact(&mut marks[..4])?;
        file.seek(SeekFrom::End(-4))?;
        file.read_exact(&mut marks[4..])?;
        Ok(&marks == b"PAR1PAR1")
    };
    let is_named = path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("parquet"));
    is_named || path.is_file() && has_marks().unwrap_or(false)
}

pub(crate) struct ParquetReader {
    file: SerializedFileReader<File>,
    bytes: u64,
    pub fields: Vec<Field>,
    /// The names of the columns that are not among [`Self::fields`], such as lists.
    pub unreadable: Vec<String>,
    /// The current batch, by field.
    pub cells: Vec<Cells>,
    /// The number of rows in the current batch, and the number before it.
    pub rows: usize,
    pub rows_before: u64,
    next_group: usize,
    readers: Vec<ColumnReader>,
    left_in_group: u64,
}

impl ParquetReader {
    /// Opens a file, positioned before its first batch.
    pub fn open(path: &Path) -> Result<Self> {
        let handle = File::open(path)?;
        let file = guarded(|| Ok(SerializedFileReader::new(handle.try_clone()?)?))
            .context("it is not a whole Parquet file")?;
        let footer = file.metadata().file_metadata();
        ensure!(
            footer.schema_descr().num_columns() <= MAX_COLUMNS,
            "it has more than {MAX_COLUMNS} columns: split them over several files"
        );
        ensure!(
            is_intact(&handle, footer)?,
            "it is damaged: its checksum is wrong"
        );
        let (fields, unreadable) = fields(footer);
        Ok(Self {
            file,
            bytes: handle.metadata()?.len(),
            cells: fields.iter().map(|_| Cells::default()).collect(),
            fields,
            unreadable,
            rows: 0,
            rows_before: 0,
            next_group: 0,
            readers: Vec::new(),
            left_in_group: 0,
        })
    }

    /// Reads the next batch. Returns `false` at the end of the file.
    pub fn advance(&mut self) -> Result<bool> {
        self.rows_before += std::mem::take(&mut self.rows) as u64;
        guarded(|| self.read_batch())
            .with_context(|| format!("cannot read from row {} on", self.rows_before + 1))
    }

    /// Makes the next batch begin at `row`, which counts from 0.
    pub fn seek(&mut self, row: u64) -> Result<()> {
        (self.rows, self.rows_before) = (0, row);
        (self.next_group, self.left_in_group) = (0, 0);
        let mut skipped = row;
        for group in self.file.metadata().row_groups() {
            let Some(rest) = skipped.checked_sub(group.num_rows().try_into()?) else {
                break;
            };
            (skipped, self.next_group) = (rest, self.next_group + 1);
        }
        guarded(|| {
            if self.enter_group()? {
                self.left_in_group -= skipped;
                for reader in &mut self.readers {
                    skip(reader, skipped.try_into()?)?;
                }
            }
            Ok(())
        })
    }

    /// Moves to the next row group if this one has no rows left. Returns `false` if there is none.
    fn enter_group(&mut self) -> Result<bool> {
        while self.left_in_group == 0 {
            if self.next_group == self.file.num_row_groups() || self.fields.is_empty() {
                return Ok(false);
            }
            let group = self.file.get_row_group(self.next_group)?;
            let readers = self
                .fields
                .iter()
                .map(|it| group.get_column_reader(it.position));
            self.readers = readers.collect::<Result<_, _>>()?;
            self.left_in_group = group.metadata().num_rows().try_into()?;
            self.next_group += 1;
        }
        Ok(true)
    }

    fn read_batch(&mut self) -> Result<bool> {
        if !self.enter_group()? {
            return Ok(false);
        }
        let usual = (BATCH_CELLS / self.fields.len()).max(MIN_BATCH_ROWS);
        let rows = self.left_in_group.min(usual as u64) as usize;
        for ((cells, reader), field) in self
            .cells
            .iter_mut()
            .zip(&mut self.readers)
            .zip(&self.fields)
        {
            cells.read(reader, field, rows)?;
        }
        (self.rows, self.left_in_group) = (rows, self.left_in_group - rows as u64);
        Ok(true)
    }

    /// Returns the share of the file's bytes that the current batch stands for.
    pub fn batch_bytes(&self) -> u64 {
        let all = self.file.metadata().file_metadata().num_rows().max(1) as f64;
        let bytes_before = |row: u64| (row as f64 / all * self.bytes as f64) as u64;
        bytes_before(self.rows_before + self.rows as u64) - bytes_before(self.rows_before)
    }
}

fn skip(reader: &mut ColumnReader, rows: usize) -> parquet::errors::Result<usize> {
    match reader {
        ColumnReader::BoolColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::Int32ColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::Int64ColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::Int96ColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::FloatColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::DoubleColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::ByteArrayColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => reader.skip_records(rows),
    }
}

/// Runs a step of the `parquet` crate, which may panic on a damaged file.
fn guarded<T>(step: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| Err(anyhow!("it is damaged")))
}
