//! Time as the logic sees it: an argument, counted from the start of the run.

use std::ops::{Add, Sub};
use std::time::Duration;

use blockgauge_gauges as gauges;
use jiff::Timestamp;

/// A point in a run, in microseconds from its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Moment(pub u64);

impl Moment {
    /// The start of the run.
    pub const START: Self = Self(0);

    /// The moment this many milliseconds into the run.
    pub const fn from_millis(millis: u64) -> Self {
        Self(millis * 1000)
    }
}

/// The date of so many microseconds since 1970, or the last one if there is none.
pub(crate) fn timestamp(micros: i64) -> Timestamp {
    Timestamp::from_microsecond(micros).unwrap_or(Timestamp::MAX)
}

impl From<Moment> for gauges::Moment {
    #[inline]
    fn from(moment: Moment) -> Self {
        Self(moment.0)
    }
}

impl From<gauges::Moment> for Moment {
    #[inline]
    fn from(moment: gauges::Moment) -> Self {
        Self(moment.0)
    }
}

impl Add<Duration> for Moment {
    type Output = Self;

    #[inline]
    fn add(self, later: Duration) -> Self {
        (gauges::Moment::from(self) + later).into()
    }
}

impl Sub for Moment {
    type Output = Duration;

    /// Zero if `earlier` is in fact later.
    #[inline]
    fn sub(self, earlier: Self) -> Duration {
        gauges::Moment::from(self) - gauges::Moment::from(earlier)
    }
}
