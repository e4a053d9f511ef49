//! What the parser of each log format makes of a line.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::decode::can::line::Line;

/// The time of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LogTime<'a> {
    /// As `candump` wrote it: a number or a date.
    Text(&'a str),
    /// Seconds since 1970, or since the start of a log that has no date.
    Seconds(f64),
}

/// One line of a log. A data frame's id and bytes are in the frame that the parser was given.
pub struct Entry<'a> {
    pub kind: Line,
    pub time: Option<LogTime<'a>>,
    /// The interface or channel, or empty if the log names none.
    pub bus: &'a str,
}

impl Entry<'_> {
    /// A header, a comment, or an event that is no frame.
    pub const OTHER: Self = Self {
        kind: Line::Empty,
        time: None,
        bus: "",
    };
}

/// Parses a decimal number into microseconds, of which its unit has `scale`.
pub fn micros(number: &str, scale: f64) -> Option<i64> {
    let micros = fast_float2::parse::<f64, _>(number).ok()? * scale;
    (micros.abs() < 1e16).then(|| micros.round() as i64)
}

/// Converts a date and time in `zone` to microseconds since 1970.
pub fn since_1970(time: DateTime, zone: &TimeZone) -> Option<i64> {
    Some(zone.to_timestamp(time).ok()?.as_microsecond())
}

/// Returns the time `offset` after `start`, both in microseconds.
pub fn seconds(start: i64, offset: i64) -> LogTime<'static> {
    LogTime::Seconds(start.saturating_add(offset) as f64 / 1e6)
}
