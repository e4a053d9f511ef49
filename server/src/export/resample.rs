//! Reduces each column to one value in each interval.
//!
//! Intervals begin at multiples of their length, and are labelled with their start. An interval without a sample gets
//! no value, so that a silence stays visible.

use std::collections::VecDeque;
use std::io;

use super::options::Take;
use super::point::Point;

/// The samples of one column in one interval.
struct Bin {
    start: i64,
    /// The sum and the number of the samples that are not faults.
    sum: f64,
    count: u64,
    last: f64,
    is_thinned: bool,
}

pub(super) struct Resampler {
    every: i64,
    take: Take,
    /// How far a sample's time may be behind those before it. An interval stays open for that long.
    lateness: i64,
    /// Each column's open intervals, oldest first.
    columns: Vec<VecDeque<Bin>>,
    /// The start of the oldest open interval.
    oldest: Option<i64>,
    row: Vec<Point>,
}

impl Resampler {
    /// `every` and `lateness` are in microseconds.
    pub fn new(every: i64, take: Take, lateness: i64, columns: usize) -> Self {
        Self {
            every,
            take,
            lateness,
            columns: (0..columns).map(|_| VecDeque::new()).collect(),
            oldest: None,
            row: Vec::new(),
        }
    }

    /// Adds a sample, and calls `emit` with the values of each interval that no later one can fall in.
    #[inline]
    pub fn add(
        &mut self,
        point: Point,
        emit: impl FnMut(&[Point]) -> io::Result<()>,
    ) -> io::Result<()> {
        let bins = &mut self.columns[point.column as usize];
        // A column's times never decrease.
        let bin = match bins.back_mut() {
            Some(bin) if point.time < bin.start + self.every => bin,
            _ => {
                let start = point.time - point.time.rem_euclid(self.every);
                self.oldest = Some(self.oldest.map_or(start, |oldest| oldest.min(start)));
                bins.push_back_mut(Bin {
                    start,
                    sum: 0.0,
                    count: 0,
                    last: f64::NAN,
                    is_thinned: false,
                })
            }
        };
        if !point.value.is_nan() {
            (bin.sum, bin.count) = (bin.sum + point.value, bin.count + 1);
        }
        (bin.last, bin.is_thinned) = (point.value, bin.is_thinned || point.is_thinned);
        self.close_until(point.time.saturating_sub(self.lateness), emit)
    }

    /// Closes the intervals that end at `time` or before.
    #[inline]
    pub fn close_until(
        &mut self,
        time: i64,
        mut emit: impl FnMut(&[Point]) -> io::Result<()>,
    ) -> io::Result<()> {
        while let Some(start) = self.oldest.filter(|start| start + self.every <= time) {
            self.row.clear();
            for (column, bins) in self.columns.iter_mut().enumerate() {
                self.row.extend(
                    bins.pop_front_if(|bin| bin.start == start)
                        .map(|bin| Point {
                            time: start,
                            value: match self.take {
                                Take::Mean if bin.count > 0 => bin.sum / bin.count as f64,
                                _ => bin.last,
                            },
                            column: column as u32,
                            is_thinned: bin.is_thinned,
                        }),
                );
            }
            self.oldest = self
                .columns
                .iter()
                .filter_map(|bins| Some(bins.front()?.start))
                .min();
            emit(&self.row)?;
        }
        Ok(())
    }
}
