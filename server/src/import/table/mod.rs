//! Streams the rows of one CSV file: a recording's, or anybody's log.

mod lateness;
mod samples;
mod times;

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{anyhow, bail};
use csv::StringRecord;

use super::columns::{self, Column};
use super::head::{Head, Shape, csv_reader, is_blank};
use super::names::KnownNames;
use super::number::{Cell, Evidence};
use super::text::{MAX_ROW_BYTES, Text};
use super::time::TimeColumn;
use super::{DecimalMark, Spelling, layouts};
use crate::decode::{TimeUnit, bracketed_unit};
use crate::model::config::{Config, Rules};
use crate::recording::format::{Placing, unguard};

/// Follows the file's last byte, so that a line with no end can be told from a whole one.
const END_MARK: &str = "\0";
const MAX_FOOTER_ROWS: usize = 20;

pub(super) struct Table {
    path: PathBuf,
    encoding: Option<&'static encoding_rs::Encoding>,
    /// The rows so far, where their number gives their time.
    steps_taken: u64,
    /// Of a long table, for the names of states.
    rules: Option<Rules>,
    reader: csv::Reader<io::Take<Text>>,
    head: Head,
    columns: Vec<Column>,
    pub times: TimeColumn,
    decimal: Option<DecimalMark>,
    /// What the bench file calls the names in a long log that is no recording.
    spellings: Option<KnownNames>,
    row: StringRecord,
    /// Whether the row's line has no end, so that its last cell may be cut.
    is_unfinished: bool,
    has_crlf: bool,
    time_text: String,
    /// The time of the row that was read last, which is never earlier than the one before.
    pub time: i64,
    late_column: Option<usize>,
    /// All of the row's times, in a recording that has more than one. `time` is then when it was taken.
    pub placing: Option<Placing>,
    /// What was left out or assumed.
    pub remarks: Vec<String>,
}

fn time_column(head: &Head, spelling: &Spelling) -> TimeColumn {
    let heading = |row: &StringRecord| {
        row.get(head.time_column)
            .unwrap_or_default()
            .trim()
            .to_owned()
    };
    let unit_below = head.units.as_ref().and_then(|units| {
        let unit = heading(units);
        TimeUnit::in_heading(bracketed_unit(&unit).unwrap_or(&unit))
    });
    TimeColumn::new(
        &heading(&head.header),
        spelling.dates,
        head.steps
            .map(|_| TimeUnit::S)
            .or(spelling.time_unit)
            .or(unit_below),
        head.zone(),
    )
}

impl Table {
    /// Reads the file whose `start` has `head`. `config` spells the names of one that is no recording.
    pub fn new(
        path: &Path,
        mut head: Head,
        (start, rest): (Vec<u8>, Text),
        spelling: &Spelling,
        config: Option<&Arc<Config>>,
    ) -> anyhow::Result<Self> {
        let times = time_column(&head, spelling);
        head.settle_fraction(&times);
        let mut evidence = Evidence::default();
        let columns = match head.shape {
            Shape::Wide => columns::of(
                &head,
                config.map_or(&Config::default(), |config| config),
                &mut evidence,
            )?,
            Shape::Long { value, .. } => {
                let values = head.rows.iter().filter_map(|row| row.get(value));
                evidence.add(&values.map(Cell::of).collect::<Vec<_>>());
                Vec::new()
            }
        };
        head.rows = Vec::new();
        let (decimal, is_assumed) = evidence.mark(head.separator);
        let mut remarks: Vec<_> = columns
            .iter()
            .filter_map(|column| column.doubt.clone())
            .collect();
        let mut headings = std::iter::once(&head.header).chain(&head.units);
        if headings.any(|row| row.as_slice().contains(char::REPLACEMENT_CHARACTER)) {
            bail!(
                "the header has letters that are not {}: add --encoding windows-1252 or another, or save the file as UTF-8",
                spelling.encoding.unwrap_or(encoding_rs::UTF_8).name()
            );
        }
        if is_assumed && !head.has_no_thousands && spelling.decimal.is_none() {
            let (example, other) = match decimal {
                Some(DecimalMark::Comma) => ("1,234", "point"),
                _ => ("1.234", "comma"),
            };
            remarks.push(format!("a number such as {example} was read as a fraction; if it is thousands, add --decimal {other}"));
        }

        let has_crlf = start.contains(&b'\r');
        let whole: Text = Box::new(Cursor::new(start).chain(rest).chain(END_MARK.as_bytes()));
        let mut reader = csv_reader(whole.take(u64::MAX), head.separator);
        reader
            .records()
            .take(head.preamble)
            .try_for_each(|record| record.map(drop))?;
        Ok(Self {
            path: path.to_owned(),
            encoding: spelling.encoding,
            steps_taken: 0,
            rules: config
                .filter(|_| head.shape != Shape::Wide)
                .map(|config| Rules::of(config.clone())),
            reader,
            times,
            late_column: lateness::column_in(&head),
            placing: None,
            head,
            columns,
            decimal: spelling.decimal.or(decimal),
            spellings: config.map(|config| KnownNames::of(config)),
            row: StringRecord::new(),
            is_unfinished: false,
            has_crlf,
            time_text: String::new(),
            time: i64::MIN,
            remarks,
        })
    }

