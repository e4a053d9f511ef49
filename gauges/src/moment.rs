//! The time type. Nothing in this crate reads a clock: callers pass the time as an argument.

use core::ops::{Add, Sub};
use core::time::Duration;

/// Microseconds since any fixed moment, such as power-up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Moment(pub u64);

impl Moment {
    /// The moment that is counted from.
    pub const START: Self = Self(0);

    /// Returns the moment `millis` milliseconds after the start.
    pub const fn from_millis(millis: u64) -> Self {
        Self(millis.saturating_mul(1000))
    }

    /// Whether the marks of unacknowledged alarms are lit. They blink once a second.
    pub const fn blinks(self) -> bool {
        self.0 % 1_000_000 < 500_000
    }
}

impl Add<Duration> for Moment {
    type Output = Self;

    #[inline]
    fn add(self, later: Duration) -> Self {
        let micros = u64::try_from(later.as_micros()).unwrap_or(u64::MAX);
        Self(self.0.saturating_add(micros))
    }
}

impl Sub for Moment {
    type Output = Duration;

    /// Zero if `earlier` is in fact later.
    #[inline]
    fn sub(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0))
    }
}
