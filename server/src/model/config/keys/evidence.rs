//! Reads `max_gap` and `max_faults`, which are both top keys and channel keys.

use std::time::Duration;

use crate::base::keys::{Field, LONGEST, Result};

pub fn max_gap(field: Field<'_>) -> Result<Duration> {
    Ok(field.interval_or_never(1)?.unwrap_or(LONGEST))
}

/// Reads a percentage. A bare number other than 0 is refused, since it could also be a count.
pub fn max_faults(field: Field<'_>) -> Result<f64> {
    let percent = match field.as_str() {
        Some(text) => text
            .trim()
            .strip_suffix('%')
            .and_then(|number| number.trim().parse().ok()),
        None => field.number().ok().filter(|&number| number == 0.0),
    };
    let percent = percent.filter(|percent| (0.0..=100.0).contains(percent));
    percent.ok_or_else(|| field.problem("must be \"0%\" to \"100%\": write it as in \"1%\""))
}
