//! Finds the separator, the header and the columns in the beginning of a log.

use anyhow::bail;
use csv::StringRecord;

use super::number::Cell;
use super::written::Written;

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
    pub fn find(text: &[u8]) -> anyhow::Result<Self> {
        let mut has_rows = false;
        for separator in SEPARATORS
            .into_iter()
            .filter(|&separator| memchr::memchr(separator, text).is_some())
        {
            let records = csv_reader(text, separator).into_records();
            let records: Vec<_> = records.map_while(Result::ok).collect();
            if let Some(head) = long(&records, separator).or_else(|| wide(&records, separator)) {
                return Ok(head);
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
}

fn long(records: &[StringRecord], separator: u8) -> Option<Head> {
    records.iter().enumerate().find_map(|(index, header)| {
        let column = |name: &str| {
            header
                .iter()
                .position(|cell| cell.trim().eq_ignore_ascii_case(name))
        };
        Some(Head {
            separator,
            shape: Shape::Long {
                channel: column("channel")?,
                value: column("value")?,
                unit: column("unit"),
            },
            time_column: column("time").or_else(|| column("timestamp"))?,
            has_clock_column: false,
            header: header.clone(),
            units: None,
            preamble: index + 1,
            rows: records[index + 1..].to_vec(),
        })
    })
}

fn wide(records: &[StringRecord], separator: u8) -> Option<Head> {
    let mut above: Vec<&StringRecord> = Vec::new();
    for (index, record) in records
        .iter()
        .enumerate()
        .filter(|(_, record)| !is_blank(record))
    {
        if record.len() < 2 {
            continue;
        }
        let first = record.iter().position(|cell| !cell.trim().is_empty())?;
        if let Some((header, units)) =
            header_among(&above, record).filter(|_| is_data(record, first))
        {
            // pandas and spreadsheets put a row number before the time.
            let is_number = |cell: &str| {
                ["", "#", "no", "no.", "index", "row"].contains(&&*cell.trim().to_lowercase())
            };
            let is_numbered = header.get(first).is_some_and(is_number)
                && header.get(first + 1).is_some_and(names_time);
            let time_column = first + usize::from(is_numbered && is_data(record, first + 1));
            let written = |column| record.get(column).and_then(Written::of);
            return Some(Head {
                separator,
                shape: Shape::Wide,
                time_column,
                has_clock_column: matches!(
                    (written(time_column), written(time_column + 1)),
                    (
                        Some(Written::Dated(_, None, _)),
                        Some(Written::Clock(_) | Written::ShortClock(_))
                    )
                ),
                header: header.clone(),
                units: units.cloned(),
                preamble: index,
                rows: records[index..].to_vec(),
            });
        }
        if filled(record) == 1 && Written::of(&record[first]).is_some() {
            // A row whose values are all missing.
            continue;
        }
        if is_data(record, first) {
            above.clear();
        } else {
            above.push(record);
        }
    }
    None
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
    match above.next() {
        Some(before)
            if filled(before) >= filled(last).max(2)
                && is_units(last)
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
        cell.is_empty()
            || cell == "-"
            || cell.starts_with(['(', '['])
            || crate::formats::is_common_unit(cell)
    };
    !names_time(&record[0]) && 2 * record.iter().filter(|cell| is_unit(cell)).count() > record.len()
}

fn names_time(heading: &str) -> bool {
    let heading = heading.trim().to_lowercase();
    heading == "t" || ["time", "date"].iter().any(|word| heading.contains(word))
}

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !cell.trim().is_empty()).count()
}

fn is_data(record: &StringRecord, time_column: usize) -> bool {
    let is_value = |cell| !matches!(Cell::of(cell), Cell::Empty | Cell::Text);
    record.iter().skip(time_column + 1).any(is_value) && Written::of(&record[time_column]).is_some()
}
