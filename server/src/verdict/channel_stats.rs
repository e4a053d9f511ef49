//! The statistics collected for one channel over a run.
//!
//! Operator actions (peak resets, tares, shelving) and alarm latches do not reset or hide anything here.

use std::sync::Arc;

use super::coverage::Coverage;
use super::sample_stats::SampleStats;
use super::steps::StepList;
use super::trace::{JudgedSample, Trace};
use super::violations::Violations;

use crate::model::bench::{Cause, Level};
use crate::model::config::{ChannelSettings, Limits};

/// Everything that is collected about one channel during a run.
#[derive(Default)]
pub(crate) struct ChannelStats {
    pub name: Arc<str>,
    pub settings: Arc<ChannelSettings>,
    pub judged: SampleStats,
    /// The number of samples that arrived while `armed_when` was false.
    pub disarmed: u64,
    pub trace: Trace,
    pub violations: Violations,
    pub coverage: Coverage,
    pub steps: StepList,
}

impl ChannelStats {
    pub fn samples(&self) -> u64 {
        self.judged.count + self.disarmed
    }

    pub fn has_limits(&self) -> bool {
        self.has_own_limits() || !self.steps.all.is_empty()
    }

    pub fn has_own_limits(&self) -> bool {
        self.settings.limits != Limits::default()
    }

    /// Returns the limits of the limit set `set`, or the channel's own for `None`, from the highest down.
    /// Each item is the level, the side, the key in the bench file and the value.
    pub fn limits(
        &self,
        set: Option<u8>,
    ) -> impl Iterator<Item = (Level, Cause, &'static str, f64)> + use<> {
        let step = self.steps.get(set);
        let limits = step.map_or(self.settings.limits, |step| step.set.limits);
        let all = [
            (Level::Alarm, Cause::High, "alarm_high", limits.alarm_high),
            (Level::Warning, Cause::High, "warn_high", limits.warn_high),
            (Level::Warning, Cause::Low, "warn_low", limits.warn_low),
            (Level::Alarm, Cause::Low, "alarm_low", limits.alarm_low),
        ];
        all.into_iter()
            .filter_map(|(level, cause, key, limit)| Some((level, cause, key, limit?)))
    }

    #[inline]
    pub(super) fn add(&mut self, sample: JudgedSample) {
        self.trace.add(sample);
        if sample.is_armed {
            self.judged.add(sample);
        } else {
            self.disarmed += 1;
        }
    }
}
