//! Detects the layout of a CSV file from its first rows: the separator, the header, the units and the time column.
//!
//! The special layouts in `special_layouts` are tried first. Anything else is read as a wide table, with one column
//! per channel.

use anyhow::bail;
use csv::StringRecord;

use super::number::Cell;
use super::source::LogFlags;
use super::table_layout::{SEPARATORS, TableLayout, csv_reader};
use super::time_cell::TimeCell;
use super::{diagnosis, special_layouts, time_choice};
use crate::decode::{
    bracketed_unit, is_common_unit, is_plainly_time, mentions_time, mentions_time_or_its_unit,
};

/// Detects the layout of the file that begins with `text`.
pub(super) fn detect(text: &[u8], flags: &LogFlags) -> anyhow::Result<TableLayout> {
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
        ]
        .into_iter();
        let labview = special_layouts::labview(&records, separator)?;
        if let Some(layout) = labview.or_else(|| layouts.find_map(|find| find(&records, separator)))
        {
            return Ok(layout);
        }
        if let Some(layout) = wide(&records, separator, flags) {
            return layout;
        }
    }
    bail!(diagnosis::explain(text))
}

/// Detects a wide table, and its time column. A block of settings may precede the data and look like a table
/// itself, so a later table with a time column is preferred to an earlier one without.
fn wide(
    records: &[StringRecord],
    separator: u8,
    flags: &LogFlags,
) -> Option<anyhow::Result<TableLayout>> {
    let named = flags.time_column.as_deref();
    let choose = |layout: &mut TableLayout| time_choice::choose(layout, named, &flags.options);
    let mut first = first_wide(records, separator, named)?;
    let is_sure = choose(&mut first);
    let is_header = |row: &StringRecord| {
        let names_time = row.iter().any(is_plainly_time)
            || (row.iter().any(mentions_time) && !has_value(row, usize::MAX));
        filled(row) > 1 && names_time && *row != first.header
    };
    let later = (first.preamble..records.len()).find(|&index| is_header(&records[index]));
    let later = later.and_then(|index| {
        let mut layout = first_wide(&records[index..], separator, named)?;
        // Settings may include a start time, but do not begin with it, and are no longer than the data.
        let is_settings = !matches!(is_sure, Ok(true))
            || (first.time_column > 0 && layout.rows.len() >= index - first.preamble);
        layout.preamble += index;
        (is_settings && choose(&mut layout).ok()?).then_some(layout)
    });
    Some(later.map_or(is_sure.map(|_| first), Ok))
}

/// Finds the first header that has a row of data under it. `named` is the heading of the time column, if the
/// user gave it.
fn first_wide(records: &[StringRecord], separator: u8, named: Option<&str>) -> Option<TableLayout> {
    let mut above: Vec<&StringRecord> = Vec::new();
    let mut first_corrupt_row = None;
    for (index, record) in records.iter().enumerate() {
        let first = record.iter().position(|cell| !cell.trim().is_empty());
        let Some(first) = first.filter(|_| record.len() > 1) else {
            continue;
        };
        if let Some((header, units)) = header_among(&above, record) {
            let heading = |column| header.get(column).unwrap_or_default();
            let mut time_columns = (0..record.len()).filter(|&column| {
                let may_be_time = time_choice::may_hold_time(header, column, first)
                    || named.is_some_and(|name| time_choice::is_called(heading(column), name));
                may_be_time && TimeCell::of(&record[column]).is_some()
            });
            if time_columns.clone().any(|column| has_value(record, column)) {
                let preamble = first_corrupt_row.unwrap_or(index);
                return Some(TableLayout {
                    units: units.cloned(),
                    ..TableLayout::plain(separator, header, records, preamble)
                });
            }
            // A data row with a corrupt time or corrupt values must not be mistaken for the header.
            let has_its_time = time_columns.any(|column| mentions_time(heading(column)));
            let titled = header.iter().position(mentions_time_or_its_unit);
            if filled(header) >= filled(record)
                && header.len() == record.len()
                && (has_its_time || has_value(record, titled.unwrap_or(first)))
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
