//! Reads a time column of timestamps or numbers, by the rules of a CSV log.

use jiff::tz::Offset;

use crate::base::columnar::{Cells, Kind};
use crate::import::time_cell::{DAY, Day, MINUTE, TimeCell};
use crate::import::time_column::TimeColumn;

#[derive(Clone)]
pub(super) struct TypedTimes {
    pub column: TimeColumn,
    kind: Kind,
    /// The minute of the last timestamp that was read in full, and what its time zone added to it.
    minute: Option<(i64, i64)>,
}

impl TypedTimes {
    pub fn new(column: TimeColumn, kind: Kind) -> Self {
        Self {
            column,
            kind,
            minute: None,
        }
    }

    /// Returns a row's time, or the end of a sentence that says what is wrong with it. `None` is a null.
    #[inline]
    pub fn read(&mut self, cells: &Cells, row: usize) -> Option<Result<i64, &'static str>> {
        let Kind::Timestamp { is_utc } = self.kind else {
            let count = cells.number(row).filter(|count| count.is_finite())?;
            return Some(self.column.read_in_order(TimeCell::Count(count), 0));
        };
        let stored = cells.micros(row)?;
        Some(match self.minute {
            Some((minute, shift))
                if stored.div_euclid(MINUTE) == minute
                    && self.column.follow(stored + shift, true) =>
            {
                Ok(stored + shift)
            }
            _ => self.read_in_full(stored, is_utc),
        })
    }

    fn read_in_full(&mut self, stored: i64, is_utc: bool) -> Result<i64, &'static str> {
        let time =
            jiff::Timestamp::from_microsecond(stored).map_err(|_| "is too far off for a time")?;
        let day = Day::Known(Offset::UTC.to_datetime(time).date());
        let cell = TimeCell::Dated(
            day,
            Some(stored.rem_euclid(DAY)),
            is_utc.then_some(Offset::UTC),
        );
        let time = self.column.read_in_order(cell, 0)?;
        self.minute = self
            .column
            .last()
            .map(|last| (stored.div_euclid(MINUTE), last - stored));
        Ok(time)
    }
}
