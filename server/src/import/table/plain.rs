//! The shortcut for plain rows, which parses their cells where they lie in the buffer.
//!
//! A row with anything unusual is left unread, for the `csv` crate and the general code.

use foldhash::HashMap;

use super::CsvTable;
use super::scanner::Scanner;
use crate::import::block::{RowBlock, raw_of};
use crate::import::columns::{check_name, is_valid_unit};
use crate::import::number::{Cell, unit_in};
use crate::import::options::DecimalMark;
use crate::import::table_layout::TableShape;
use crate::recording::format::unguard;

/// What the cells of a wide table's column are.
#[derive(Clone, Copy)]
enum Role {
    Time,
    /// Numbers without state names. It has the column's index in [`CsvTable::columns`], and its series.
    Number(u32, u32),
    /// Any other column of [`CsvTable::columns`].
    Other(u32),
    Ignored,
}

/// A time cell that needs no general parser.
#[derive(Clone, Copy)]
enum PlainTime {
    InMinute(i64),
    Count(f64),
}

/// The name and the unit of a series, as they stand in a long table's cells.
struct SeriesText {
    name: Box<[u8]>,
    unit: Box<[u8]>,
    series: u32,
    /// The one that came next the last time, which is tried first.
    follower: usize,
}

/// What the shortcut knows about the block that is being filled.
#[derive(Default)]
pub(super) struct PlainRows {
    /// It is empty for a long table.
    roles: Vec<Role>,
    known: Vec<SeriesText>,
    by_name: HashMap<Box<[u8]>, usize>,
    last: usize,
    /// The error in the time of the row at which the shortcut stopped.
    bad_time: Option<anyhow::Error>,
}

impl PlainRows {
    /// Returns `None` if the table's layout has no shortcut.
    pub fn of(table: &CsvTable) -> Option<Self> {
        let layout = &table.layout;
        (table.takes_shortcuts && !layout.is_unsorted).then_some(())?;
        if layout.shape != TableShape::Wide {
            let of_recording = TableShape::Long {
                channel: 1,
                value: 2,
                unit: Some(3),
            };
            let has_its_columns = (layout.shape, layout.time_column) == (of_recording, 0)
                && matches!(
                    (layout.header.len(), table.late_column),
                    (4, None) | (6, Some(4))
                );
            return (has_its_columns && !layout.header[1].starts_with(' ')).then(Self::default);
        }
        let mut roles = vec![Role::Ignored; layout.header.len()];
        if layout.time_columns().count() == 1 {
            *roles.get_mut(layout.time_column)? = Role::Time;
        }
        for (index, column) in (0..).zip(&table.columns) {
            roles[column.index] = match column.series.filter(|_| column.states.is_empty()) {
                Some(series) => Role::Number(index, series),
                None => Role::Other(index),
            };
        }
        Some(Self {
            roles,
            ..Self::default()
        })
    }
}

impl CsvTable {
    /// Adds rows to `block` for as long as they are plain and in the buffer, and it is not full.
    pub(super) fn read_plain_rows(
        &mut self,
        plain: &mut PlainRows,
        block: &mut RowBlock,
    ) -> anyhow::Result<()> {
        let input = self.reader.get_mut().get_mut();
        let buffer = std::mem::take(&mut input.buffer);
        let mut rows = Scanner {
            lines: &buffer[..input.lines_end],
            at: input.start,
            separator: self.layout.separator,
            has_decimal_point: self.layout.has_no_thousands
                || self.decimal == Some(DecimalMark::Point),
            has_decimal_comma: self.decimal == Some(DecimalMark::Comma),
        };
        while rows.at < rows.lines.len() && !block.is_full() {
            let samples = block.samples.len();
            (self.lines_bypassed, self.is_unfinished) = (self.lines_bypassed + 1, false);
            let next = match plain.roles.is_empty() {
                true => self.plain_long_row(rows, plain, block),
                false => self.plain_wide_row(rows, plain, block),
            };
            let Some(next) = next else {
                self.lines_bypassed -= 1;
                block.samples.truncate(samples);
                break;
            };
            block.end_row(self.time, self.timing);
            rows.at = next;
        }
        let input = self.reader.get_mut().get_mut();
        input.start = rows.at;
        input.buffer = buffer;
        plain.bad_time.take().map_or(Ok(()), Err)
    }

    /// Reads one row of a wide table, and returns where the next begins.
    #[inline]
    fn plain_wide_row(
        &mut self,
        start: Scanner<'_>,
        plain: &mut PlainRows,
        block: &mut RowBlock,
    ) -> Option<usize> {
        let (mut row, mut time) = (start, None);
        for &role in &plain.roles {
            match role {
                Role::Number(column, series) => match row.number() {
                    Some(value) => block.push(series, value),
                    None if row.ends_cell(row.at) => {}
                    None => row.at = self.other_cell(row, column, block)?,
                },
                Role::Other(column) => row.at = self.other_cell(row, column, block)?,
                Role::Time => time = self.time_cell(&mut row)?,
                Role::Ignored => drop(row.cell()?),
            }
            if !row.next_cell() {
                break;
            }
        }
        row.end_line()?;
        if self.follow_plain_time(time).is_none() {
            self.read_plain_time(start, self.layout.time_columns().max()? + 1, plain)?;
        }
        Some(row.at)
    }

