//! The spans that a viewer can choose for a trend.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How far back a trend reaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub enum Span {
    /// A second a column.
    #[default]
    #[serde(rename = "40s")]
    FortySeconds,
    /// 15 seconds a column.
    #[serde(rename = "10m")]
    TenMinutes,
    /// 90 seconds a column.
    #[serde(rename = "1h")]
    Hour,
    /// 36 minutes a column.
    #[serde(rename = "24h")]
    Day,
    /// 4.2 hours a column.
    #[serde(rename = "7d")]
    Week,
}

impl Span {
    /// Shortest first.
    pub const ALL: [Self; 5] = [
        Self::FortySeconds,
        Self::TenMinutes,
        Self::Hour,
        Self::Day,
        Self::Week,
    ];

    /// The time that the whole trend covers.
    pub const fn duration(self) -> Duration {
        Duration::from_secs(match self {
            Self::FortySeconds => 40,
            Self::TenMinutes => 600,
            Self::Hour => 3600,
            Self::Day => 24 * 3600,
            Self::Week => 7 * 24 * 3600,
        })
    }
}
