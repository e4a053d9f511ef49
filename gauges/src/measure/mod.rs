//! What becomes of a channel's samples: limits, staleness, peaks and smoothing.
//!
//! A [`Dashboard`](crate::Dashboard) puts these parts together, and so does the Blockgauge daemon.

mod cadence;
mod judge;
mod needle;
mod peaks;
mod ring;

pub use cadence::Cadence;
pub use judge::Judge;
pub use needle::Needle;
pub use peaks::Peaks;
pub use ring::{Bucket, Extent, Ring, TICK_MICROS, Total, tick_of};

use crate::{Moment, theme, widgets::Icon};

/// How far a value can be trusted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(rename_all = "lowercase")
)]
pub enum Quality {
    /// Fresh and valid.
    Good,
    /// Too old, or never sent.
    #[default]
    Stale,
    /// The sensor could not measure.
    Fault,
}

impl Quality {
    /// That of a last sample which is fresh until `stale_at`. Without a `value` it was a fault.
    #[inline]
    pub fn of(value: Option<f64>, stale_at: Option<Moment>, now: Moment) -> Self {
        match (value, stale_at) {
            (Some(_), Some(stale_at)) if now < stale_at => Self::Good,
            (None, Some(stale_at)) if now < stale_at => Self::Fault,
            _ => Self::Stale,
        }
    }
}

/// How bad an alarm is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(rename_all = "lowercase")
)]
pub enum Level {
    /// Beyond a warning limit.
    Warning,
    /// Beyond an alarm limit, or a required channel without a value.
    Alarm,
}

impl Level {
    /// Its palette index in a [`Theme`](crate::Theme).
    pub const fn color(self) -> u8 {
        match self {
            Self::Warning => theme::WARNING,
            Self::Alarm => theme::ALARM,
        }
    }

    /// Its sign.
    pub const fn icon(self) -> Icon {
        match self {
            Self::Warning => Icon::Warning,
            Self::Alarm => Icon::Alarm,
        }
    }

    /// What lists and the bottom row call it.
    pub const fn word(self) -> &'static str {
        match self {
            Self::Warning => "WARN",
            Self::Alarm => "ALARM",
        }
    }
}

/// What raised an alarm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(rename_all = "lowercase")
)]
pub enum Cause {
    /// Above a limit.
    High,
    /// Below a limit.
    Low,
    /// A required channel went stale, or never came.
    Silent,
    /// A required channel has a fault.
    Fault,
}

impl Cause {
    /// Whether a value broke a limit, as opposed to being missing.
    pub const fn is_limit(self) -> bool {
        matches!(self, Self::High | Self::Low)
    }

    /// What lists and the bottom row call it.
    pub const fn word(self) -> &'static str {
        match self {
            Self::High => "high",
            Self::Low => "low",
            Self::Silent => "silent",
            Self::Fault => "fault",
        }
    }
}

/// `raw` on the line through `points`, which are raw and shown values in rising order of the raw one.
///
/// With fewer than two points it stays as it is.
#[inline]
pub fn calibrate(points: &[(f64, f64)], raw: f64) -> f64 {
    let [_, inner @ .., _] = points else {
        return raw;
    };
    let segment = inner.partition_point(|&(from, _)| from <= raw);
    let ((x0, y0), (x1, y1)) = (points[segment], points[segment + 1]);
    y0 + (raw - x0) * (y1 - y0) / (x1 - x0)
}
