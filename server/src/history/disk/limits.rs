//! The table `limits`, which has a row for each change of a channel's limits.

use std::ops::Range;

use anyhow::Result;
use rusqlite::Row;

use super::read::rows;
use super::{DbReader, DbWriter};
use crate::history::limits::LimitChange;
use crate::history::series::Micros;
use crate::model::config::Limits;

/// One change is kept for every this many bytes of the file's limit.
const BYTES_FOR_A_CHANGE: u64 = 2000;

fn change(row: &Row<'_>) -> Result<LimitChange> {
    Ok(LimitChange {
        name: row.get(1)?,
        time: row.get(2)?,
        unit: row.get(3)?,
        limits: Limits {
            alarm_low: row.get(4)?,
            warn_low: row.get(5)?,
            warn_high: row.get(6)?,
            alarm_high: row.get(7)?,
        },
    })
}

impl DbWriter {
    /// Stores `changes`, and deletes the oldest ones that a file of `allowed` bytes has no room for.
    pub(super) fn add_limits(&self, changes: &[LimitChange], allowed: u64) -> Result<()> {
        for LimitChange {
            name,
            time,
            unit,
            limits,
        } in changes
        {
            // Rows from a clock that was ahead must not come into force later.
            self.run(
                "DELETE FROM limits WHERE name = ? AND time >= ?",
                (name, time),
            )?;
            let query = "SELECT * FROM limits WHERE name = ? ORDER BY time DESC LIMIT 1";
            let is_new = match rows(&self.connection, query, [name], change)?.pop() {
                Some(last) => (&last.unit, &last.limits) != (unit, limits),
                None => *limits != Limits::default(),
            };
            if is_new {
                let Limits {
                    alarm_low,
                    warn_low,
                    warn_high,
                    alarm_high,
                } = limits;
                let row = (name, time, unit, alarm_low, warn_low, warn_high, alarm_high);
                self.run("INSERT INTO limits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)?;
            }
        }
        if !changes.is_empty() {
            // A channel's latest row stays, however old it is.
            let delete = "DELETE FROM limits AS earlier WHERE id <= (SELECT max(id) FROM limits) - ?
                AND EXISTS (SELECT 1 FROM limits WHERE name = earlier.name AND time > earlier.time)";
            self.run(delete, [(allowed / BYTES_FOR_A_CHANGE) as i64])?;
        }
        Ok(())
    }
}

impl DbReader {
    /// Returns the newest `at_most` changes that are in force during `range`, oldest first.
    pub fn limits(
        &self,
        name: &str,
        range: &Range<Micros>,
        at_most: usize,
    ) -> Result<Vec<LimitChange>> {
        let query = "SELECT * FROM limits WHERE name = ?1 AND time < ?3
            AND time >= ifnull((SELECT max(time) FROM limits WHERE name = ?1 AND time <= ?2), ?2)
            ORDER BY time DESC LIMIT ?4";
        let params = (name, range.start, range.end, at_most as i64);
        let mut changes = rows(&self.connection, query, params, change)?;
        changes.reverse();
        Ok(changes)
    }
}
