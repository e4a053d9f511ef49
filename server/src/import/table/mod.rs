//! Streams the rows of one CSV file, from a recording or from another program.
//!
//! Any row can be read through the `csv` crate, and then by `times` and `samples`. Most take the shortcut in `plain`.

mod blocks;
mod input;
mod lateness;
mod plain;
mod samples;
mod scanner;
#[cfg(test)]
mod tests;
mod times;

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{anyhow, bail};
use csv::{ByteRecord, StringRecord};

use super::columns::{self, Column};
use super::minute::Minute;
use super::names::KnownNames;
use super::number::{Cell, DecimalEvidence};
use super::options::{DecimalMark, FormatOptions};
use super::special_layouts;
use super::table_layout::{TableLayout, TableShape, csv_reader, is_blank};
use super::text::{MAX_ROW_BYTES, Text};
use super::time_cell::TimeCell;
use super::time_column::{TimeColumn, are_serial_dates};
use crate::decode::{TimeUnit, bracketed_unit};
use crate::model::config::{Config, Rules};
use crate::recording::format::{LATE_COLUMN, RowTiming};
use input::{END_MARK, LineInput};

const MAX_FOOTER_ROWS: usize = 20;

/// The text of a table.
pub(super) struct TableText {
    /// What was read to detect its layout, and what follows.
    pub start: Vec<u8>,
    pub rest: Text,
    /// Where the text begins in its file, if it is the file's own bytes.
    pub offset: Option<u64>,
}

pub(super) struct CsvTable {
    path: PathBuf,
    text_offset: Option<u64>,
    encoding: Option<&'static encoding_rs::Encoding>,
    /// The number of rows read, for layouts in which that determines the time.
    steps_taken: u64,
    /// The channel rules, for looking up state names in a long table.
    rules: Option<Rules>,
    reader: csv::Reader<io::Take<LineInput>>,
    /// The number of lines that `reader` has not seen.
    lines_bypassed: u64,
    /// Tests turn the shortcuts off, to compare with the results without them.
    takes_shortcuts: bool,
    /// The minute of the last time that was read in full.
    minute: Option<Minute>,
    layout: TableLayout,
    columns: Vec<Column>,
    pub times: TimeColumn,
    decimal: Option<DecimalMark>,
    /// The bench file's spelling of channel names. `None` for a recording.
    known_names: Option<KnownNames>,
    row: StringRecord,
    /// The memory of the row before, which the next is read into.
    spare_row: Option<ByteRecord>,
    /// Whether the row has no line ending, so that its last cell may be truncated.
    is_unfinished: bool,
    has_crlf: bool,
    whole_row_width: usize,
    time_text: String,
    /// The thousands separator of the time column, if it is known.
    time_thousands: Option<char>,
    /// The line and the cell of the first time that was raised to the one before it.
    first_raised: Option<String>,
    /// The time of the current row. It never decreases, unless the table is unsorted.
    time: i64,
    late_column: Option<usize>,
    /// The row's full timing, if the recording has the lateness columns. `time` is then when the bench
    /// processed it.
    timing: Option<RowTiming>,
    /// Notes on what was skipped or assumed.
    pub remarks: Vec<String>,
}

pub(super) fn time_column(layout: &TableLayout, options: &FormatOptions) -> TimeColumn {
    let column = layout.time_column;
    let unit_below = layout.units.as_ref().and_then(|units| {
        let unit = units.get(column).unwrap_or_default().trim();
        TimeUnit::in_heading(bracketed_unit(unit).unwrap_or(unit))
    });
    let unit = layout.steps.map(|_| TimeUnit::S).or(options.time_unit);
    let heading = layout.header.get(column).unwrap_or_default().trim();
    let count = |row: &StringRecord| match TimeCell::of(row.get(column)?)? {
        TimeCell::Count(count) => Some(count),
        _ => None,
    };
    let serial = || {
        let counts = Vec::from_iter(layout.rows.iter().map_while(count));
        are_serial_dates(&counts).then_some(TimeUnit::SerialDays)
    };
    let unit = unit.or(unit_below).or(TimeUnit::in_heading(heading));
    TimeColumn::new(heading, options.dates, unit.or_else(serial), layout.zone())
}

