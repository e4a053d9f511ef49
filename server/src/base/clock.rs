//! Time as the logic sees it: an argument, counted from the start of the run.

pub use blockgauge_gauges::Moment;
use jiff::Timestamp;

/// The date of so many microseconds since 1970, or the last one if there is none.
pub(crate) fn timestamp(micros: i64) -> Timestamp {
    Timestamp::from_microsecond(micros).unwrap_or(Timestamp::MAX)
}
