//! How all reports write levels and values.

use crate::base::number::rounded;
use crate::model::bench::Level;

pub(crate) fn level_word(level: Level) -> &'static str {
    match level {
        Level::Warning => "warning",
        Level::Alarm => "alarm",
    }
}

/// Formats a value to seven significant digits.
pub(crate) fn format_value(value: f64) -> String {
    rounded(value, 7)
}
