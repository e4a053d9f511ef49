//! Reads a recording's sample file.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::batches::{Batches, LongSeries};
use crate::import::block::{BlockSource, Bookmark, RowBlock};
use crate::recording::format::{PARQUET_COLUMNS, RowTiming};

/// The time of the last row, and its timing if the file has the lateness columns.
#[derive(Clone, Copy)]
struct LastRow(i64, Option<RowTiming>);

pub(super) struct RecordedRows {
    batches: Batches,
    last: LastRow,
}

impl RecordedRows {
    pub fn new(batches: Batches) -> Result<Self> {
        let fields = &batches.file.fields;
        let mut pairs = fields.iter().zip(PARQUET_COLUMNS);
        ensure!(
            matches!(fields.len(), 4 | 6)
                && pairs.all(
                    |(field, (name, column))| field.name == name && field.kind == column.kind()
                ),
            "it does not have the columns of a recording"
        );
        Ok(Self {
            batches,
            last: LastRow(i64::MIN, None),
        })
    }
}

impl BlockSource for RecordedRows {
    fn fill(&mut self, block: &mut RowBlock) -> Result<bool> {
        (block.is_wide, block.is_elapsed) = (false, false);
        if !self.batches.advance()? {
            return Ok(false);
        }
        let (file, LastRow(latest, timing)) = (&self.batches.file, &mut self.last);
        let (times, values) = (&file.cells[0], &file.cells[2]);
        let mut series = LongSeries::new(&file.cells[1], Some(&file.cells[3]));
        for row in 0..file.rows {
            let time = times.micros(row).context("a row has no time")?;
            if let [late, waited] = &file.cells[4..] {
                let [late, waited] =
                    [late, waited].map(|cells| cells.number(row).map(|micros| micros as i64));
                *timing = Some(RowTiming::of_lateness(time, late, waited, *timing));
            }
            *latest = timing.map_or(time, |timing| timing.taken).max(*latest);
            let series = series.of(row, block, None)?;
            block.push(series, values.number(row).unwrap_or(f64::NAN));
            block.end_row(*latest, *timing);
        }
        Ok(true)
    }

    fn remarks(&self) -> &[String] {
        &[]
    }

    fn bookmark(&self) -> Option<Bookmark> {
        Some(Arc::new(self.last))
    }

    fn seek(&mut self, row: u64, bookmark: Option<&Bookmark>) -> Result<u64> {
        // A bookmark of another type was made while the file was still CSV.
        let Some(&last) = bookmark.and_then(|it| it.downcast_ref()) else {
            return Ok(0);
        };
        self.last = last;
        self.batches.seek(row).map(|()| row)
    }
}
