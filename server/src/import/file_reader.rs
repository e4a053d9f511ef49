//! Chooses the reader for a file by its content, and gives the three readers one interface.

use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use indicatif::ProgressBar;

use super::capture::PortCapture;
use super::detect::detect;
use super::record::OwnedRecord;
use super::sorted::SortedTable;
use super::source::LogSource;
use super::table::CsvTable;
use super::text;
use crate::model::config::Config;

pub(super) enum FileReader {
    Table(Box<CsvTable>),
    Sorted(Box<SortedTable>),
    Capture(Box<PortCapture>),
}

impl FileReader {
    /// Opens a file. `config` is given unless it belongs to a recording, and supplies the spelling of
    /// channel names.
    pub fn open(
        path: &Path,
        log: &LogSource,
        config: Option<&Arc<Config>>,
        progress: &ProgressBar,
    ) -> anyhow::Result<Self> {
        let mut rest = text::open(path, log.flags.options.encoding, progress)?;
        let (start, whole_lines) = text::beginning(&mut rest)?;
        let (beginning, encoding) = (&start[..whole_lines], log.flags.options.encoding);
        let layout = detect(beginning, &log.flags);
        if let Some(config) = config {
            let can = log.flags.can.reader(beginning, layout.is_ok(), encoding)?;
            let has_records = || {
                let trial = Box::new(Cursor::new(beginning.to_vec()));
                PortCapture::new(trial, None, log, config).advance()
            };
            if can.is_some() || layout.is_err() && has_records()? {
                let whole = Box::new(Cursor::new(start).chain(rest));
                return Ok(Self::Capture(Box::new(PortCapture::new(
                    whole, can, log, config,
                ))));
            }
        }
        let layout = layout?;
        let table = CsvTable::new(path, layout, (start, rest), &log.flags.options, config)?;
        Ok(match table.is_unsorted() {
            true => Self::Sorted(Box::new(SortedTable::of(table)?)),
            false => Self::Table(Box::new(table)),
        })
    }

    /// Moves to the next row or record. Returns `false` at the end of the file.
    #[inline]
    pub fn advance(&mut self) -> anyhow::Result<bool> {
        match self {
            Self::Table(table) => table.advance(),
            Self::Sorted(sorted) => sorted.advance(),
            Self::Capture(capture) => capture.advance(),
        }
    }

    /// Returns the current time, and whether it is elapsed time rather than since 1970.
    #[inline]
    pub fn time(&self) -> (i64, bool) {
        match self {
            Self::Table(table) => (table.time, table.times.is_elapsed),
            Self::Sorted(sorted) => (sorted.time, sorted.is_elapsed),
            Self::Capture(capture) => (capture.time, capture.times.is_elapsed),
        }
    }

    /// Returns notes on what was skipped or assumed.
    pub fn remarks(&self) -> &[String] {
        match self {
            Self::Table(table) => &table.remarks,
            Self::Sorted(sorted) => &sorted.remarks,
            Self::Capture(capture) => &capture.remarks,
        }
    }

    /// Returns the current record, or `None` for a table that is streamed row by row.
    #[inline]
    pub fn record(&self) -> Option<&OwnedRecord> {
        match self {
            Self::Table(_) => None,
            Self::Sorted(sorted) => Some(&sorted.record),
            Self::Capture(capture) => Some(&capture.record),
        }
    }
}
