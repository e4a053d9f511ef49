//! The time of a row.

use std::io::Read;

use csv::StringRecord;
use indicatif::ProgressBar;

use super::Table;
use crate::store::import::DateOrder;
use crate::store::import::head::csv_reader;
use crate::store::import::text::{self, MAX_ROW_BYTES};
use crate::store::import::written::Written;

/// Rows of several senders may be out of order by this many microseconds.
const JITTER: i64 = 1_000_000;

impl Table {
    /// Tells whether the row has a time.
    pub(super) fn read_time(&mut self) -> anyhow::Result<bool> {
        let column = self.head.time_column;
        let (cell, joined) = (
            self.row.get(column).unwrap_or_default(),
            self.head.has_clock_column,
        );
        if cell == self.time_text && !cell.is_empty() && !joined {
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
            let order = written.order().or_else(|| self.look_for_order());
            let doubt = "may have the day or the month first, and no other row tells: add --dates dmy or --dates mdy";
            self.times.order = Some(order.ok_or_else(|| self.wrong(&self.time_text, doubt))?);
        }
        let time = self
            .times
            .read(written)
            .map_err(|why| self.wrong(&self.time_text, why))?;
        if let Some(column) = self.late_column {
            return self.place_late_row(column, time).map(|()| true);
        }
        if time < self.time.saturating_sub(JITTER) {
            let mend =
                "is earlier than the row above: sort the rows by time, or split the file here";
            return Err(self.wrong(&self.time_text, mend));
        }
        self.time = self.time.max(time);
        Ok(true)
    }

    /// Reads the file once more, as far as a date that can be read in only one way.
    fn look_for_order(&self) -> Option<DateOrder> {
        let text = self
            .path
            .is_file()
            .then(|| text::open(&self.path, &ProgressBar::hidden()))?;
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
