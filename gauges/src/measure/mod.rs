//! Processes a channel's samples: calibration, limits, alarms, staleness, peaks and smoothing.
//!
//! A [`Dashboard`](crate::Dashboard) combines these parts, and so does the Blockgauge daemon.

mod alarm;
mod cadence;
mod intervals;
mod judge;
mod needle;
mod peaks;
mod ring;
mod status;

pub use alarm::{AlarmState, Excursion};
pub use cadence::Cadence;
pub use intervals::Intervals;
pub use judge::Judge;
pub use needle::Needle;
pub use peaks::Peaks;
pub use ring::{Bucket, Extent, Ring, TICK_MICROS, Total, tick_of};
pub use status::{Cause, Condition, Level, Quality};

/// Maps `raw` by piecewise linear interpolation through `points`, which are pairs of raw and shown
/// values sorted by the raw one. With fewer than two points, returns `raw`.
#[inline]
pub fn calibrate(points: &[(f64, f64)], raw: f64) -> f64 {
    let [_, inner @ .., _] = points else {
        return raw;
    };
    let segment = inner.partition_point(|&(from, _)| from <= raw);
    let ((x0, y0), (x1, y1)) = (points[segment], points[segment + 1]);
    y0 + (raw - x0) * (y1 - y0) / (x1 - x0)
}
