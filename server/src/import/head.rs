//! Finds the separator, the header and the columns in the beginning of a log.

use std::ops::RangeInclusive;

use anyhow::bail;
use csv::StringRecord;
use jiff::tz::TimeZone;

use super::layouts::{self, Steps};
use super::number::Cell;
use super::time::TimeColumn;
use super::written::{Written, offset_in_heading};
use crate::decode::{
    TimeUnit, bracketed_unit, is_common_unit, is_plainly_time, mentions_time,
    mentions_time_or_its_unit, split_heading,
};

const SEPARATORS: [u8; 4] = *b"\t;,|";

/// How a log's rows are laid out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    /// A row for each sample, as in a recording; these are its columns.
    Long {
        channel: usize,
        value: usize,
        unit: Option<usize>,
    },
    /// A column for each channel.
    Wide,
}

pub(super) struct Head {
    pub separator: u8,
    pub shape: Shape,
    pub time_column: usize,
    /// Whether the time column has only the date, and the next one the time of day.
    pub has_clock_column: bool,
    /// What the column after the time counts, if it holds the rest of a second.
    pub fraction: Option<TimeUnit>,
    /// The times, if the time column is empty or only numbers the rows.
    pub steps: Option<Steps>,
    /// Whether the rows may come in any order.
    pub is_unsorted: bool,
    /// The columns of a long table that make a name together.
    pub name_parts: Vec<usize>,
    /// Whether a row may have words beyond its last column.
    pub has_comments: bool,
    pub has_no_thousands: bool,
    pub header: StringRecord,
    /// A row of units under the header.
    pub units: Option<StringRecord>,
    /// The records above the first row of data.
    pub preamble: usize,
    /// The first rows of data.
    pub rows: Vec<StringRecord>,
}

/// The one way in which logs are cut into cells.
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

impl Head {
    /// A wide table with the time first, whose data begins after `preamble` of `records`.
    pub fn plain(
        separator: u8,
        header: &StringRecord,
        records: &[StringRecord],
        preamble: usize,
    ) -> Self {
        Self {
            separator,
            shape: Shape::Wide,
            time_column: 0,
            has_clock_column: false,
            fraction: None,
            steps: None,
            is_unsorted: false,
            name_parts: Vec::new(),
            has_comments: false,
            has_no_thousands: false,
            header: header.clone(),
            units: None,
            preamble,
            rows: records[preamble..].to_vec(),
        }
    }

    pub fn find(text: &[u8]) -> anyhow::Result<Self> {
        let mut has_rows = false;
        for separator in SEPARATORS
            .into_iter()
            .filter(|&separator| memchr::memchr(separator, text).is_some())
        {
            let records = csv_reader(text, separator).into_records();
            let records: Vec<_> = records.map_while(Result::ok).collect();
            let mut layouts = [layouts::own, layouts::long, layouts::scope, wide].into_iter();
            let labview = layouts::labview(&records, separator)?;
            if let Some(head) =
                labview.or_else(|| layouts.find_map(|find| find(&records, separator)))
            {
                return head.with_a_time();
            }
            has_rows |= records.iter().any(|record| is_data(record, 0));
        }
        if text.starts_with(b"PK") || text.contains(&0) {
            bail!("this is not text: save it as CSV, in UTF-8");
        } else if has_rows {
            bail!("no header names the columns: add a first line such as time,volts,amps");
        }
        bail!(
            "no row has a time and then a number: a log has a header, and its first column is the time"
        )
    }

    /// Refuses a table whose first column is plainly a measurement.
    fn with_a_time(self) -> anyhow::Result<Self> {
        let heading = self.header.get(self.time_column).unwrap_or_default().trim();
        if !mentions_time_or_its_unit(heading) && is_common_unit(split_heading(heading).1) {
            bail!(
                "no column is the time, and the first is {heading:.60?}: add a column headed time"
            );
        }
        Ok(self)
    }

    /// Keeps the column of fractions only if `times` are dates that end at the second.
    pub fn settle_fraction(&mut self, times: &TimeColumn) {
        let written = |row: &StringRecord| Written::of(row.get(self.time_column)?);
        let first = self.rows.iter().find_map(written);
        if !first.is_some_and(|first| times.is_dated_to_the_second(first)) {
            self.fraction = None;
        }
    }

    pub fn time_columns(&self) -> RangeInclusive<usize> {
        self.time_column
            ..=self.time_column + usize::from(self.has_clock_column || self.fraction.is_some())
    }

    /// The zone of the times that name none: the one in their heading, or else this machine's.
    pub fn zone(&self) -> TimeZone {
        std::iter::once(&self.header)
            .chain(&self.units)
            .flat_map(|row| self.time_columns().filter_map(|column| row.get(column)))
            .find_map(offset_in_heading)
            .map_or_else(TimeZone::system, TimeZone::fixed)
    }
}

/// A table of settings may stand above the data, so a later header that names the time wins over one that does not.
fn wide(records: &[StringRecord], separator: u8) -> Option<Head> {
    let first = first_wide(records, separator)?;
    let names_time = |row: &StringRecord| filled(row) > 1 && row.iter().any(is_plainly_time);
    let later = (first.preamble..records.len()).find(|&index| names_time(&records[index]));
    let later = later
        .filter(|_| !first.header.iter().any(mentions_time_or_its_unit))
        .and_then(|index| {
            let head = first_wide(&records[index..], separator)?;
            Some(Head {
                preamble: index + head.preamble,
                ..head
            })
        });
    later.or(Some(first))
}

