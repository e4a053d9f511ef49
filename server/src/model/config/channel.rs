//! What a bench file says of a channel.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{AddedSettings, ChannelSettings, LimitSet};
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
    /// Its points as text, which is equal for equal calibrations.
    pub(crate) fn spelt(&self) -> String {
        let point = |&(raw, shown): &(f64, f64)| format!("{}:{}", plain(raw), plain(shown));
        Vec::from_iter(self.points.iter().map(point)).join(" ")
    }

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
