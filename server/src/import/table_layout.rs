//! The layout of a CSV file: its separator, its header, and which columns hold the time and the values.

use csv::StringRecord;
use jiff::tz::TimeZone;

use super::time_cell::offset_in_heading;
use crate::decode::TimeUnit;

pub(super) const SEPARATORS: [u8; 4] = *b"\t;,|";

/// A column with the fractions of the time column's whole seconds.
#[derive(Clone, Copy)]
pub(super) struct FractionColumn {
    pub column: usize,
    pub unit: TimeUnit,
}

impl FractionColumn {
    /// Returns the microseconds in `cell`, if they are less than a second.
    pub fn micros(self, cell: &str) -> Option<i64> {
        let count = match self.unit {
            TimeUnit::S => cell.trim().replace(',', ".").parse().ok()?,
            _ => f64::from(cell.trim().parse::<u32>().ok()?),
        };
        let micros = count * self.unit.micros();
        (0.0..1e6).contains(&micros).then(|| micros.round() as i64)
    }
}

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
    /// The column with the time of day, if the time column has only the date.
    pub clock_column: Option<usize>,
    pub fraction: Option<FractionColumn>,
    /// A note for the user on the choice of the time column.
    pub remark: Option<String>,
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

    pub fn time_columns(&self) -> impl Iterator<Item = usize> + use<> {
        let fraction = self.fraction.map(|fraction| fraction.column);
        let columns = [Some(self.time_column), self.clock_column, fraction];
        columns.into_iter().flatten()
    }

    /// Returns the number of cells below which a last row without a line ending is cut short.
    pub fn whole_row_width(&self) -> usize {
        let earlier = self.rows.split_last().map_or(&[][..], |(_, rows)| rows);
        // A header may end in a separator, or name a column of comments, that the rows lack.
        let named = self.header.iter().filter(|cell| !cell.trim().is_empty());
        let widest = earlier.iter().map(StringRecord::len).max();
        match self.shape {
            TableShape::Wide => widest.unwrap_or(named.count()).min(self.header.len()),
            TableShape::Long { .. } => self.header.len(),
        }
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