impl CsvTable {
    /// Opens a table with the given layout. `config` is given unless the file belongs to a recording, and
    /// supplies the spelling of channel names.
    pub fn new(
        path: &Path,
        mut layout: TableLayout,
        text: TableText,
        options: &FormatOptions,
        config: Option<&Arc<Config>>,
    ) -> anyhow::Result<Self> {
        let times = time_column(&layout, options);
        let mut evidence = DecimalEvidence::default();
        let columns = match layout.shape {
            TableShape::Wide => columns::of(
                &layout,
                config.map_or(&Config::default(), |config| config),
                &mut evidence,
            )?,
            TableShape::Long { value, .. } => {
                let values = layout.rows.iter().filter_map(|row| row.get(value));
                evidence.add(&values.map(Cell::of).collect::<Vec<_>>());
                Vec::new()
            }
        };
        let (decimal, is_assumed) = evidence.mark(layout.separator);
        let time_thousands =
            config.and_then(|_| thousands_mark(&layout, options.decimal.or(decimal)));
        let whole_row_width = layout.whole_row_width();
        layout.rows = Vec::new();
        let mut remarks: Vec<_> = columns
            .iter()
            .filter_map(|column| column.warning.clone())
            .chain(layout.remark.take())
            .collect();
        let mut headings = std::iter::once(&layout.header).chain(&layout.units);
        if headings.any(|row| row.as_slice().contains(char::REPLACEMENT_CHARACTER)) {
            bail!(
                "the header has letters that are not {}: add --encoding windows-1252 or another, or save the file as UTF-8",
                options.encoding.unwrap_or(encoding_rs::UTF_8).name()
            );
        }
        if is_assumed && !layout.has_no_thousands && options.decimal.is_none() {
            let (example, other) = match decimal {
                Some(DecimalMark::Comma) => ("1,234", "point"),
                _ => ("1.234", "comma"),
            };
            remarks.push(format!("a number such as {example} was read as a fraction; if it is thousands, add --decimal {other}"));
        }

        let late_column = layout.header.iter().position(|name| name == LATE_COLUMN);
        let has_crlf = text.start.contains(&b'\r');
        let input = LineInput::new(Cursor::new(text.start).chain(text.rest), 0);
        let mut reader = csv_reader(input.take(u64::MAX), layout.separator);
        reader
            .byte_records()
            .take(layout.preamble)
            .try_for_each(|record| record.map(drop))?;
        Ok(Self {
            path: path.to_owned(),
            text_offset: text.offset,
            encoding: options.encoding,
            steps_taken: 0,
            rules: config
                .filter(|_| layout.shape != TableShape::Wide)
                .map(|config| Rules::of(config.clone())),
            reader,
            lines_bypassed: 0,
            takes_shortcuts: true,
            minute: None,
            times,
            late_column: late_column.filter(|_| layout.shape != TableShape::Wide),
            timing: None,
            layout,
            columns,
            decimal: options.decimal.or(decimal),
            known_names: config.map(|config| KnownNames::of(config)),
            row: StringRecord::new(),
            spare_row: None,
            is_unfinished: false,
            has_crlf,
            whole_row_width,
            time_text: String::new(),
            time_thousands,
            first_raised: None,
            time: i64::MIN,
            remarks,
        })
    }

    pub fn is_unsorted(&self) -> bool {
        self.layout.is_unsorted
    }

