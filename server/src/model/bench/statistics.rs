//! A channel's running statistics in fixed space: extremes, means, peak marks and coarse trends.
//!
//! A sample only updates the totals of the open tick, a tenth of a second. When the tick ends, they
//! are folded into the ring buffers.

use blockgauge_gauges::measure::{Bucket, Extent, Peaks, Ring, TICK_MICROS, Total};

use super::{Span, TREND_COLUMNS};
use crate::base::clock::Moment;
use crate::base::conversion::Conversion;

const TICKS_A_SECOND: u64 = 1_000_000 / TICK_MICROS;

/// The statistics that resetting the peaks clears.
#[derive(Clone)]
struct Extremes {
    seen: Extent,
    total: Total,
    last_second: Ring<Total, { TICKS_A_SECOND as usize + 1 }>,
    peaks: Peaks,
}

impl Extremes {
    fn new() -> Self {
        Self {
            seen: Extent::EMPTY,
            total: Total::EMPTY,
            last_second: Ring::new(1),
            peaks: Peaks::default(),
        }
    }
}

/// Extremes, means, peaks and trends. Every sample is in all of them.
#[derive(Clone)]
pub(super) struct Statistics {
    tick: u64,
    extent: Extent,
    total: Total,
    extremes: Box<Extremes>,
    trends: Box<[Ring<Extent, TREND_COLUMNS>; Span::ALL.len()]>,
}

impl Statistics {
    pub fn new() -> Self {
        let column_ticks =
            |span: Span| span.duration().as_secs() * TICKS_A_SECOND / TREND_COLUMNS as u64;
        Self {
            tick: 0,
            extent: Extent::EMPTY,
            total: Total::EMPTY,
            extremes: Box::new(Extremes::new()),
            trends: Box::new(Span::ALL.map(|span| Ring::new(column_ticks(span)))),
        }
    }

    /// Adds a value to the open tick.
    #[inline]
    pub fn add(&mut self, value: f64) {
        self.extent.add(value);
        self.total.add(value);
    }

    /// Closes the open tick, and opens `tick`, which is no earlier.
    pub fn open(&mut self, tick: u64) {
        let extremes = &mut *self.extremes;
        extremes.seen = extremes.seen.merged(self.extent);
        extremes.total = extremes.total.merged(self.total);
        extremes.last_second.add(self.tick, self.total);
        extremes.peaks.add(self.tick, self.extent);
        for trend in self.trends.iter_mut() {
            trend.add(self.tick, self.extent);
        }
        (self.tick, self.extent, self.total) = (tick, Extent::EMPTY, Total::EMPTY);
    }

    /// Clears everything except the trends, and starts the extremes from `present`.
    pub fn reset_extremes(&mut self, present: Option<f64>) {
        self.open(self.tick);
        *self.extremes = Extremes {
            seen: Extent::of(present),
            ..Extremes::new()
        };
    }

    /// Clears everything, including the trends.
    pub fn forget(&mut self, present: Option<f64>) {
        self.reset_extremes(present);
        for trend in self.trends.iter_mut() {
            trend.clear();
        }
    }

    /// Converts everything to another unit.
    pub fn convert(&mut self, conversion: Conversion) {
        let convert = |value| conversion.apply(value);
        self.open(self.tick);
        let extremes = &mut *self.extremes;
        extremes.seen = extremes.seen.converted(convert);
        extremes.total = extremes.total.converted(convert);
        extremes.last_second.map(|total| total.converted(convert));
        extremes.peaks.convert(convert);
        for trend in self.trends.iter_mut() {
            trend.map(|extent| extent.converted(convert));
        }
    }

    pub fn seen(&self) -> Option<Extent> {
        self.extremes.seen.merged(self.extent).non_empty()
    }

    pub fn mean(&self) -> Option<f64> {
        self.extremes.total.merged(self.total).mean()
    }

    pub fn last_second_mean(&self, now: Moment) -> Option<f64> {
        self.extremes
            .last_second
            .merged_up_to(now, (self.tick, self.total))
            .mean()
    }

    /// The extremes of the last minute, and `present`.
    pub fn recent(&self, now: Moment, present: Option<f64>) -> Option<Extent> {
        let open = (self.tick, self.extent);
        self.extremes.peaks.recent(now, open, present).non_empty()
    }

    /// Where the peak marks stand.
    pub fn peak(&self, now: Moment, bar: f64) -> Option<Extent> {
        let open = (self.tick, self.extent);
        self.extremes.peaks.marks(now, open, bar).non_empty()
    }

    /// Returns the start of the last column, and the columns, oldest first.
    pub fn trend(&self, span: Span, now: Moment) -> (Moment, [Option<Extent>; TREND_COLUMNS]) {
        let ring = &self.trends[span as usize];
        let columns = ring.up_to(now, (self.tick, self.extent));
        (ring.start_of(now), columns.map(Extent::non_empty))
    }
}
