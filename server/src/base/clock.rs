//! Time for the logic, which is given a [`Moment`] since the start of the run and never reads a
//! clock.

pub use blockgauge_gauges::Moment;
use jiff::Timestamp;

/// Converts microseconds since the Unix epoch to a timestamp, or to the latest one if they are out
/// of range.
pub(crate) fn timestamp(micros: i64) -> Timestamp {
    Timestamp::from_microsecond(micros).unwrap_or(Timestamp::MAX)
}
