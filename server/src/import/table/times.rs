//! Reads the time of a table's current row.

use std::io::Read;

use csv::StringRecord;
use indicatif::ProgressBar;

use super::CsvTable;
use crate::import::options::DateOrder;
use crate::import::table_layout::{FixedInterval, csv_reader};

use crate::import::text::{self, MAX_ROW_BYTES};
use crate::import::time_cell::TimeCell;

impl CsvTable {
    /// Reads the current row's time. Returns `false` if it has none.
    pub(super) fn read_time(&mut self) -> anyhow::Result<bool> {
        let column = self.layout.time_column;
        let cell = self.row.get(column).unwrap_or_default();
        let joined = self.layout.has_clock_column;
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
        if joined {
            self.time_text
                .extend([" ", self.row.get(column + 1).unwrap_or_default().trim()]);
        }
        let Some(parsed) = TimeCell::of(&self.time_text) else {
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
        Ok(true)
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
        let Some(unit) = self.layout.fraction else {
            return Ok(0);
        };
        let cell = self
            .row
            .get(self.layout.time_column + 1)
            .unwrap_or_default();
        let micros = cell
            .trim()
            .parse::<u32>()
            .map(|count| f64::from(count) * unit.micros());
        let micros = micros.ok().filter(|&micros| micros < 1e6);
        let micros = micros.ok_or_else(|| {
            self.cell_error(
                cell,
                "is no part of a second: give its column another heading",
            )
        })?;
        Ok(micros as i64)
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
