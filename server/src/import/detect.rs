//! Detects the layout of a CSV file from its first rows: the separator, the header, the units and the time column.
//!
//! The special layouts in `special_layouts` are tried first. Anything else is read as a wide table, with one column
//! per channel.

use anyhow::bail;
use csv::StringRecord;

use super::number::Cell;
use super::special_layouts;
use super::table_layout::{TableLayout, csv_reader};
use super::time_cell::TimeCell;
use crate::decode::{
    TimeUnit, bracketed_unit, is_common_unit, is_plainly_time, mentions_time,
    mentions_time_or_its_unit, split_heading,
};

const SEPARATORS: [u8; 4] = *b"\t;,|";

/// Detects the layout of the file that begins with `text`.
pub(super) fn detect(text: &[u8]) -> anyhow::Result<TableLayout> {
    let mut has_rows = false;
    for separator in SEPARATORS
        .into_iter()
        .filter(|&separator| memchr::memchr(separator, text).is_some())
    {
        let records = csv_reader(text, separator).into_records();
        let records: Vec<_> = records.map_while(Result::ok).collect();
        let mut layouts = [
            special_layouts::recording,
            special_layouts::long,
            special_layouts::scope,
            wide,
        ]
        .into_iter();
        let labview = special_layouts::labview(&records, separator)?;
        if let Some(layout) = labview.or_else(|| layouts.find_map(|find| find(&records, separator)))
        {
            return check_time_column(layout);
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

/// Rejects a table whose supposed time column is clearly a measurement.
fn check_time_column(layout: TableLayout) -> anyhow::Result<TableLayout> {
    let heading = layout
        .header
        .get(layout.time_column)
        .unwrap_or_default()
        .trim();
    if !mentions_time_or_its_unit(heading) && is_common_unit(split_heading(heading).1) {
        bail!("no column is the time, and the first is {heading:.60?}: add a column headed time");
    }
    Ok(layout)
}

/// Detects a wide table. A block of settings may precede the data, so a later header with a time column is
/// preferred to an earlier one without.
fn wide(records: &[StringRecord], separator: u8) -> Option<TableLayout> {
    let first = first_wide(records, separator)?;
    let names_time = |row: &StringRecord| filled(row) > 1 && row.iter().any(is_plainly_time);
    let later = (first.preamble..records.len()).find(|&index| names_time(&records[index]));
    let later = later
        .filter(|_| !first.header.iter().any(mentions_time_or_its_unit))
        .and_then(|index| {
            let layout = first_wide(&records[index..], separator)?;
            Some(TableLayout {
                preamble: index + layout.preamble,
                ..layout
            })
        });
    later.or(Some(first))
}

fn first_wide(records: &[StringRecord], separator: u8) -> Option<TableLayout> {
    let mut above: Vec<&StringRecord> = Vec::new();
    let mut first_corrupt_row = None;
    for (index, record) in records.iter().enumerate() {
        let first = record.iter().position(|cell| !cell.trim().is_empty());
        let Some(first) = first.filter(|_| record.len() > 1) else {
            continue;
        };
        if let Some((header, units)) = header_among(&above, record) {
            let time_column = time_column(header, first);
            if is_data(record, time_column) {
                let preamble = first_corrupt_row.unwrap_or(index);
                return Some(TableLayout {
                    time_column,
                    has_clock_column: has_clock_column(record, time_column),
                    fraction: fraction(header, record, time_column),
                    units: units.cloned(),
                    ..TableLayout::plain(separator, header, records, preamble)
                });
            }
            // A data row with a corrupt time or corrupt values must not be mistaken for the header.
            let has_its_time = header.get(time_column).is_some_and(mentions_time)
                && record.get(time_column).and_then(TimeCell::of).is_some();
            if filled(header) >= filled(record)
                && header.len() == record.len()
                && (has_its_time || has_value(record, time_column))
                && !record.iter().any(mentions_time_or_its_unit)
            {
                first_corrupt_row.get_or_insert(index);
                continue;
            }
        }
        if filled(record) == 1 && TimeCell::of(&record[first]).is_some() {
            // A row whose values are all missing.
            continue;
        }
        first_corrupt_row = None;
        if is_data(record, first) {
            above.clear();
        } else {
            above.push(record);
        }
    }
    None
}

/// Returns the time column: the first non-empty one, unless the header names another as the time.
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
    let parsed = |column| record.get(column).and_then(TimeCell::of);
    matches!(
        (parsed(time_column), parsed(time_column + 1)),
        (
            Some(TimeCell::Dated(_, None, _)),
            Some(TimeCell::Clock(_) | TimeCell::ShortClock(_))
        )
    )
}

/// Returns the unit of a column such as `ms` that follows the time and could hold fractions of a second.
fn fraction(header: &StringRecord, record: &StringRecord, time_column: usize) -> Option<TimeUnit> {
    let unit = TimeUnit::named(header.get(time_column + 1)?.trim())?;
    let count = record.get(time_column + 1)?.trim().parse::<u32>().ok()?;
    (f64::from(count) * unit.micros() < 1e6 && unit.micros() < 1e6).then_some(unit)
}

/// Picks the header, and the row of units if any, from the rows above the first row of data.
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

/// Returns whether `heading` is that of a row number, which pandas, spreadsheets and loggers put before the
/// time.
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
    has_value(record, time_column) && record.get(time_column).and_then(TimeCell::of).is_some()
}
