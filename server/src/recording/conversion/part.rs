//! Replaces one CSV file by a Parquet file, so that at every moment one of the two holds all of its rows.
//!
//! The Parquet file is written under a hidden name, synced, and compared with the CSV file row by row. Then it is
//! renamed, the folder is synced, and the CSV file is removed. A crash leaves the CSV file, and the work is done again.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use super::csv_rows::{CsvRows, Row};
use crate::base::columnar::{Cells, ParquetReader, ParquetWriter};
use crate::recording::files::converted_path;
use crate::recording::format::PARQUET_COLUMNS;

/// The daemons that share a folder convert in turn, under this lock. It is never removed, since that would let two
/// of them lock different files.
const LOCK_NAME: &str = ".conversion.lock";
const TEMPORARY_NAME: &str = ".conversion.tmp";

/// Converts the closed sample file `csv`, unless it is gone. A file that can never be converted gives an error of the
/// kind `InvalidData`.
pub(super) fn convert(csv: &Path) -> io::Result<()> {
    if !fs::exists(csv)? {
        return Ok(());
    }
    let lock = csv.with_file_name(LOCK_NAME);
    let lock = File::create_new(&lock).or_else(|_| File::options().write(true).open(&lock))?;
    lock.lock()?;
    let temporary = csv.with_file_name(TEMPORARY_NAME);
    fs::remove_file(&temporary).ok();
    let outcome = replace(csv, &temporary);
    fs::remove_file(&temporary).ok();
    match outcome {
        // Another daemon was first, or the user has removed the run.
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

fn replace(csv: &Path, temporary: &Path) -> io::Result<()> {
    let original = fs::metadata(csv)?;
    // A crash between creating a file and writing its header leaves it empty.
    if original.len() == 0 {
        return Ok(());
    }
    let file = File::create_new(temporary)?;
    // FAT and some network file systems have no permissions.
    file.set_permissions(original.permissions()).ok();
    write(CsvRows::open(csv)?, &file)?;
    file.sync_all()?;
    drop(file);
    if !reads_back_equal(CsvRows::open(csv)?, temporary)?
        || fs::metadata(csv)?.len() != original.len()
    {
        return Err(io::Error::other("its replacement reads back differently"));
    }
    fs::rename(temporary, converted_path(csv))?;
    #[cfg(unix)]
    match File::open(csv.with_file_name("."))?.sync_all() {
        // Some network file systems cannot sync a folder.
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::InvalidInput | ErrorKind::Unsupported
            ) => {}
        synced => synced?,
    }
    fs::remove_file(csv)
}

fn write(mut rows: CsvRows, file: &File) -> io::Result<()> {
    let lateness_columns = if rows.has_lateness { 2 } else { 0 };
    let mut table = ParquetWriter::new(file, &PARQUET_COLUMNS[..4 + lateness_columns])?;
    let mut texts_added = 0;
    while let Some(row) = rows.next_row()? {
        for text in &rows.texts[texts_added..] {
            table.add_text(text);
        }
        texts_added = rows.texts.len();
        table.integer(Some(row.time));
        table.text(Some(row.channel));
        table.number(Some(row.raw));
        table.text(row.unit);
        for &micros in &row.lateness[..lateness_columns] {
            table.integer(micros);
        }
        table.end_row()?;
    }
    table.finish()
}

fn reads_back_equal(mut rows: CsvRows, parquet: &Path) -> io::Result<bool> {
    let mut table = ParquetReader::open(parquet).map_err(io::Error::other)?;
    while table.advance().map_err(io::Error::other)? {
        for index in 0..table.rows {
            let row = rows.next_row()?;
            if !row.is_some_and(|row| is_equal(&row, &rows.texts, &table.cells, index)) {
                return Ok(false);
            }
        }
    }
    Ok(rows.next_row()?.is_none())
}

fn is_equal(row: &Row, texts: &[String], cells: &[Cells], index: usize) -> bool {
    let [time, channel, value, unit, lateness @ ..] = cells else {
        return false;
    };
    let text = |id: u32| &*texts[id as usize];
    let micros = |column: usize| Some(lateness.get(column)?.number(index)? as i64);
    time.micros(index) == Some(row.time)
        && channel.text(index) == Some(text(row.channel))
        && value.number(index).map(f64::to_bits) == Some(row.raw.to_bits())
        && unit.text(index) == row.unit.map(text)
        && [micros(0), micros(1)] == row.lateness
}
