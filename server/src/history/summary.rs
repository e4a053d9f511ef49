//! Aggregates (count, sum, extremes) of a chunk or of a group of summaries. They form a tree for each channel, so
//! that a long range is answered without reading its samples.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::series::{Micros, Point, Series};

/// Chunks, groups, notes and journal rows are numbered together, in the order of writing.
pub(super) type Id = i64;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(super) struct Summary {
    pub id: Id,
    /// 0 for a chunk, and for a group one more than its members'.
    pub level: u8,
    pub first: Micros,
    pub last: Micros,
    /// The number of values, without faults.
    pub count: u64,
    pub sum: f64,
    /// Infinite where `count` is 0.
    pub low: Point,
    pub high: Point,
    /// The time of one of its faults, if it has any.
    pub fault: Option<Micros>,
    pub is_thinned: bool,
    /// The usual time between its samples.
    pub interval: Option<Micros>,
}

impl Summary {
    fn empty(id: Id, level: u8) -> Self {
        Self {
            id,
            level,
            first: Micros::MAX,
            last: Micros::MIN,
            count: 0,
            sum: 0.0,
            low: (0, f64::INFINITY),
            high: (0, f64::NEG_INFINITY),
            fault: None,
            is_thinned: false,
            interval: None,
        }
    }

    /// Summarises a chunk. The `id` is assigned when it is written.
    pub fn of_chunk(series: &Series) -> Self {
        let mut summary = Self::empty(0, 0);
        (summary.first, summary.last) = series.ends().unwrap_or_default();
        (summary.is_thinned, summary.interval) = (!series.thinned.is_empty(), series.interval());
        for point in series.points() {
            if point.1.is_nan() {
                summary.fault.get_or_insert(point.0);
            } else {
                summary.add(1, point.1, point, point);
            }
        }
        summary
    }

    pub fn of_group(id: Id, members: &[Self]) -> Self {
        let (mut summary, mut intervals) = (Self::empty(id, 0), Intervals::default());
        for member in members {
            summary.level = member.level + 1;
            (summary.first, summary.last) = (
                summary.first.min(member.first),
                summary.last.max(member.last),
            );
            summary.add(member.count, member.sum, member.low, member.high);
            summary.fault = summary.fault.or(member.fault);
            summary.is_thinned |= member.is_thinned;
            intervals.add_summary(member);
        }
        summary.interval = intervals.usual();
        summary
    }

    #[inline]
    fn add(&mut self, count: u64, sum: f64, low: Point, high: Point) {
        self.count += count;
        self.sum += sum;
        if low.1 < self.low.1 {
            self.low = low;
        }
        if high.1 > self.high.1 {
            self.high = high;
        }
    }

    pub fn overlaps(&self, range: &Range<Micros>) -> bool {
        self.first < range.end && self.last >= range.start
    }

    /// Returns the lowest and highest sample and a fault, which are all that is left once the chunk is deleted.
    pub fn extremes(&self) -> Series {
        let values = [self.low, self.high].into_iter();
        let values = values.take(if self.low == self.high { 1 } else { 2 });
        let values = values.filter(|_| self.count > 0);
        let (times, values) = values.chain(self.fault.map(|at| (at, f64::NAN))).unzip();
        let mut series = Series {
            times,
            values,
            thinned: vec![(self.first, self.last)],
        };
        series.sort();
        series
    }
}

/// Sample intervals, each weighted by the time for which it held.
#[derive(Default)]
pub(super) struct Intervals(Vec<(Micros, Micros)>);

impl Intervals {
    pub fn add(&mut self, interval: Option<Micros>, held_for: Micros) {
        self.0.extend(interval.map(|interval| (interval, held_for)));
    }

    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn add_summary(&mut self, summary: &Summary) {
        self.add(summary.interval, summary.last - summary.first);
    }

    /// Returns the weighted median.
    pub fn usual(&mut self) -> Option<Micros> {
        self.0.sort_unstable();
        let mut left = self.0.iter().map(|(_, time)| time).sum::<Micros>() / 2;
        let middle = self.0.iter().find(|(_, time)| {
            left -= time;
            left <= 0
        });
        middle.map(|&(interval, _)| interval)
    }
}
