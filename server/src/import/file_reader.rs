//! Chooses the reader for a file by its content, and gives the three readers one interface.

use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use indicatif::ProgressBar;

use super::block_rows::BlockRows;
use super::capture::PortCapture;
use super::detect::detect;
use super::parquet::{self, ParquetLog};
use super::record::OwnedRecord;
use super::sorted::SortedTable;
use super::source::LogSource;
use super::table::{CsvTable, TableText};
use super::text::{self, Text};
use crate::model::config::Config;

pub(super) enum FileReader {
    Rows(Box<BlockRows>),
    Sorted(Box<SortedTable>),
    Capture(Box<PortCapture>),
}

impl FileReader {
    /// Reads `bytes`, which are the file at `path`. `config` is given unless it belongs to a recording, and supplies
    /// the spelling of channel names.
    pub fn open(
        path: &Path,
        bytes: Text,
        log: &LogSource,
        config: Option<&Arc<Config>>,
    ) -> anyhow::Result<Self> {
        let encoding = log.flags.options.encoding;
        let (mut rest, offset) = text::unchecked(bytes, encoding)?;
        let (start, whole_lines) = text::beginning(&mut rest)?;
        let beginning = String::from_utf8_lossy(&start[..whole_lines]);
        let beginning = beginning.as_bytes();
        let layout = detect(beginning, &log.flags);
        if let Some(config) = config {
            let can = log.flags.can.reader(beginning, layout.is_ok(), encoding)?;
            let has_records = || {
                let trial = Box::new(Cursor::new(beginning.to_vec()));
                PortCapture::new(trial, None, log, config).advance()
            };
            if can.is_some() || layout.is_err() && has_records()? {
                let whole = text::decoded(Cursor::new(start).chain(rest), None);
                return Ok(Self::Capture(Box::new(PortCapture::new(
                    whole, can, log, config,
                ))));
            }
        }
        let layout = layout?;
        let text = TableText {
            start,
            rest,
            offset,
        };
        Self::of_table(CsvTable::new(
            path,
            layout,
            text,
            &log.flags.options,
            config,
        )?)
    }

    /// Like [`Self::open`], for a Parquet file.
    pub fn open_parquet(
        path: &Path,
        log: &LogSource,
        config: Option<&Arc<Config>>,
        progress: &ProgressBar,
    ) -> anyhow::Result<Self> {
        match parquet::open(path, log, config, progress)? {
            ParquetLog::Typed(source) => Ok(Self::Rows(Box::new(BlockRows::new(source)))),
            ParquetLog::Text(table) => Self::of_table(*table),
        }
    }

    fn of_table(table: CsvTable) -> anyhow::Result<Self> {
        Ok(match table.is_unsorted() {
            true => Self::Sorted(Box::new(SortedTable::of(table)?)),
            false => Self::Rows(Box::new(BlockRows::new(Box::new(table)))),
        })
    }

    /// Moves to the next row or record. Returns `false` at the end of the file.
    #[inline]
    pub fn advance(&mut self) -> anyhow::Result<bool> {
        match self {
            Self::Rows(rows) => rows.advance(),
            Self::Sorted(sorted) => sorted.advance(),
            Self::Capture(capture) => capture.advance(),
        }
    }

    /// Returns the current time, and whether it is elapsed time rather than since 1970.
    #[inline]
    pub fn time(&self) -> (i64, bool) {
        match self {
            Self::Rows(rows) => (rows.time(), rows.is_elapsed()),
            Self::Sorted(sorted) => (sorted.time, sorted.is_elapsed),
            Self::Capture(capture) => (capture.time, capture.times.is_elapsed),
        }
    }

    /// Returns notes on what was skipped or assumed.
    pub fn remarks(&self) -> &[String] {
        match self {
            Self::Rows(rows) => &rows.remarks,
            Self::Sorted(sorted) => &sorted.remarks,
            Self::Capture(capture) => &capture.remarks,
        }
    }

    /// Returns the current record, or `None` for a table that is streamed row by row.
    #[inline]
    pub fn record(&self) -> Option<&OwnedRecord> {
        match self {
            Self::Rows(_) => None,
            Self::Sorted(sorted) => Some(&sorted.record),
            Self::Capture(capture) => Some(&capture.record),
        }
    }
}
