//! The gauges crate's judge, in the bench's own types.

use blockgauge_gauges::measure;
use serde::{Deserialize, Serialize};

use super::{Cause, Level};
use crate::base::clock::Moment;
use crate::model::config::{ChannelSettings, Limits};

/// What is wrong with a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(super) struct Condition {
    pub level: Level,
    pub cause: Cause,
}

/// The state of a channel's limits.
pub(super) struct Judge(measure::Judge);

impl Judge {
    /// Starts with the limits up to `standing` tripped, so that a reload or restart raises nothing twice.
    pub fn new(settings: &ChannelSettings, limits: Limits, standing: Option<Condition>) -> Self {
        Self(measure::Judge::new(
            limits.marks(None),
            deadband(settings),
            settings.on_delay.unwrap_or_default(),
            standing.map(|standing| (standing.level, standing.cause)),
        ))
    }

    pub fn reconfigure(&mut self, settings: &ChannelSettings, limits: Limits) {
        self.0.reconfigure(limits.marks(None), deadband(settings));
    }

    pub fn has_limits(&self) -> bool {
        self.0.has_limits()
    }

    #[inline]
    pub fn is_calm(&self, value: f64) -> bool {
        self.0.is_calm(value)
    }

    pub fn judge(&mut self, value: f64, now: Moment) {
        self.0.judge(value, now);
    }

    pub fn trip_due(&mut self, now: Moment) {
        self.0.trip_due(now);
    }

    pub fn defer_due(&mut self, now: Moment) {
        self.0.defer_due(now);
    }

    pub fn cancel_pending(&mut self) {
        self.0.cancel_pending();
    }

    pub fn disarm(&mut self) {
        self.0.disarm();
    }

    #[inline]
    pub fn due(&self) -> Option<Moment> {
        self.0.due()
    }

    pub fn tripped(&self) -> Option<Condition> {
        self.0
            .tripped()
            .map(|(level, cause)| Condition { level, cause })
    }

    pub fn broken(&self) -> Option<f64> {
        self.0.broken()
    }

    pub fn extreme(&self) -> Option<(f64, Moment)> {
        self.0.extreme()
    }
}

fn deadband(settings: &ChannelSettings) -> impl Fn(f64) -> f64 {
    |limit| settings.deadband.map_or(0.0, |deadband| deadband.at(limit))
}
