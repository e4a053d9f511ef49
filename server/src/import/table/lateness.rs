//! Reads the `late_us` and `waited_us` columns, which a recording has if its samples carry their own
//! timestamps.

use super::CsvTable;

use crate::recording::format::RowTiming;

impl CsvTable {
    /// Sets the timing of a row measured at `time`. The file is ordered by when the bench processed the
    /// rows.
    pub(super) fn read_timing(&mut self, column: usize, time: i64) -> anyhow::Result<()> {
        let micros = |column| match self.row.get(column).unwrap_or_default().trim() {
            "" => Ok(None),
            cell => match cell.parse::<i64>() {
                Ok(micros) => Ok(Some(micros)),
                Err(_) => Err(self.cell_error(cell, "is not a whole number of microseconds")),
            },
        };
        let (late, waited) = (micros(column)?, micros(column + 1)?);
        self.set_timing(time, late, waited);
        Ok(())
    }

    /// Like [`Self::read_timing`], given the row's two cells.
    #[inline]
    pub(super) fn set_timing(&mut self, time: i64, late: Option<i64>, waited: Option<i64>) {
        let timing = RowTiming::of_lateness(time, late, waited, self.timing);
        (self.timing, self.time) = (Some(timing), self.time.max(timing.taken));
    }
}
