//! Steps through a file's batches of rows, and finds the series of a long table's rows.

use std::path::Path;

use anyhow::Result;
use indicatif::ProgressBar;

use crate::base::columnar::{Cells, ParquetReader};
use crate::import::block::RowBlock;
use crate::import::columns::{check_name, is_valid_unit};
use crate::import::names::KnownNames;

pub(super) struct Batches {
    pub file: ParquetReader,
    progress: ProgressBar,
    /// Whether the file's current batch is still to be played.
    is_peeked: bool,
}

impl Batches {
    pub fn open(path: &Path, progress: &ProgressBar) -> Result<Self> {
        Ok(Self {
            file: ParquetReader::open(path)?,
            progress: progress.clone(),
            is_peeked: false,
        })
    }

    /// Reads the first batch, which [`Self::advance`] then moves to. Returns whether there is one.
    pub fn peek(&mut self) -> Result<bool> {
        self.is_peeked = self.advance()?;
        Ok(self.is_peeked)
    }

    /// Moves to the next batch. Returns `false` at the end of the file.
    pub fn advance(&mut self) -> Result<bool> {
        if std::mem::take(&mut self.is_peeked) {
            return Ok(true);
        }
        let has_more = self.file.advance()?;
        self.progress.inc(self.file.batch_bytes());
        Ok(has_more)
    }

    /// Returns the number of the next batch's first row.
    pub fn next_row(&self) -> u64 {
        self.file.rows_before
            + if self.is_peeked {
                0
            } else {
                self.file.rows as u64
            }
    }

    /// Makes the next batch begin at `row`.
    pub fn seek(&mut self, row: u64) -> Result<()> {
        self.is_peeked = false;
        self.file.seek(row)
    }
}

/// The series of one batch of a long table.
pub(super) struct LongSeries<'a> {
    channels: &'a Cells,
    units: Option<&'a Cells>,
    /// For each text among the channels, the unit that it last came with and their series.
    known: Vec<Option<(Option<usize>, u32)>>,
}

impl<'a> LongSeries<'a> {
    pub fn new(channels: &'a Cells, units: Option<&'a Cells>) -> Self {
        Self {
            channels,
            units,
            known: vec![None; channels.texts.len()],
        }
    }

    /// Returns the series of a row in `block`. `names` gives the bench file's spelling.
    #[inline]
    pub fn of(
        &mut self,
        row: usize,
        block: &mut RowBlock,
        names: Option<&mut KnownNames>,
    ) -> Result<u32> {
        let channel = self.channels.text_id(row);
        let unit_id = self.units.and_then(|units| units.text_id(row));
        if let Some((unit, series)) = channel.and_then(|channel| self.known[channel])
            && unit == unit_id
        {
            return Ok(series);
        }
        let name = self.channels.text(row).unwrap_or_default();
        check_name(name)?;
        let unit = self.units.and_then(|units| units.text(row));
        let unit = unit.filter(|unit| is_valid_unit(unit));
        let series = block.series_index(
            names.map_or(name, |names| names.canonical_cached(name)),
            unit,
        );
        if let Some(channel) = channel {
            self.known[channel] = Some((unit_id, series));
        }
        Ok(series)
    }
}
