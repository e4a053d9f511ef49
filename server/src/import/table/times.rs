//! The time of a row.

use std::io::Read;

use csv::StringRecord;
use indicatif::ProgressBar;

use super::Table;
use crate::import::DateOrder;
use crate::import::head::csv_reader;
use crate::import::layouts::Steps;
use crate::import::text::{self, MAX_ROW_BYTES};
use crate::import::written::Written;

impl Table {
    /// Tells whether the row has a time.
    pub(super) fn read_time(&mut self) -> anyhow::Result<bool> {
        let column = self.head.time_column;
        let (cell, joined) = (
            self.row.get(column).unwrap_or_default(),
            self.head.has_clock_column,
        );
        if let Some(steps) = self.head.steps {
            return self.step(steps);
        }
        if cell == self.time_text && !cell.is_empty() && !joined && self.head.fraction.is_none() {
            if let Some((column, placing)) = self.late_column.zip(self.placing) {
                self.place_late_row(column, placing.time)?;
            }
            return Ok(true);
        }
        self.time_text.clear();
        self.time_text.push_str(cell);
        if joined {
            self.time_text
                .extend([" ", self.row.get(column + 1).unwrap_or_default().trim()]);
        }
        let Some(written) = Written::of(&self.time_text) else {
            self.time_text.clear();
            return Ok(false);
        };
        if self.times.order.is_none() && written.needs_order() {
            self.times.order = written.order().or_else(|| self.look_for_order());
        }
        self.times.rounds |= written.is_rounded_from(&self.time_text);
        let wrong = |own: &Self, why| own.wrong(&own.time_text, why);
        if let Some(column) = self.late_column {
            let time = self.times.read(written).map_err(|why| wrong(self, why))?;
            return self.place_late_row(column, time).map(|()| true);
        }
        let time = match self.head.is_unsorted {
            true => self.times.read(written),
            false => {
                let fraction = self.fraction()?;
                self.times.read_in_order(written, fraction)
            }
        };
        self.time = time.map_err(|why| wrong(self, why))?;
        Ok(true)
    }

    fn step(&mut self, Steps { start, increment }: Steps) -> anyhow::Result<bool> {
        let cell = self.row.get(0).unwrap_or_default().trim();
        let number = match Written::of(cell) {
            Some(Written::Count(number)) => number,
            None if cell.is_empty() && self.has_values() => self.steps_taken as f64,
            _ => return Ok(false),
        };
        self.steps_taken += 1;
        let time = self
            .times
            .read_in_order(Written::Count(start + number * increment), 0);
        self.time = time.map_err(|why| self.wrong(cell, why))?;
        Ok(true)
    }

    /// The microseconds in the row's column of fractions.
    fn fraction(&self) -> anyhow::Result<i64> {
        let Some(unit) = self.head.fraction else {
            return Ok(0);
        };
        let cell = self.row.get(self.head.time_column + 1).unwrap_or_default();
        let micros = cell
            .trim()
            .parse::<u32>()
            .map(|count| f64::from(count) * unit.micros());
        let micros = micros.ok().filter(|&micros| micros < 1e6);
        let micros = micros.ok_or_else(|| {
            self.wrong(
                cell,
                "is no part of a second: give its column another heading",
            )
        })?;
        Ok(micros as i64)
    }

    /// Reads the file once more, as far as a date that can be read in only one way.
    fn look_for_order(&self) -> Option<DateOrder> {
        let text = self
            .path
            .is_file()
            .then(|| text::open(&self.path, self.encoding, &ProgressBar::hidden()))?;
        let mut reader = csv_reader(text.ok()?.take(0), self.head.separator);
        let mut row = StringRecord::new();
        loop {
            reader.get_mut().set_limit(MAX_ROW_BYTES);
            reader
                .read_record(&mut row)
                .ok()
                .filter(|&has_row| has_row)?;
            let written = row.get(self.head.time_column).and_then(Written::of);
            if let Some(order) = written.and_then(Written::order) {
                return Some(order);
            }
        }
    }
}