    /// Reads the next row of data. Returns `false` at the end of the file.
    fn advance(&mut self) -> anyhow::Result<bool> {
        // Rows such as `Mean` are a footer if no data follows, and an error if some does.
        let mut footer: Vec<anyhow::Error> = Vec::new();
        while self.read_row()? {
            match self.read_time() {
                Ok(true) if footer.is_empty() => return Ok(true),
                Ok(true) => return Err(footer.swap_remove(0)),
                Ok(false) if self.layout.is_unsorted && self.follow_new_header() => {}
                Ok(false) if !self.has_values() => {}
                Ok(false) => {
                    let cell = self.row.get(self.layout.time_column).unwrap_or_default();
                    footer.push(self.cell_error(cell, "is not a time"));
                    let has_label = cell.trim().starts_with(|c: char| !c.is_ascii_digit());
                    if footer.len() > MAX_FOOTER_ROWS || !has_label {
                        return Err(footer.swap_remove(0));
                    }
                }
                Err(error) => return Err(error),
            }
        }
        if let Some(first) = footer.first() {
            self.remarks
                .push(format!("{first}, so the rows from there on were left out"));
        }
        self.remarks.extend(self.times.assumptions());
        // A recording's rows may be a little out of order by design.
        if let Some(first) = self
            .first_raised
            .as_ref()
            .filter(|_| self.known_names.is_some())
        {
            self.remarks.push(self.times.raised_remark(first));
        }
        let words = self.columns.iter().filter(|it| it.is_text == Some(true));
        self.remarks.extend(words.map(Column::words_remark));
        Ok(false)
    }

    fn read_row(&mut self) -> anyhow::Result<bool> {
        self.reader.get_mut().set_limit(MAX_ROW_BYTES);
        let mut bytes = self.spare_row.take().unwrap_or_default();
        let has_row = self.reader.read_byte_record(&mut bytes)?;
        let row = StringRecord::from_byte_record_lossy(bytes);
        self.spare_row = Some(std::mem::replace(&mut self.row, row).into_byte_record());
        if self.reader.get_ref().limit() == 0 {
            bail!(
                "line {}: the row has no end within 4 MiB: is a quote left open?",
                self.line()
            );
        }
        self.is_unfinished = self.row.as_slice().ends_with(END_MARK);
        if !self.is_unfinished {
            return Ok(has_row);
        }
        // After a power cut a file may end in many zeros.
        let cells = self.row.iter().map(|cell| cell.trim_end_matches(END_MARK));
        self.row = cells.collect();
        if let more @ 1.. = self.row.as_slice().matches('\n').count() as u64 {
            bail!("line {}: a quote is left open", self.line() - more);
        }
        let is_cut = self.row.len() < self.whole_row_width && !is_blank(&self.row);
        if is_cut {
            self.remarks.push(format!(
                "line {} is cut short, and was left out",
                self.line()
            ));
        }
        Ok(!is_cut)
    }

    /// Adopts the current row as the header if it is one. An InfluxDB export repeats its header wherever the
    /// tags change.
    fn follow_new_header(&mut self) -> bool {
        let parts = special_layouts::name_parts(&self.row);
        let is_header = !parts.is_empty();
        if is_header {
            (self.layout.name_parts, self.layout.header) = (parts, self.row.clone());
        }
        is_header
    }

    fn has_values(&self) -> bool {
        let is_comment = self.row.get(0).is_some_and(|cell| cell.starts_with('#'));
        !is_comment && self.row.iter().any(|cell| Cell::of(cell).is_number())
    }

    fn line(&self) -> u64 {
        // The CSV reader stops before the LF of a CRLF, but after a lone LF.
        self.reader.position().line() + self.lines_bypassed
            - u64::from(!self.has_crlf && !self.is_unfinished)
    }

    #[cold]
    fn cell_error(&self, cell: &str, why: &str) -> anyhow::Error {
        let cell: String = cell.trim().chars().take(60).collect();
        anyhow!("line {}: {cell:?} {why}", self.line())
    }
}

/// Returns the thousands separator of the time column, if it is known to have one. `decimal` is the decimal
/// mark of the values, which a logger need not use for its times.
fn thousands_mark(layout: &TableLayout, decimal: Option<DecimalMark>) -> Option<char> {
    let cells = layout
        .rows
        .iter()
        .filter_map(|row| row.get(layout.time_column));
    let cells = Vec::from_iter(cells.map(Cell::of));
    cells.iter().any(|cell| cell.is_number()).then_some(())?;
    let mut own = DecimalEvidence::default();
    own.add(&cells);
    let is_shared = decimal == Some(DecimalMark::Point) || own.suggests_thousands();
    let mark = own.proven().or(decimal.filter(|_| is_shared));
    mark.filter(|_| !layout.has_no_thousands)
        .map(|mark| match mark {
            DecimalMark::Point => ',',
            DecimalMark::Comma => '.',
        })
}
