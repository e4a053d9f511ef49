//! The extremes that peak marks and an automatic range follow.

use super::{Bucket, Extent, Ring, TICK_MICROS};
use crate::Moment;

/// The present tick, and those that ended within the two seconds that a peak holds.
const HELD_TICKS: usize = 1 + (2_000_000 / TICK_MICROS) as usize;
const FALL_MICROS: f64 = 500_000.0;
/// Covers the hold and the fall, and the two ticks that are partly in them.
const PEAK_TICKS: usize = 27;
/// One bucket more than a minute, so an extreme is at least that old when it leaves.
const RANGE_BUCKETS: usize = 31;

const RANGE_BUCKET_TICKS: u64 = 2_000_000 / TICK_MICROS;

/// The extremes of the last minute. Each query also takes the `open` tick, with its extent so far.
#[derive(Clone, Debug)]
pub struct Peaks {
    peak: Ring<Extent, PEAK_TICKS>,
    range: Ring<Extent, RANGE_BUCKETS>,
}

impl Default for Peaks {
    fn default() -> Self {
        Self {
            peak: Ring::new(1),
            range: Ring::new(RANGE_BUCKET_TICKS),
        }
    }
}

impl Peaks {
    /// Takes a tick that has ended.
    pub fn add(&mut self, tick: u64, extent: Extent) {
        self.peak.add(tick, extent);
        self.range.add(tick, extent);
    }

    /// Converts the extremes to another unit. `convert` must be an increasing function.
    pub fn convert(&mut self, convert: impl Fn(f64) -> f64) {
        self.peak.map(|extent| extent.converted(&convert));
        self.range.map(|extent| extent.converted(&convert));
    }

    /// The extremes of the last minute, and `present`.
    pub fn recent(&self, now: Moment, open: (u64, Extent), present: Option<f64>) -> Extent {
        self.range
            .merged_up_to(now, open)
            .merged(Extent::of(present))
    }

    /// Where the peak marks stand: each extreme holds, and then falls back to `bar`.
    pub fn marks(&self, now: Moment, open: (u64, Extent), bar: f64) -> Extent {
        let buckets = self.peak.up_to(now, open);
        let (falling, held) = buckets.split_at(PEAK_TICKS - HELD_TICKS);
        let mut peak = held
            .iter()
            .copied()
            .rfold(Extent::of(Some(bar)), Extent::merged);
        let into_tick = now.0 % TICK_MICROS;
        for (ticks, extent) in (0..).zip(falling.iter().rev()) {
            let fallen = f64::from((ticks * TICK_MICROS + into_tick) as u32) / FALL_MICROS;
            if fallen < 1.0 && extent.ends().is_some() {
                let fall = |extreme: f64| extreme * (1.0 - fallen) + bar * fallen;
                peak = peak.merged(Extent {
                    low: fall(extent.low),
                    high: fall(extent.high),
                });
            }
        }
        peak
    }
}
