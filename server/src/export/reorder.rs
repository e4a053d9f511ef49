//! Puts samples in the order of their times.
//!
//! A recording has them in the order of their arrival, which differs when devices send batches with times of their own.

use std::collections::BTreeMap;
use std::io;

use super::point::Point;

/// Bounds the memory, if a source is very late. Samples that are later than this many others stay out of order.
const MAX_WAITING: usize = 1 << 20;

pub(super) struct Reorderer {
    /// How far a sample's time may be behind those before it, in microseconds.
    lateness: i64,
    /// The samples by their time, their record's number and their place in that record.
    waiting: BTreeMap<(i64, u64, usize), Point>,
    latest: i64,
    records: u64,
    row: Vec<Point>,
}

impl Reorderer {
    pub fn new(lateness: i64) -> Self {
        Self {
            lateness,
            waiting: BTreeMap::new(),
            latest: i64::MIN,
            records: 0,
            row: Vec::new(),
        }
    }

    /// Adds a record, and calls `emit` with each record that no later one can come before.
    pub fn add(
        &mut self,
        record: &[Point],
        emit: impl FnMut(&[Point]) -> io::Result<()>,
    ) -> io::Result<()> {
        self.records += 1;
        for (place, point) in record.iter().enumerate() {
            self.latest = self.latest.max(point.time);
            (self.waiting).insert((point.time, self.records, place), *point);
        }
        self.release_until(self.latest.saturating_sub(self.lateness), emit)
    }

    /// Emits the records up to `end`. One whose samples have different times is split.
    pub fn release_until(
        &mut self,
        end: i64,
        mut emit: impl FnMut(&[Point]) -> io::Result<()>,
    ) -> io::Result<()> {
        while let Some((&(time, record, _), _)) = self.waiting.first_key_value()
            && (time <= end || self.waiting.len() > MAX_WAITING)
        {
            self.row.clear();
            while let Some(first) = self.waiting.first_entry()
                && (first.key().0, first.key().1) == (time, record)
            {
                self.row.push(first.remove());
            }
            emit(&self.row)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn it_is_a_stable_sort(delays in prop::collection::vec(0..=20i64, 0..200)) {
            let points = delays.iter().zip(0..).map(|(delay, column)| Point {
                time: i64::from(column) - delay,
                value: 0.0,
                column,
                is_thinned: false,
            });
            let (mut reorderer, mut emitted) = (Reorderer::new(20), Vec::new());
            let mut emit = |row: &[Point]| {
                emitted.extend(row.iter().map(|it| (it.time, it.column)));
                Ok(())
            };
            for point in points.clone() {
                reorderer.add(&[point], &mut emit)?;
                prop_assert!(reorderer.waiting.len() <= 41);
            }
            reorderer.release_until(i64::MAX, &mut emit)?;
            let mut sorted = Vec::from_iter(points.map(|it| (it.time, it.column)));
            sorted.sort();
            prop_assert_eq!(emitted, sorted);
        }
    }
}
