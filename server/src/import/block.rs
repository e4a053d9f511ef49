//! Parsed rows of a table, in the form in which a reader hands them to the player.
//!
//! A block has thousands of rows, and names each channel once. So a file can be parsed on another thread, and a
//! sample costs no look-up by name.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use crate::decode::{Overload, Reading, Sample};
use crate::recording::format::RowTiming;

/// A block of this many samples fits in the processor's cache.
const USUAL_SAMPLES: usize = 1 << 14;
/// A block with many series is larger, so that naming them stays a small part of the work.
const SAMPLES_A_SERIES: usize = 32;
const MAX_SAMPLES: usize = 1 << 18;

/// A source's own note of where it stands between two blocks.
pub(super) type Bookmark = Arc<dyn Any + Send + Sync>;

/// A file that is read a block at a time.
pub(super) trait BlockSource: Send {
    /// Adds the next rows to the empty `block`, until it [is full](RowBlock::is_full) or about so. Returns `false` at
    /// the end of the file. Rows that were added are played even if it returns `false` or an error.
    fn fill(&mut self, block: &mut RowBlock) -> anyhow::Result<bool>;

    /// Returns notes on what was skipped or assumed so far.
    fn remarks(&self) -> &[String];

    /// Returns what [`Self::seek`] needs, beside a row's number, to come back to the next block.
    fn bookmark(&self) -> Option<Bookmark> {
        None
    }

    /// Skips ahead in a file that was just opened, at most to row number `row`, which counts from 0. `bookmark` was
    /// made at that row. Returns the number of the row that comes next.
    fn seek(&mut self, _row: u64, _bookmark: Option<&Bookmark>) -> anyhow::Result<u64> {
        Ok(0)
    }
}

/// A channel, and the unit that its samples came with.
pub(super) struct Series {
    pub name: Arc<str>,
    pub unit: Option<Box<str>>,
}

/// A sample of one of a block's series.
#[derive(Clone, Copy)]
pub(super) struct BlockSample {
    pub series: u32,
    /// The value, NaN for a fault, or [the code](Overload::code) of an overload.
    pub raw: f64,
}

impl BlockSample {
    #[inline(always)]
    pub fn reading(self) -> Reading {
        if self.raw.abs() < Overload::Unsigned.code() {
            return Reading::Value(self.raw);
        }
        Overload::from_code(self.raw).map_or(Reading::of(self.raw), Reading::Overload)
    }
}

/// Returns the number that stands for `reading` in a [`BlockSample`].
#[inline(always)]
pub(super) fn raw_of(reading: Reading) -> f64 {
    match reading {
        Reading::Value(value) => value,
        Reading::Overload(overload) => overload.code(),
        _ => f64::NAN,
    }
}

/// Consecutive rows of one file.
#[derive(Default)]
pub(super) struct RowBlock {
    /// Whether each row is a whole record. Otherwise it is one sample.
    pub is_wide: bool,
    /// Whether the times count from the file's own zero, and not from 1970.
    pub is_elapsed: bool,
    pub series: Vec<Series>,
    by_name: HashMap<Arc<str>, u32>,
    pub samples: Vec<BlockSample>,
    /// Each row's time, and the end of its samples.
    rows: Vec<(i64, u32)>,
    /// Each row's full timing. It is empty unless the file is a recording with the lateness columns.
    timings: Vec<RowTiming>,
    /// What is wrong with a cell of the last row. It is an error only if that row is played.
    pub bad_cell: Option<anyhow::Error>,
}

impl RowBlock {
    /// Empties the block, and keeps its memory.
    pub fn clear(&mut self) {
        self.series.clear();
        self.by_name.clear();
        self.samples.clear();
        self.rows.clear();
        self.timings.clear();
        self.bad_cell = None;
    }

    /// Returns the index of a series in this block, and adds the series if it is new.
    pub fn series_index(&mut self, name: &str, unit: Option<&str>) -> u32 {
        match self.by_name.get(name) {
            Some(&index) if self.series[index as usize].unit.as_deref() == unit => index,
            _ => {
                let (index, name) = (self.series.len() as u32, Arc::<str>::from(name));
                self.by_name.insert(name.clone(), index);
                let unit = unit.map(Box::from);
                self.series.push(Series { name, unit });
                index
            }
        }
    }

    /// Adds a sample to the row that is being read.
    #[inline(always)]
    pub fn push(&mut self, series: u32, raw: f64) {
        self.samples.push(BlockSample { series, raw });
    }

    /// Ends a row. `time` is in microseconds, and never decreases. With a `timing`, which all rows of a file have or
    /// none, it is when the bench processed the row.
    #[inline(always)]
    pub fn end_row(&mut self, time: i64, timing: Option<RowTiming>) {
        self.rows.push((time, self.samples.len() as u32));
        if let Some(timing) = timing {
            self.timings.push(timing);
        }
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        let size = self.samples.len().max(self.rows.len());
        size >= USUAL_SAMPLES && size >= (self.series.len() * SAMPLES_A_SERIES).min(MAX_SAMPLES)
    }

    /// Returns the number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub fn time(&self, row: usize) -> i64 {
        self.rows[row].0
    }

    #[inline]
    pub fn timing(&self, row: usize) -> Option<RowTiming> {
        self.timings.get(row).copied()
    }

    #[inline]
    pub fn samples_of(&self, row: usize) -> &[BlockSample] {
        self.samples_in(row..row + 1)
    }

    #[inline]
    pub fn samples_in(&self, rows: Range<usize>) -> &[BlockSample] {
        let start_of = |row: usize| row.checked_sub(1).map_or(0, |above| self.rows[above].1);
        &self.samples[start_of(rows.start) as usize..start_of(rows.end) as usize]
    }

    /// Returns the rows of each record from row `first` on that is known to end before the block's last row. The block
    /// must have no timings, so that a long table's record is the rows that share a time.
    #[inline]
    pub fn records_from(&self, mut first: usize) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(move || {
            let (time, _) = *self.rows.get(first)?;
            let mut later = self.rows[first + 1..].iter();
            let end = first + 1 + later.position(|row| self.is_wide || row.0 != time)?;
            Some(std::mem::replace(&mut first, end)..end)
        })
    }

    /// Returns `sample` with its name and unit.
    pub fn named(&self, sample: BlockSample) -> Sample<'_> {
        let Series { name, unit } = &self.series[sample.series as usize];
        Sample {
            name,
            reading: sample.reading(),
            unit: unit.as_deref(),
        }
    }
}
