//! The layout of a CSV file: its separator, its header, and which columns hold the time and the values.

use std::ops::RangeInclusive;

use csv::StringRecord;
use jiff::tz::TimeZone;

use super::time_cell::{TimeCell, offset_in_heading};
use super::time_column::TimeColumn;
use crate::decode::TimeUnit;

/// The time base of evenly spaced rows, in seconds.
#[derive(Clone, Copy)]
pub(super) struct FixedInterval {
    pub start: f64,
    pub increment: f64,
}

/// How a log's rows are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum TableShape {
    /// One row per sample, as in a recording. The fields are column indices.
    Long {
        channel: usize,
        value: usize,
        unit: Option<usize>,
    },
    /// A column for each channel.
    #[default]
    Wide,
}

/// The layout of a CSV file, as detected from its first rows.
#[derive(Default)]
pub(super) struct TableLayout {
    pub separator: u8,
    pub shape: TableShape,
    pub time_column: usize,
    /// Whether the time column has only the date, and the next one the time of day.
    pub has_clock_column: bool,
    /// The unit of the column after the time, if that holds fractions of a second.
    pub fraction: Option<TimeUnit>,
    /// The start and the interval that give the times, if the time column is empty or only numbers the rows.
    pub steps: Option<FixedInterval>,
    /// Whether the rows may come in any order.
    pub is_unsorted: bool,
    /// In a long table, the columns that are joined to form the channel's name.
    pub name_parts: Vec<usize>,
    /// Whether a row may have a comment after its last column.
    pub has_comments: bool,
    pub has_no_thousands: bool,
    pub header: StringRecord,
    /// A row of units under the header.
    pub units: Option<StringRecord>,
    /// The number of CSV records before the first row of data.
    pub preamble: usize,
    /// The first rows of data.
    pub rows: Vec<StringRecord>,
}

/// Makes a CSV reader. Detection and reading both use it, so that they split cells alike.
pub(super) fn csv_reader<R: std::io::Read>(input: R, separator: u8) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(separator);
    builder.buffer_capacity(64 << 10).from_reader(input)
}

pub(super) fn is_blank(record: &StringRecord) -> bool {
    record.iter().all(|cell| cell.trim().is_empty())
}

impl TableLayout {
    /// Makes the default layout: a wide table with the time first, whose data starts at `records[preamble]`.
    pub fn plain(
        separator: u8,
        header: &StringRecord,
        records: &[StringRecord],
        preamble: usize,
    ) -> Self {
        Self {
            separator,

            header: header.clone(),

            preamble,
            rows: records[preamble..].to_vec(),
            ..Self::default()
        }
    }

    /// Treats the column after the time as fractions of a second only if `times` are dates with whole
    /// seconds.
    pub fn settle_fraction(&mut self, times: &TimeColumn) {
        let parsed = |row: &StringRecord| TimeCell::of(row.get(self.time_column)?);
        let first = self.rows.iter().find_map(parsed);
        if !first.is_some_and(|first| times.is_dated_to_the_second(first)) {
            self.fraction = None;
        }
    }

    pub fn time_columns(&self) -> RangeInclusive<usize> {
        self.time_column
            ..=self.time_column + usize::from(self.has_clock_column || self.fraction.is_some())
    }

    /// Returns the time zone for times without an offset: the one in their heading, or else the system's.
    pub fn zone(&self) -> TimeZone {
        std::iter::once(&self.header)
            .chain(&self.units)
            .flat_map(|row| self.time_columns().filter_map(|column| row.get(column)))
            .find_map(offset_in_heading)
            .map_or_else(TimeZone::system, TimeZone::fixed)
    }
}
