//! The value types of channel keys: limits, setpoint, deadband, calibration and scale.

use std::borrow::Cow;
use std::sync::Arc;

use blockgauge_gauges::measure;
use blockgauge_gauges::widgets::Marks;
use serde::{Deserialize, Serialize, Serializer};
use ts_rs::TS;

use crate::base::conversion::Conversion;
use crate::base::number::plain;
use crate::model::expr::Expr;

/// The values beyond which a channel warns or alarms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, TS)]
pub struct Limits {
    /// Alarms below this.
    pub alarm_low: Option<f64>,
    /// Warns below this.
    pub warn_low: Option<f64>,
    /// Warns above this.
    pub warn_high: Option<f64>,
    /// Alarms above this.
    pub alarm_high: Option<f64>,
}

impl Limits {
    /// The keys of the limits, in the order in which their values must rise.
    pub(super) const KEYS: [&str; 4] = ["alarm_low", "warn_low", "warn_high", "alarm_high"];

    /// Finds two limits that are out of order. Returns their keys and an error message.
    pub(crate) fn disorder(&self) -> Option<([&'static str; 2], String)> {
        let limits = [
            self.alarm_low,
            self.warn_low,
            self.warn_high,
            self.alarm_high,
        ];
        let set = Self::KEYS.into_iter().zip(limits);
        let set = Vec::from_iter(set.filter_map(|(key, limit)| Some((key, limit?))));
        let pair = set.windows(2).find(|pair| pair[0].1 > pair[1].1)?;
        let ((lower, low), (higher, high)) = (pair[0], pair[1]);
        let (low, high) = (plain(low), plain(high));
        let message = format!("`{lower}` ({low}) is above `{higher}` ({high}): change one of them");
        Some(([lower, higher], message))
    }

    /// Returns the same limits in another unit.
    pub(crate) fn converted(self, conversion: Conversion) -> Self {
        let convert = |limit: Option<f64>| limit.map(|limit| conversion.apply(limit));
        Self {
            alarm_low: convert(self.alarm_low),
            warn_low: convert(self.warn_low),
            warn_high: convert(self.warn_high),
            alarm_high: convert(self.alarm_high),
        }
    }

    /// Returns the marks that a gauge's track shows for these limits and `setpoint`.
    pub(crate) fn marks(self, setpoint: Option<f64>) -> Marks {
        Marks {
            alarm_low: self.alarm_low,
            warn_low: self.warn_low,
            warn_high: self.warn_high,
            alarm_high: self.alarm_high,
            setpoint,
        }
    }
}

/// One `[[channel.limits]]` table: limits that replace a channel's own while a condition holds.
#[derive(Clone, Debug, PartialEq)]
pub struct LimitSet {
    /// The condition.
    pub when: When,
    /// The limits that apply while it is true.
    pub limits: Limits,
}

/// When a limit set applies.
#[derive(Clone, Debug, PartialEq)]
pub enum When {
    /// While the expression is true.
    Expr(Arc<Expr>),
    /// During the holds of the test step with this name.
    Step(Arc<str>),
}

impl When {
    pub(crate) fn expr(&self) -> Option<&Arc<Expr>> {
        match self {
            Self::Expr(expr) => Some(expr),
            Self::Step(_) => None,
        }
    }

    pub(crate) fn step(&self) -> Option<&str> {
        match self {
            Self::Expr(_) => None,
            Self::Step(name) => Some(name),
        }
    }

    /// Returns the words that follow "when" in a report.
    pub(crate) fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Expr(expr) => expr.text().into(),
            Self::Step(name) => format!("the step is {name}").into(),
        }
    }
}

/// A channel's limit sets, in the order in which they are tried.
pub type LimitSets = Arc<[LimitSet]>;

/// The target value that is marked on a gauge's track.
#[derive(Clone, Debug, PartialEq)]
pub enum Setpoint {
    /// A fixed value.
    Value(f64),
    /// The current value of the channel with this name.
    Channel(Arc<str>),
}

impl Setpoint {
    /// Returns the value, if it is fixed.
    pub fn value(&self) -> Option<f64> {
        match self {
            Self::Value(value) => Some(*value),
            Self::Channel(_) => None,
        }
    }
}

/// `/api/channels` reports `setpoint` as a number, and as null if it names a channel.
impl Serialize for Setpoint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value().serialize(serializer)
    }
}

/// Hysteresis: how far back inside a limit a value must come to clear its alarm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deadband {
    /// In the channel's unit.
    Absolute(f64),
    /// In hundredths of the limit.
    Percent(f64),
}

impl Deadband {
    /// Its width at `limit`, in the channel's unit.
    pub fn at(self, limit: f64) -> f64 {
        match self {
            Self::Absolute(width) => width,
            Self::Percent(percent) => limit.abs() * percent / 100.0,
        }
    }
}

/// A piecewise linear map from raw to shown values, extrapolated beyond its end points.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    /// Two or more pairs of raw and shown value, in rising order of the raw one.
    pub(super) points: Arc<[(f64, f64)]>,
    /// The unit of the raw values, if the bench file states it.
    pub(super) from_unit: Option<Arc<str>>,
}

impl Calibration {
    /// Pairs of raw and shown value.
    pub(crate) fn points(&self) -> &[(f64, f64)] {
        &self.points
    }

    /// Returns the points as text, which the state file stores to detect a changed calibration.
    pub(crate) fn fingerprint(&self) -> String {
        let point = |&(raw, shown): &(f64, f64)| format!("{}:{}", plain(raw), plain(shown));
        Vec::from_iter(self.points.iter().map(point)).join(" ")
    }

    /// The shown value for `raw`.
    pub fn apply(&self, raw: f64) -> f64 {
        measure::calibrate(&self.points, raw)
    }
}

/// How values are spread along a track.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    /// Equal steps.
    #[default]
    Linear,
    /// Equal ratios.
    Log,
}
