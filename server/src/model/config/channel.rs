//! What a bench file says of a channel.

use std::sync::Arc;

use blockgauge_gauges::measure;
use blockgauge_gauges::widgets::Marks;
use serde::{Deserialize, Serialize};

use super::{AddedSettings, ChannelSettings, LimitSet, Limits};
use crate::base::names::NamePattern;
use crate::base::number::plain;
use crate::model::expr::Expr;

/// One `[[channel]]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct ChannelRule {
    /// The channels it applies to.
    pub name: NamePattern,
    /// The keys it sets.
    pub settings: ChannelSettings,
    pub(super) added: AddedSettings,
    /// The keys that it takes back from earlier rules, with `false`.
    pub(super) unset: Vec<&'static str>,
}

impl ChannelRule {
    /// Its `[[channel.limits]]`.
    pub(crate) fn limit_sets(&self) -> &[LimitSet] {
        self.added.limits.as_deref().unwrap_or_default()
    }

    /// Its `armed_when`, and each `when`.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = &Arc<Expr>> {
        let of_sets = self.limit_sets().iter().map(|set| &set.when);
        self.settings.armed_when.iter().chain(of_sets)
    }
}

impl Limits {
    /// As they stand on a track, beside `setpoint`.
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
    /// Pairs of raw and shown value.
    pub(crate) fn points(&self) -> &[(f64, f64)] {
        &self.points
    }

    /// Its points as text, which is equal for equal calibrations.
    pub(crate) fn spelt(&self) -> String {
        let point = |&(raw, shown): &(f64, f64)| format!("{}:{}", plain(raw), plain(shown));
        Vec::from_iter(self.points.iter().map(point)).join(" ")
    }

    /// The shown value for `raw`.
    pub fn apply(&self, raw: f64) -> f64 {
        measure::calibrate(&self.points, raw)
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
