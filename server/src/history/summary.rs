//! What is known of a chunk of samples, or of a group of summaries, without reading it.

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
    /// Faults do not count.
    pub count: u64,
    pub sum: f64,
    /// Infinite where `count` is 0.
    pub low: Point,
    pub high: Point,
    /// When one of its faults was.
    pub fault: Option<Micros>,
    pub is_thinned: bool,
    pub pace: Option<Micros>,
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
            pace: None,
        }
    }

    /// It gets its `id` when it is written.
    pub fn of_chunk(series: &Series) -> Self {
        let mut own = Self::empty(0, 0);
        (own.first, own.last) = series.ends().unwrap_or_default();
        (own.is_thinned, own.pace) = (!series.thinned.is_empty(), series.pace());
        for point in series.points() {
            if point.1.is_nan() {
                own.fault.get_or_insert(point.0);
            } else {
                own.add(1, point.1, point, point);
            }
        }
        own
    }

    pub fn of_group(id: Id, members: &[Self]) -> Self {
        let (mut own, mut paces) = (Self::empty(id, 0), Paces::default());
        for member in members {
            own.level = member.level + 1;
            (own.first, own.last) = (own.first.min(member.first), own.last.max(member.last));
            own.add(member.count, member.sum, member.low, member.high);
            own.fault = own.fault.or(member.fault);
            own.is_thinned |= member.is_thinned;
            paces.add_summary(member);
        }
        own.pace = paces.usual();
        own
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

    /// The samples that it knows of, which are all that is left once its own have made room.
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

/// The paces of several stretches, each with the time for which it held.
#[derive(Default)]
pub(super) struct Paces(Vec<(Micros, Micros)>);

impl Paces {
    pub fn add(&mut self, pace: Option<Micros>, held_for: Micros) {
        self.0.extend(pace.map(|pace| (pace, held_for)));
    }

    pub fn add_summary(&mut self, summary: &Summary) {
        self.add(summary.pace, summary.last - summary.first);
    }

    /// The pace that held for most of the time.
    pub fn usual(&mut self) -> Option<Micros> {
        self.0.sort_unstable();
        let mut left = self.0.iter().map(|(_, time)| time).sum::<Micros>() / 2;
        let middle = self.0.iter().find(|(_, time)| {
            left -= time;
            left <= 0
        });
        middle.map(|&(pace, _)| pace)
    }
}
