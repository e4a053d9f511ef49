//! The extremes that peak marks and an automatic range follow.

use core::time::Duration;

use super::{Bucket, Extent, Ring, TICK_MICROS, tick_of};
use crate::Moment;

const PEAK_HOLD: Duration = Duration::from_secs(2);
const PEAK_FALL: Duration = Duration::from_millis(500);
/// Covers the hold and the fall, and the two ticks that are partly in them.
const PEAK_TICKS: usize = 27;
/// One bucket more than a minute, so an extreme is at least that old when it leaves.
const RANGE_BUCKETS: usize = 31;

const RANGE_BUCKET_TICKS: u64 = 2_000_000 / TICK_MICROS;

/// The extremes of the last minute. Readers name the tick that is still `open`, with its extent so far.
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

    /// The extremes of the last minute, and `present`.
    pub fn recent(&self, now: Moment, open: (u64, Extent), present: Option<f64>) -> Extent {
        self.range
            .merged_up_to(now, open)
            .merged(Extent::of(present))
    }

    /// Where the peak marks stand: each extreme holds, and then falls back to `bar`.
    pub fn marks(&self, now: Moment, open: (u64, Extent), bar: f64) -> Extent {
        let buckets = self.peak.up_to(now, open);
        let mut peak = Extent {
            low: bar,
            high: bar,
        };
        for (ticks_ago, extent) in (0..).zip(buckets.into_iter().rev()) {
            if extent.ends().is_none() {
                continue;
            }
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
}