    /// Reads a cell of a wide table that is no plain decimal, and returns where it ends.
    #[inline(never)]
    fn other_cell(&self, mut row: Scanner<'_>, column: u32, block: &mut RowBlock) -> Option<usize> {
        let (column, text) = (&self.columns[column as usize], row.cell()?);
        if column.is_text != Some(true) {
            let cell = column.cell(text);
            if cell != Cell::Empty {
                column.is_text?;
                self.wide_sample(column, cell, text, block).ok()?;
            }
        }
        Some(row.at)
    }

    /// Reads one row of a recording, and returns where the next begins.
    #[inline]
    fn plain_long_row(
        &mut self,
        start: Scanner<'_>,
        plain: &mut PlainRows,
        block: &mut RowBlock,
    ) -> Option<usize> {
        let mut row = start;
        let time = self.time_cell(&mut row)?;
        row.next_cell().then_some(())?;
        let name_at = row;
        let expected = plain.known.get(plain.last).map(|last| last.follower);
        let mut known = expected.filter(|&it| row.take(&plain.known[it].name));
        if known.is_none() {
            known = plain.by_name.get(row.cell()?.as_bytes()).copied();
        }
        row.next_cell().then_some(())?;
        let raw = match row.number() {
            Some(value) => value,
            None => {
                let text = row.cell().filter(|text| unit_in(text).is_none())?;
                raw_of(self.reading(Cell::of(text)).ok()?)
            }
        };
        row.next_cell().then_some(())?;
        let known = match known.filter(|&it| row.take(&plain.known[it].unit)) {
            Some(known) => known,
            None => self.learn_series({ name_at }.cell()?, row.cell()?, plain, block)?,
        };
        let (mut late, mut waited) = (None, None);
        if self.late_column.is_some() {
            for cell in [&mut late, &mut waited] {
                row.next_cell().then_some(())?;
                *cell = row.integer()?;
            }
        }
        row.end_line()?;
        match self.follow_plain_time(time) {
            None => {
                self.read_plain_time(start, self.late_column.map_or(1, |late| late + 2), plain)?
            }
            Some(time) if self.late_column.is_some() => self.set_timing(time, late, waited),
            Some(_) => {}
        }
        plain.known[plain.last].follower = known;
        plain.last = known;
        block.push(plain.known[known].series, raw);
        Some(row.at)
    }

    /// Adds the series that the cells `name` and `unit` stand for, and returns its index in [`PlainRows::known`].
    #[inline(never)]
    fn learn_series(
        &mut self,
        name: &str,
        unit: &str,
        plain: &mut PlainRows,
        block: &mut RowBlock,
    ) -> Option<usize> {
        // A cell with a separator in it is recognised only with its quotes.
        let separator = char::from(self.layout.separator);
        (!name.contains(separator) && !unit.contains(separator)).then_some(())?;
        let mut channel = unguard(name);
        check_name(channel).ok()?;
        if let Some(known) = &mut self.known_names {
            channel = known.canonical_cached(channel);
        }
        let index = plain.known.len();
        plain.known.push(SeriesText {
            name: name.as_bytes().into(),
            unit: unit.as_bytes().into(),
            series: block.series_index(
                channel,
                Some(unguard(unit)).filter(|unit| is_valid_unit(unit)),
            ),
            follower: index,
        });
        plain.by_name.insert(name.as_bytes().into(), index);
        Some(index)
    }

    /// Passes the time cell, and returns its content if that is plain.
    #[inline(always)]
    fn time_cell(&self, row: &mut Scanner<'_>) -> Option<Option<PlainTime>> {
        let known = self
            .minute
            .as_ref()
            .and_then(|it| it.read(row.lines, row.at));
        match known.filter(|&(_, end)| row.ends_cell(end)) {
            Some((time, end)) => {
                row.at = end;
                Some(Some(PlainTime::InMinute(time)))
            }
            None => {
                let is_time = self.layout.steps.is_none() && self.time_thousands != Some('.');
                match is_time.then(|| row.decimal()).flatten() {
                    Some(count) => Some(Some(PlainTime::Count(count))),
                    None => row.cell().map(|_| None),
                }
            }
        }
    }

    /// Adopts `time` as the row's and returns it, unless it must be read in full.
    #[inline(always)]
    fn follow_plain_time(&mut self, time: Option<PlainTime>) -> Option<i64> {
        let time = match time? {
            PlainTime::InMinute(time) => time,
            PlainTime::Count(count) => self.times.time_of_count(count)?,
        };
        self.follow_time(time).then(|| {
            self.time_text.clear();
            time
        })
    }

    /// Reads the time in full, from the first `cells` cells of `row`.
    #[inline(never)]
    fn read_plain_time(
        &mut self,
        mut row: Scanner<'_>,
        cells: usize,
        plain: &mut PlainRows,
    ) -> Option<()> {
        self.row.clear();
        for _ in 0..cells {
            self.row.push_field(row.cell()?);
            row.next_cell();
        }
        let read = self.read_time();
        let has_time = read.map_err(|error| plain.bad_time = Some(error)).ok()?;
        has_time.then_some(())
    }
}
