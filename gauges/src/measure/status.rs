//! The terms that describe a channel: the quality of its value, and the level and cause of its alarm.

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
    /// Returns the quality of a sample that is fresh until `stale_at`. Without a `value` it was a
    /// fault.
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

    /// Returns its icon.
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

/// What is wrong with a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
pub struct Condition {
    /// How bad it is.
    pub level: Level,
    /// What raised it.
    pub cause: Cause,
}

impl Condition {
    /// Returns whether changing from `before` to this condition is a trip, which must be
    /// acknowledged. Falling back from an alarm to a warning on the same side is not.
    pub fn trips_after(self, before: Option<Self>) -> bool {
        before.is_none_or(|before| self.cause != before.cause || self.level > before.level)
    }
}
