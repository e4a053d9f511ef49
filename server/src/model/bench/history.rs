//! A channel's past, in fixed space. A sample touches one tally; the rings are fed ten times a second.

use std::time::Duration;

use super::{Extent, Span, TREND_COLUMNS};
use crate::base::clock::Moment;

/// The finest grain of history. Every bucket is a whole number of these.
const TICK_MICROS: u64 = 100_000;
const TICKS_A_SECOND: u64 = 1_000_000 / TICK_MICROS;

const PEAK_HOLD: Duration = Duration::from_secs(2);
const PEAK_FALL: Duration = Duration::from_millis(500);
/// Covers the hold and the fall, and the two ticks that are partly in them.
const PEAK_TICKS: usize = 27;
/// One bucket more than a minute, so an extreme is at least that old when it leaves.
const RANGE_BUCKETS: usize = 31;

/// The tick that `moment` lies in.
pub(super) fn tick_of(moment: Moment) -> u64 {
    moment.0 / TICK_MICROS
}

trait Bucket: Copy {
    const EMPTY: Self;

    fn merged(self, other: Self) -> Self;
}

impl Bucket for Extent {
    const EMPTY: Self = Self {
        low: f64::INFINITY,
        high: f64::NEG_INFINITY,
    };

    /// No value here is NaN, and `f64::min` takes five instructions to allow for one.
    fn merged(self, other: Self) -> Self {
        Self {
            low: if other.low < self.low {
                other.low
            } else {
                self.low
            },
            high: if other.high > self.high {
                other.high
            } else {
                self.high
            },
        }
    }
}

impl Extent {
    fn of(value: Option<f64>) -> Self {
        value.map_or(Self::EMPTY, |value| Self {
            low: value,
            high: value,
        })
    }

    fn if_any(self) -> Option<Self> {
        (self.low <= self.high).then_some(self)
    }
}

#[derive(Clone, Copy)]
struct Total {
    sum: f64,
    count: u64,
}

impl Bucket for Total {
    const EMPTY: Self = Self { sum: 0.0, count: 0 };

    fn merged(self, other: Self) -> Self {
        Self {
            sum: self.sum + other.sum,
            count: self.count + other.count,
        }
    }
}

impl Total {
    fn mean(self) -> Option<f64> {
        Some(self.sum / self.count as f64).filter(|mean| mean.is_finite())
    }
}

/// The last `N` buckets of `width` ticks each.
struct Ring<B, const N: usize> {
    width: u64,
    newest: u64,
    buckets: [B; N],
}

impl<B: Bucket, const N: usize> Ring<B, N> {
    fn new(width: u64) -> Self {
        Self {
            width,
            newest: 0,
            buckets: [B::EMPTY; N],
        }
    }

    fn add(&mut self, tick: u64, bucket: B) {
        let number = tick / self.width;
        for passed in (self.newest + 1..=number).take(N) {
            self.buckets[passed as usize % N] = B::EMPTY;
        }
        self.newest = number;
        let slot = &mut self.buckets[number as usize % N];
        *slot = slot.merged(bucket);
    }

    /// The buckets up to `now`, oldest first, with the tick that is still `open` counted in.
    fn up_to(&self, now: Moment, open: (u64, B)) -> [B; N] {
        let last = tick_of(now) / self.width;
        std::array::from_fn(|index| {
            let Some(number) = last.checked_sub((N - 1 - index) as u64) else {
                return B::EMPTY;
            };
            let kept = number <= self.newest && self.newest - number < N as u64;
            let bucket = if kept {
                self.buckets[number as usize % N]
            } else {
                B::EMPTY
            };
            if open.0 / self.width == number {
                bucket.merged(open.1)
            } else {
                bucket
            }
        })
    }

    fn merged_up_to(&self, now: Moment, open: (u64, B)) -> B {
        self.up_to(now, open).into_iter().fold(B::EMPTY, B::merged)
    }
}

