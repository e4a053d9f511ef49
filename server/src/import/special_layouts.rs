//! Detects special CSV layouts: long tables with one sample per row, and the exports of LabVIEW and
//! oscilloscopes.

use anyhow::bail;
use csv::StringRecord;

use super::number::Cell;
use super::table_layout::{FixedInterval, TableLayout, TableShape};
use super::time_cell::TimeCell;

/// The headings that other programs give to a long table's name, value and time columns.
const NAMES: &[&str] = &[
    "_field",
    "channel",
    "name",
    "entity_id",
    "sensor",
    "tag",
    "tagname",
    "metric",
    "signal",
    "variable",
    "parameter",
    "topic",
    "key",
];
const VALUES: &[&str] = &["_value", "value", "state", "reading"];
const TIMES: &[&str] = &[
    "_time",
    "time",
    "timestamp",
    "last_changed",
    "last_updated",
    "datetime",
    "date",
    "ts",
];
/// The columns of an InfluxDB export that are not tags.
const NO_TAGS: &[&str] = &[
    "",
    "result",
    "table",
    "_start",
    "_stop",
    "_time",
    "_value",
    "_field",
    "_measurement",
];

fn column(header: &StringRecord, headings: &[&str]) -> Option<usize> {
    headings.iter().find_map(|heading| {
        header
            .iter()
            .position(|cell| cell.trim().eq_ignore_ascii_case(heading))
    })
}

/// Detects the columns of a Blockgauge recording.
pub(super) fn recording(records: &[StringRecord], separator: u8) -> Option<TableLayout> {
    records.iter().enumerate().find_map(|(index, header)| {
        let shape = TableShape::Long {
            channel: column(header, &["channel"])?,
            value: column(header, &["value"])?,
            unit: column(header, &["unit"]),
        };
        Some(TableLayout {
            shape,
            time_column: column(header, &["time", "timestamp"])?,
            ..TableLayout::plain(separator, header, records, index + 1)
        })
    })
}

/// Detects another program's long table. If other columns hold numbers too, the file is instead a wide table
/// with a text column.
pub(super) fn long(records: &[StringRecord], separator: u8) -> Option<TableLayout> {
    records.iter().enumerate().find_map(|(index, header)| {
        let (channel, value, time_column) = (
            column(header, NAMES)?,
            column(header, VALUES)?,
            column(header, TIMES)?,
        );
        let is_data = |row: &&StringRecord| row.get(time_column).and_then(TimeCell::of).is_some();
        let first = records[index + 1..].iter().find(is_data)?;
        let is_word = |(column, cell)| {
            column < time_column.min(channel)
                || [value, time_column].contains(&column)
                || matches!(Cell::of(cell), Cell::Text | Cell::Empty)
        };
        let name_parts = name_parts(header);
        let parsed = |column| first.get(column).and_then(TimeCell::of);
        let date_column = column(header, &["date"]).filter(|&date| {
            matches!(
                parsed(date).zip(parsed(time_column)),
                Some((
                    TimeCell::Dated(_, None, _),
                    TimeCell::Clock(_) | TimeCell::ShortClock(_)
                ))
            )
        });
        (!name_parts.is_empty() || first.iter().enumerate().all(is_word)).then(|| TableLayout {
            shape: TableShape::Long {
                channel,
                value,
                unit: column(header, &["unit", "units", "unit_of_measurement"]),
            },
            time_column: date_column.unwrap_or(time_column),
            clock_column: date_column.map(|_| time_column),
            is_unsorted: true,
            name_parts,
            ..TableLayout::plain(separator, header, records, index + 1)
        })
    })
}

/// Returns the columns of an InfluxDB export that form a channel's name, as in its line protocol:
/// measurement, tags and field.
pub(super) fn name_parts(header: &StringRecord) -> Vec<usize> {
    let Some((first, last)) = column(header, &["_measurement"]).zip(column(header, &["_field"]))
    else {
        return Vec::new();
    };
    let tags = (0..header.len()).filter(|&index| !NO_TAGS.contains(&header[index].trim()));
    [first].into_iter().chain(tags).chain([last]).collect()
}

/// Parses a number with either decimal mark. These formats have no thousands separators.
fn number(cell: &str) -> Option<f64> {
    cell.trim().replace(',', ".").parse().ok()
}

/// Detects a LabVIEW measurement file, whose units and time base are in a block above the header.
pub(super) fn labview(
    records: &[StringRecord],
    separator: u8,
) -> anyhow::Result<Option<TableLayout>> {
    let labelled = |label| {
        records
            .iter()
            .position(|record| record.len() > 1 && &record[0] == label)
    };
    let Some((index, intervals)) = labelled("X_Value").zip(labelled("Delta_X")) else {
        return Ok(None);
    };
    let header: StringRecord = records[index]
        .iter()
        .take_while(|&cell| cell != "Comment")
        .collect();
    let intervals: Vec<_> = records[intervals].iter().filter_map(number).collect();
    if intervals.windows(2).any(|pair| pair[0] != pair[1]) {
        bail!("the channels have different values of Delta_X: save each rate in a file of its own");
    }
    let has_times = records.get(index + 1).is_some_and(|row| !row[0].is_empty());
    let start = labelled("X0")
        .and_then(|row| number(&records[row][1]))
        .unwrap_or(0.0);
    let units = labelled("Y_Unit_Label").map(|row| {
        ["s"]
            .into_iter()
            .chain(records[row].iter().skip(1))
            .collect()
    });
    Ok(Some(TableLayout {
        units,
        steps: intervals
            .first()
            .filter(|_| !has_times)
            .map(|&increment| FixedInterval { start, increment }),
        has_comments: true,
        has_no_thousands: true,
        ..TableLayout::plain(separator, &header, records, index + 1)
    }))
}

/// Detects an oscilloscope export with numbered rows, and `Start` and `Increment` beside the units.
pub(super) fn scope(records: &[StringRecord], separator: u8) -> Option<TableLayout> {
    records.windows(2).enumerate().find_map(|(index, pair)| {
        let (start, increment) = (
            column(&pair[0], &["start"])?,
            column(&pair[0], &["increment"])?,
        );
        let steps = FixedInterval {
            start: number(pair[1].get(start)?)?,
            increment: number(pair[1].get(increment)?)?,
        };
        let channels = |row: &StringRecord| -> StringRecord {
            row.iter().take(start.min(increment)).collect()
        };
        (Cell::of(&pair[1][0]) == Cell::Text).then(|| TableLayout {
            units: Some(channels(&pair[1])),
            steps: Some(steps),
            ..TableLayout::plain(separator, &channels(&pair[0]), records, index + 2)
        })
    })
}
