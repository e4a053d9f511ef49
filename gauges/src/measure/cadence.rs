//! Estimates how often a channel's samples arrive, and from that how long a value stays fresh.

use core::time::Duration;

use super::{Intervals, tick_of};
use crate::Moment;

const FRESH_WHILE_UNKNOWN: Duration = Duration::from_secs(10);
const FRESH_INTERVALS: u64 = 5;

/// The usual time from one sample to the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cadence {
    /// Samples within one 100 ms tick count as one, so a burst does not shorten the interval.
    gaps: Intervals,
    fresh_for: Option<Duration>,
}

impl Cadence {
    /// The least that [`Self::fresh_for`] returns.
    pub const FRESH_AT_LEAST: Duration = Duration::from_secs(3);

    /// Notes that a sample `arrived`, later than the `last`.
    #[inline]
    pub fn note(&mut self, last: Moment, arrived: Moment) {
        let gap = arrived.0.saturating_sub(last.0);
        if tick_of(last) != tick_of(arrived) {
            let usual = self.gaps.add(gap);
            self.expect_every(usual);
        } else if self.fresh_for.is_none() {
            self.expect_every(gap);
        }
    }

    fn expect_every(&mut self, micros: u64) {
        let intervals = Duration::from_micros(micros.saturating_mul(FRESH_INTERVALS));
        self.fresh_for = Some(intervals.max(Self::FRESH_AT_LEAST));
    }

    /// How long a value stays fresh: five usual gaps and at least 3 s, or 10 s while no gap is known.
    #[inline]
    pub fn fresh_for(&self) -> Duration {
        self.fresh_for.unwrap_or(FRESH_WHILE_UNKNOWN)
    }
}