/// What resetting the peaks forgets.
struct Extremes {
    seen: Extent,
    total: Total,
    last_second: Ring<Total, { TICKS_A_SECOND as usize + 1 }>,
    peak: Ring<Extent, PEAK_TICKS>,
    range: Ring<Extent, RANGE_BUCKETS>,
}

impl Extremes {
    fn new() -> Self {
        Self {
            seen: Extent::EMPTY,
            total: Total::EMPTY,
            last_second: Ring::new(1),
            peak: Ring::new(1),
            range: Ring::new(2 * TICKS_A_SECOND),
        }
    }
}

/// Extremes, means, peaks and trends. Every sample is in all of them.
pub(super) struct History {
    tick: u64,
    extent: Extent,
    total: Total,
    extremes: Box<Extremes>,
    trends: Box<[Ring<Extent, TREND_COLUMNS>; Span::ALL.len()]>,
}

impl History {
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
        if value < self.extent.low {
            self.extent.low = value;
        }
        if value > self.extent.high {
            self.extent.high = value;
        }
        self.total.sum += value;
        self.total.count += 1;
    }

    /// Closes the open tick, and opens `tick`, which is no earlier.
    pub fn open(&mut self, tick: u64) {
        let extremes = &mut *self.extremes;
        extremes.seen = extremes.seen.merged(self.extent);
        extremes.total = extremes.total.merged(self.total);
        extremes.last_second.add(self.tick, self.total);
        extremes.peak.add(self.tick, self.extent);
        extremes.range.add(self.tick, self.extent);
        for trend in self.trends.iter_mut() {
            trend.add(self.tick, self.extent);
        }
        (self.tick, self.extent, self.total) = (tick, Extent::EMPTY, Total::EMPTY);
    }

    /// Forgets all but the trends, and has seen only `present`.
    pub fn reset_extremes(&mut self, present: Option<f64>) {
        self.open(self.tick);
        *self.extremes = Extremes {
            seen: Extent::of(present),
            ..Extremes::new()
        };
    }

    /// Forgets the trends too.
    pub fn forget(&mut self, present: Option<f64>) {
        self.reset_extremes(present);
        for trend in self.trends.iter_mut() {
            trend.buckets.fill(Extent::EMPTY);
        }
    }

    pub fn seen(&self) -> Option<Extent> {
        self.extremes.seen.merged(self.extent).if_any()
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
        self.extremes
            .range
            .merged_up_to(now, (self.tick, self.extent))
            .merged(Extent::of(present))
            .if_any()
    }

    /// Where the peak marks stand: each extreme holds, and then falls back to `bar`.
    pub fn peak(&self, now: Moment, bar: f64) -> Extent {
        let buckets = self.extremes.peak.up_to(now, (self.tick, self.extent));
        let mut peak = Extent {
            low: bar,
            high: bar,
        };
        for (ticks_ago, extent) in (0..).zip(buckets.into_iter().rev()) {
            let Some(extent) = extent.if_any() else {
                continue;
            };
            let falls_at = Moment((tick_of(now) + 1 - ticks_ago) * TICK_MICROS) + PEAK_HOLD;
            if now <= falls_at {
                peak = peak.merged(extent);
                continue;
            }
            let fallen = (now - falls_at).div_duration_f64(PEAK_FALL);
            if fallen < 1.0 {
                let fall = |extreme: f64| extreme * (1.0 - fallen) + bar * fallen;
                peak = peak.merged(Extent {
                    low: fall(extent.low),
                    high: fall(extent.high),
                });
            }
        }
        peak
    }

    /// When the last column began, and the columns, oldest first.
    pub fn trend(&self, span: Span, now: Moment) -> (Moment, [Option<Extent>; TREND_COLUMNS]) {
        let ring = &self.trends[span as usize];
        let last_start = Moment(tick_of(now) / ring.width * ring.width * TICK_MICROS);
        (
            last_start,
            ring.up_to(now, (self.tick, self.extent))
                .map(Extent::if_any),
        )
    }
}