fn first_wide(records: &[StringRecord], separator: u8) -> Option<Head> {
    let mut above: Vec<&StringRecord> = Vec::new();
    let mut first_spoilt_row = None;
    for (index, record) in records.iter().enumerate() {
        let first = record.iter().position(|cell| !cell.trim().is_empty());
        let Some(first) = first.filter(|_| record.len() > 1) else {
            continue;
        };
        if let Some((header, units)) = header_among(&above, record) {
            let time_column = time_column(header, first);
            if is_data(record, time_column) {
                let preamble = first_spoilt_row.unwrap_or(index);
                return Some(Head {
                    time_column,
                    has_clock_column: has_clock_column(record, time_column),
                    fraction: fraction(header, record, time_column),
                    units: units.cloned(),
                    ..Head::plain(separator, header, records, preamble)
                });
            }
            // Values with a spoilt time must not pass for the header, nor a time with spoilt values.
            let has_its_time = header.get(time_column).is_some_and(mentions_time)
                && record.get(time_column).and_then(Written::of).is_some();
            if filled(header) >= filled(record)
                && header.len() == record.len()
                && (has_its_time || has_value(record, time_column))
                && !record.iter().any(mentions_time_or_its_unit)
            {
                first_spoilt_row.get_or_insert(index);
                continue;
            }
        }
        if filled(record) == 1 && Written::of(&record[first]).is_some() {
            // A row whose values are all missing.
            continue;
        }
        first_spoilt_row = None;
        if is_data(record, first) {
            above.clear();
        } else {
            above.push(record);
        }
    }
    None
}

/// The first column that is filled, unless the header gives the time to another.
fn time_column(header: &StringRecord, first: usize) -> usize {
    let mut leading = header.iter().take(first + 1);
    let is_numbered = header.get(first).is_some_and(names_row_number)
        && header.get(first + 1).is_some_and(mentions_time);
    leading
        .position(mentions_time_or_its_unit)
        .or(is_numbered.then_some(first + 1))
        .or_else(|| header.iter().position(is_plainly_time))
        .unwrap_or(first)
}

fn has_clock_column(record: &StringRecord, time_column: usize) -> bool {
    let written = |column| record.get(column).and_then(Written::of);
    matches!(
        (written(time_column), written(time_column + 1)),
        (
            Some(Written::Dated(_, None, _)),
            Some(Written::Clock(_) | Written::ShortClock(_))
        )
    )
}

/// The unit of a column such as `ms` that follows the time, and could be the rest of its second.
fn fraction(header: &StringRecord, record: &StringRecord, time_column: usize) -> Option<TimeUnit> {
    let unit = TimeUnit::named(header.get(time_column + 1)?.trim())?;
    let count = record.get(time_column + 1)?.trim().parse::<u32>().ok()?;
    (f64::from(count) * unit.micros() < 1e6 && unit.micros() < 1e6).then_some(unit)
}

/// The header among the rows above the first one of data, and the units under it.
fn header_among<'a>(
    above: &[&'a StringRecord],
    data: &StringRecord,
) -> Option<(&'a StringRecord, Option<&'a StringRecord>)> {
    let is_rule = |record: &StringRecord| record.as_slice().chars().all(|c| "-=_ ".contains(c));
    let is_comment =
        |record: &StringRecord| record[0].starts_with('#') && record.len() < data.len();
    let mut above = above
        .iter()
        .rev()
        .filter(|record| !is_rule(record) && !is_comment(record));
    let last = *above.next().filter(|last| last.len() > 1)?;
    let before = above.next().copied();
    // Campbell's loggers begin their row of units with `TS`, and put one more row under it.
    if before.is_some_and(|before| &before[0] == "TS")
        && let Some(header) = above.next()
    {
        return Some((header, before));
    }
    match before {
        Some(before)
            if filled(before) >= filled(last).max(2)
                && (is_units(last)
                    || [before, last]
                        .iter()
                        .all(|row| !row[0].is_empty() && names_row_number(&row[0])))
                && before.len() == last.len() =>
        {
            Some((before, Some(last)))
        }
        _ => (filled(last) > 0).then_some((last, None)),
    }
}

fn is_units(record: &StringRecord) -> bool {
    let is_unit = |cell: &str| {
        let cell = cell.trim();
        cell.is_empty() || cell == "-" || bracketed_unit(cell).is_some() || is_common_unit(cell)
    };
    let units = record.iter().filter(|cell| is_unit(cell)).count();
    &record[0] == "TS" || (!mentions_time(&record[0]) && 2 * units > record.len())
}

/// pandas, spreadsheets and loggers put one before the time.
pub(super) fn names_row_number(heading: &str) -> bool {
    let words = [
        "", "#", "no", "no.", "index", "row", "sample", "scan", "record", "number",
    ];
    words.contains(&&*heading.trim().to_lowercase())
}

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !cell.trim().is_empty()).count()
}

fn has_value(record: &StringRecord, time_column: usize) -> bool {
    let mut cells = record.iter().enumerate();
    cells.any(|(column, cell)| {
        column != time_column && !matches!(Cell::of(cell), Cell::Empty | Cell::Text)
    })
}

fn is_data(record: &StringRecord, time_column: usize) -> bool {
    has_value(record, time_column) && record.get(time_column).and_then(Written::of).is_some()
}