    pub fn is_unsorted(&self) -> bool {
        self.head.is_unsorted
    }

    pub fn is_wide(&self) -> bool {
        self.head.shape == Shape::Wide
    }

    /// The channel of the row that was read last, if each row has one.
    pub fn long_name(&self) -> Option<&str> {
        match self.head.shape {
            Shape::Long { channel, .. } => self.row.get(channel).map(unguard),
            Shape::Wide => None,
        }
    }

    /// Reads the next row of data, and tells whether there was one.
    pub fn advance(&mut self) -> anyhow::Result<bool> {
        // Rows such as `Mean` are a footer if no data follows, and an error if some does.
        let mut footer: Vec<anyhow::Error> = Vec::new();
        while self.read_row()? {
            match self.read_time() {
                Ok(true) if footer.is_empty() => return Ok(true),
                Ok(true) => return Err(footer.swap_remove(0)),
                Ok(false) if self.head.is_unsorted && self.follow_new_header() => {}
                Ok(false) if !self.has_values() => {}
                Ok(false) => {
                    let cell = self.row.get(self.head.time_column).unwrap_or_default();
                    footer.push(self.wrong(cell, "is not a time"));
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
        self.remarks.extend(self.times.doubts());
        let words = self
            .columns
            .iter()
            .filter(|column| column.is_text == Some(true));
        self.remarks.extend(
            words.map(|column| {
                format!("the column {:?} holds words, and was left out", column.name)
            }),
        );
        Ok(false)
    }

    fn read_row(&mut self) -> anyhow::Result<bool> {
        self.reader.get_mut().set_limit(MAX_ROW_BYTES);
        let has_row = self.reader.read_record(&mut self.row)?;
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
        let is_cut = self.row.len() < self.head.header.len() && !is_blank(&self.row);
        if is_cut {
            self.remarks.push(format!(
                "line {} is cut short, and was left out",
                self.line()
            ));
        }
        Ok(!is_cut)
    }

    /// InfluxDB's export has a new header wherever its tags change.
    fn follow_new_header(&mut self) -> bool {
        let parts = layouts::name_parts(&self.row);
        let is_header = !parts.is_empty();
        if is_header {
            (self.head.name_parts, self.head.header) = (parts, self.row.clone());
        }
        is_header
    }

    fn has_values(&self) -> bool {
        let is_comment = self.row.get(0).is_some_and(|cell| cell.starts_with('#'));
        !is_comment
            && self
                .row
                .iter()
                .any(|cell| matches!(Cell::of(cell), Cell::Number(..) | Cell::Either(..)))
    }

    fn line(&self) -> u64 {
        // The reader stands before the LF of a CRLF, and after a lone one.
        self.reader.position().line() - u64::from(!self.has_crlf && !self.is_unfinished)
    }

    #[cold]
    fn wrong(&self, cell: &str, why: &str) -> anyhow::Error {
        let cell: String = cell.trim().chars().take(60).collect();
        anyhow!("line {}: {cell:?} {why}", self.line())
    }
}
