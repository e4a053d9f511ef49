//! Explains why no table was found in a file, and quotes the cell that is in the way.

use std::collections::BTreeMap;

use csv::StringRecord;

use super::number::Cell;
use super::table_layout::{SEPARATORS, csv_reader, is_blank};
use super::time_cell::TimeCell;
use crate::decode::{is_plainly_time, mentions_time_or_its_unit};

/// Returns the message for a file that begins with `text`, and has no known layout.
pub(super) fn explain(text: &[u8]) -> String {
    if text.starts_with(b"PK") || text.contains(&0) {
        return "this is not text: save it as CSV, in UTF-8".to_owned();
    }
    let tables = SEPARATORS.map(|separator| rows_of_usual_width(text, separator));
    let rows = tables.iter().max_by_key(|rows| rows.len());
    let line = |row: &StringRecord| line_number(text, row);
    let (header, row) = match rows.map_or(&[][..], Vec::as_slice) {
        [] => return without_separator(text),
        [first, ..] if first.iter().filter(|cell| is_data(cell)).count() > 1 => {
            return format!(
                "line {}: {:.60?} is data, and no header names the columns: add a first line such as time,volts,amps",
                line(first),
                first[0].trim()
            );
        }
        [header] => {
            let (line, cell) = (line(header), header[0].trim());
            return format!(
                "line {line}: no row of data follows the header that begins {cell:.60?}"
            );
        }
        [header, .., row] => (header, row),
    };
    let titled = (header.iter().position(is_plainly_time))
        .or_else(|| header.iter().position(mentions_time_or_its_unit));
    let column = titled.unwrap_or(0);
    // Units or settings may stand between the header and the data.
    let has_digit = |row: &&StringRecord| row.as_slice().contains(|c: char| c.is_ascii_digit());
    let row = rows
        .into_iter()
        .flatten()
        .skip(1)
        .find(has_digit)
        .unwrap_or(row);
    let (line, cell) = (line(row), row[column].trim());
    if TimeCell::of(cell).is_some() {
        let others = row.iter().enumerate().filter(|(other, _)| *other != column);
        let mut values = others.map(|(_, cell)| cell.trim());
        let value = values.find(|cell| !cell.is_empty()).unwrap_or_default();
        format!("line {line}: {value:.60?} is not a number, and no other cell beside the time is")
    } else if titled.is_some() {
        format!(
            "line {line}: {cell:.60?} is not a time in a known form: write it like 2026-03-01 14:05:09, or as a number of seconds"
        )
    } else {
        format!(
            "line {line}: {cell:.60?} is not a time, and no column is headed time: add one, or name it with --time-column"
        )
    }
}

fn is_data(cell: &str) -> bool {
    Cell::of(cell).is_number() || TimeCell::of(cell).is_some()
}

/// Returns the rows that have the most common number of cells, of those with two or more.
fn rows_of_usual_width(text: &[u8], separator: u8) -> Vec<StringRecord> {
    let mut by_width = BTreeMap::<_, Vec<_>>::new();
    for row in csv_reader(text, separator)
        .into_records()
        .map_while(Result::ok)
    {
        if row.len() > 1 && !is_blank(&row) {
            by_width.entry(row.len()).or_default().push(row);
        }
    }
    let widths = by_width.into_values();
    widths.max_by_key(Vec::len).unwrap_or_default()
}

fn without_separator(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    let mut lines = text.lines().map(str::trim).zip(1..);
    match lines.find(|(line, _)| !line.is_empty()) {
        None => "the file is empty".to_owned(),
        Some((line, number)) => format!(
            "line {number}: {line:.60?} has no comma, semicolon, tab or bar between cells, and no time before it"
        ),
    }
}

fn line_number(text: &[u8], row: &StringRecord) -> usize {
    // A row's position is before the line ends that precede it.
    let position = row.position().map_or(0, |it| it.byte() as usize);
    let is_end = |byte: &&u8| matches!(byte, b'\r' | b'\n');
    let before = &text[..position + text[position..].iter().take_while(is_end).count()];
    let count = |end| memchr::memchr_iter(end, before).count();
    1 + count(b'\n').max(count(b'\r'))
}
