//! Parses a time in a request: RFC 3339, `now`, or a duration from now such as `-10m`.

use anyhow::Result;
use jiff::Timestamp;

use super::error::ApiError;
use crate::history::Micros;

/// Parses the parameter `key`, which the error names.
pub(super) fn parse_time(key: &str, text: &str, now: Micros) -> Result<Micros, ApiError> {
    let read = || -> Result<Timestamp> {
        let now = Timestamp::from_microsecond(now)?;
        let relative = text.strip_prefix("now").unwrap_or(text);
        Ok(match relative.split_at_checked(1) {
            _ if relative.is_empty() => now,
            Some(("-", ago)) => now.checked_sub(humantime::parse_duration(ago)?)?,
            // A `+` that was not escaped arrives as a space.
            Some(("+" | " ", ahead)) => now.checked_add(humantime::parse_duration(ahead)?)?,
            _ => match (text.parse(), text.rsplit_once(' ')) {
                (Err(_), Some((clock, offset))) => format!("{clock}+{offset}").parse()?,
                (time, _) => time?,
            },
        })
    };
    read().map(|time| time.as_microsecond()).map_err(|_| {
        ApiError::bad_request(format!(
            "`{key}` cannot be {text:.60?}: write a time such as 2026-03-01T02:00:00Z, -10m or now"
        ))
    })
}
