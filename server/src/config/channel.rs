//! What a bench file says of a channel.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::NamePattern;
use crate::expr::Expr;

/// The keys that a viewer may change. None of them can add a source, a command or a path.
pub(super) const EDITABLE_KEYS: [&str; 12] = [
    "label",
    "unit",
    "min",
    "max",
    "decimals",
    "scale",
    "style",
    "setpoint",
    "warn_low",
    "warn_high",
    "alarm_low",
    "alarm_high",
];

/// One `[[channel]]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct ChannelRule {
    /// The channels it applies to.
    pub name: NamePattern,
    /// The keys it sets.
    pub settings: ChannelSettings,
    /// The keys that it takes back from earlier rules, with `false`.
    pub(super) unset: Vec<&'static str>,
}

/// A channel's keys. `None` is a key that is not set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChannelSettings {
    /// Shown in place of the name.
    pub label: Option<String>,
    /// Shown in place of the unit that is sent.
    pub unit: Option<String>,
    /// The scale's low end.
    pub min: Option<f64>,
    /// The scale's high end.
    pub max: Option<f64>,
    /// Linear or logarithmic.
    pub scale: Option<Scale>,
    /// Digits after the readout's point.
    pub decimals: Option<u8>,
    /// How it is drawn.
    pub style: Option<Style>,
    /// Maps raw values to shown ones.
    pub calibrate: Option<Calibration>,
    /// A raw value outside this pair is a sensor fault.
    pub valid: Option<(f64, f64)>,
    /// The wanted value, marked on the track.
    pub setpoint: Option<f64>,
    /// The four limits.
    pub limits: Limits,
    /// How far back inside a limit the value must come to clear it.
    pub deadband: Option<Deadband>,
    /// How long a limit must be broken to trip.
    pub on_delay: Option<Duration>,
    /// Whether an alarm stays active until it is acknowledged.
    pub latch: Option<bool>,
    /// How long a value stays fresh.
    pub stale_after: Option<Duration>,
    /// Whether silence or a fault is an alarm.
    pub required: Option<bool>,
    /// Whether it has a tare button.
    pub tare: Option<bool>,
    /// The time constant that calms its bar and readout.
    pub smooth: Option<Duration>,
    /// Names for its values.
    pub states: Option<Vec<(i64, String)>>,
    /// The command that its alarm sends.
    pub on_alarm: Option<String>,
    /// Computes it from other channels.
    pub expr: Option<Arc<Expr>>,
    /// Its limits apply unless this is zero.
    pub armed_when: Option<Arc<Expr>>,
}

impl ChannelSettings {
    /// The keys that a viewer may change, each with its value or null.
    pub fn editable(&self) -> Map<String, Value> {
        let Limits {
            alarm_low,
            warn_low,
            warn_high,
            alarm_high,
        } = self.limits;
        let values = [
            json!(self.label),
            json!(self.unit),
            json!(self.min),
            json!(self.max),
            json!(self.decimals),
            json!(self.scale),
            json!(self.style),
            json!(self.setpoint),
            json!(warn_low),
            json!(warn_high),
            json!(alarm_low),
            json!(alarm_high),
        ];
        EDITABLE_KEYS
            .map(String::from)
            .into_iter()
            .zip(values)
            .collect()
    }
}

impl ChannelRule {
    /// Overrides in `settings` every key that this rule sets or takes back.
    pub(super) fn apply_to(&self, settings: &mut ChannelSettings) {
        macro_rules! take {
            ($from:expr => $to:expr, $($key:ident),+) => {$(
                if $from.$key.is_some() || self.unset.contains(&stringify!($key)) {
                    $to.$key.clone_from(&$from.$key);
                }
            )+};
        }
        let own = &self.settings;
        take!(own => settings, label, unit, min, max, scale, decimals, style, setpoint);
        take!(own.limits => settings.limits, alarm_low, warn_low, warn_high, alarm_high);
        take!(own => settings, calibrate, valid, deadband, on_delay, latch, stale_after);
        take!(own => settings, required, tare, smooth, states, on_alarm, expr, armed_when);
    }
}

/// The values beyond which a channel warns or alarms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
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

/// How far back inside a limit a value must come.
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

/// A map that is linear between its points and beyond them.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    /// Two or more pairs of raw and shown value, in rising order of the raw one.
    pub(super) points: Arc<[(f64, f64)]>,
}

impl Calibration {
    /// The shown value for `raw`.
    pub fn apply(&self, raw: f64) -> f64 {
        let inner = &self.points[1..self.points.len() - 1];
        let segment = inner.partition_point(|&(from, _)| from <= raw);
        let ((x0, y0), (x1, y1)) = (self.points[segment], self.points[segment + 1]);
        y0 + (raw - x0) * (y1 - y0) / (x1 - x0)
    }
}

/// How values are spread along a track.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    /// Equal steps.
    #[default]
    Linear,
    /// Equal ratios.
    Log,
}

/// How a channel is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    /// A horizontal bar.
    #[default]
    Bar,
    /// An upright bar, for many like channels.
    Column,
    /// The readout alone.
    Number,
    /// On or off.
    Lamp,
}
