//! Reads the time of a table's current row.

use std::io::Read;

use csv::StringRecord;
use indicatif::ProgressBar;

use super::CsvTable;
use crate::import::minute::Minute;
use crate::import::number::Cell;
use crate::import::options::DateOrder;
use crate::import::table_layout::{FixedInterval, csv_reader};
use crate::import::text::{self, MAX_ROW_BYTES};
use crate::import::time_cell::TimeCell;

impl CsvTable {
    /// Reads the current row's time. Returns `false` if it has none.
    pub(super) fn read_time(&mut self) -> anyhow::Result<bool> {
        let column = self.layout.time_column;
        let cell = self.row.get(column).unwrap_or_default();
        let joined = self.layout.clock_column.is_some();
        if let Some(steps) = self.layout.steps {
            return self.step(steps);
        }
        if cell == self.time_text && !cell.is_empty() && !joined && self.layout.fraction.is_none() {
            if let Some((column, timing)) = self.late_column.zip(self.timing) {
                self.read_timing(column, timing.time)?;
            }
            return Ok(true);
        }
        self.time_text.clear();
        self.time_text.push_str(cell);
        if let Some(clock) = self.layout.clock_column {
            self.time_text
                .extend([" ", self.row.get(clock).unwrap_or_default().trim()]);
        }
        let text = self.time_text.as_bytes();
        let known = self.minute.as_ref().and_then(|it| it.read(text, 0));
        if let Some((time, _)) = known.filter(|&(_, end)| end == text.len())
            && self.follow_time(time)
        {
            if let Some(column) = self.late_column {
                self.read_timing(column, time)?;
            }
            return Ok(true);
        }
        let Some(parsed) = self.parse_time() else {
            self.time_text.clear();
            return Ok(false);
        };
        if self.times.order.is_none() && parsed.needs_order() {
            self.times.order = parsed.order().or_else(|| self.look_for_order());
        }
        self.times.rounds |= parsed.is_rounded_from(&self.time_text);
        let cell_error = |this: &Self, why| this.cell_error(&this.time_text, why);
        if let Some(column) = self.late_column {
            let time = self
                .times
                .read(parsed)
                .map_err(|why| cell_error(self, why))?;
            self.note_minute(parsed);
            return self.read_timing(column, time).map(|()| true);
        }
        let time = match self.layout.is_unsorted {
            true => self.times.read(parsed),
            false => {
                let fraction = self.fraction()?;
                self.times.read_in_order(parsed, fraction)
            }
        };
        self.time = time.map_err(|why| cell_error(self, why))?;
        self.note_minute(parsed);
        if self.times.raised() > 0 && self.first_raised.is_none() {
            self.first_raised = Some(format!(
                "line {}: {:.60?}",
                self.line(),
                self.time_text.trim()
            ));
        }
        Ok(true)
    }

    fn note_minute(&mut self, parsed: TimeCell) {
        let is_usable = self.takes_shortcuts && self.layout.fraction.is_none();
        let time = self.times.last().filter(|_| is_usable);
        self.minute = time.and_then(|time| Minute::of(&self.time_text, parsed, time));
    }

    /// Adopts a time that a shortcut has found as the row's, unless it must be read in full. Returns whether it did.
    #[inline]
    pub(super) fn follow_time(&mut self, time: i64) -> bool {
        let is_in_order = self.late_column.is_none() && !self.layout.is_unsorted;
        let follows = self.times.follow(time, is_in_order);
        if follows && self.late_column.is_none() {
            self.time = time;
        }
        follows
    }

    fn parse_time(&self) -> Option<TimeCell> {
        let (text, parsed) = (&self.time_text, TimeCell::of(&self.time_text)?);
        if self.time_thousands.is_some_and(|mark| text.contains(mark))
            && let Cell::Ambiguous(_, count) = Cell::of(text)
        {
            return Some(TimeCell::Count((count * 1000.0).round()));
        }
        Some(parsed)
    }

    fn step(&mut self, FixedInterval { start, increment }: FixedInterval) -> anyhow::Result<bool> {
        let cell = self.row.get(0).unwrap_or_default().trim();
        let number = match TimeCell::of(cell) {
            Some(TimeCell::Count(number)) => number,
            None if cell.is_empty() && self.has_values() => self.steps_taken as f64,
            _ => return Ok(false),
        };
        self.steps_taken += 1;
        let time = self
            .times
            .read_in_order(TimeCell::Count(start + number * increment), 0);
        self.time = time.map_err(|why| self.cell_error(cell, why))?;
        Ok(true)
    }

    /// Returns the value of the row's fraction column, in microseconds.
    fn fraction(&self) -> anyhow::Result<i64> {
        let Some(fraction) = self.layout.fraction else {
            return Ok(0);
        };
        let cell = self.row.get(fraction.column).unwrap_or_default();
        let why = "is no part of a second: give its column another heading";
        fraction
            .micros(cell)
            .ok_or_else(|| self.cell_error(cell, why))
    }

    /// Finds the order of day and month by scanning the file separately for an unambiguous date.
    fn look_for_order(&self) -> Option<DateOrder> {
        let text = self
            .path
            .is_file()
            .then(|| text::open(&self.path, self.encoding, &ProgressBar::hidden()))?;
        let mut reader = csv_reader(text.ok()?.take(0), self.layout.separator);
        let mut row = StringRecord::new();
        loop {
            reader.get_mut().set_limit(MAX_ROW_BYTES);
            reader.read_record(&mut row).ok()?.then_some(())?;
            let parsed = row.get(self.layout.time_column).and_then(TimeCell::of);
            if let Some(order) = parsed.and_then(TimeCell::order) {
                return Some(order);
            }
        }
    }
}
