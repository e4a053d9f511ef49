//! The two columns that a recording gains once its records have times of their own.

use super::Table;
use crate::import::head::{Head, Shape};
use crate::recording::format::{LATE_COLUMN, Placing};

/// Where the first of them stands, if the file has them.
pub(super) fn column_in(head: &Head) -> Option<usize> {
    let column = head.header.iter().position(|name| name == LATE_COLUMN);
    column.filter(|_| head.shape != Shape::Wide)
}

impl Table {
    /// Places a row that was measured at `time`. The file is in the order in which rows were taken.
    pub(super) fn place_late_row(&mut self, column: usize, time: i64) -> anyhow::Result<()> {
        let micros = |column| match self.row.get(column).unwrap_or_default().trim() {
            "" => Ok(None),
            cell => match cell.parse::<i64>() {
                Ok(micros) => Ok(Some(micros)),
                Err(_) => Err(self.wrong(cell, "is not a whole number of microseconds")),
            },
        };
        let (late, waited) = (micros(column)?, micros(column + 1)?);
        let placing = match (late, self.placing) {
            (None, Some(record)) => Placing {
                time,
                begins_record: false,
                ..record
            },
            _ => {
                let arrived = time.saturating_add(late.unwrap_or(0));
                Placing {
                    time,
                    arrived,
                    taken: arrived.saturating_add(waited.unwrap_or(0)),
                    begins_record: late.is_some(),
                }
            }
        };
        (self.placing, self.time) = (Some(placing), self.time.max(placing.taken));
        Ok(())
    }
}
