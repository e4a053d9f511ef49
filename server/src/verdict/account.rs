//! What is known of one channel's run. Resets, tares, shelves and latches change nothing here.

use std::sync::Arc;

use super::coverage::Coverage;
use super::steps::Steps;
use super::trace::{Sample, Slice, Trace};
use super::violations::Violations;
use crate::base::clock::Moment;
use crate::model::bench::{Cause, Level};
use crate::model::config::{ChannelSettings, Limits};

/// The figures of the samples that came while the channel's limits were armed.
#[derive(Default)]
pub(crate) struct Figures {
    pub count: u64,
    pub faults: u64,
    /// All of them as one slice.
    whole: Option<Slice>,
    mean: f64,
}

impl Figures {
    /// The lowest and the highest, each with its moment.
    pub fn extremes(&self) -> Option<[(f64, Moment); 2]> {
        self.whole?.extremes
    }

    /// The lowest, the mean and the highest.
    pub fn spread(&self) -> Option<[f64; 3]> {
        let [(lowest, _), (highest, _)] = self.extremes()?;
        Some([lowest, self.mean.clamp(lowest, highest), highest])
    }

    #[inline]
    pub(super) fn add(&mut self, sample: Sample) {
        self.count += 1;
        let slice = Slice::of(sample);
        self.whole.get_or_insert(slice).absorb(&slice);
        match sample.value {
            Some(value) => {
                // Unlike a sum, this cannot overflow.
                let share = 1.0 / (self.count - self.faults) as f64;
                self.mean = self.mean * (1.0 - share) + value * share;
            }
            None => self.faults += 1,
        }
    }
}

#[derive(Default)]
pub(crate) struct Account {
    pub name: Arc<str>,
    pub settings: Arc<ChannelSettings>,
    pub judged: Figures,
    /// The samples that came while `armed_when` had the limits off.
    pub disarmed: u64,
    pub trace: Trace,
    pub violations: Violations,
    pub coverage: Coverage,
    pub steps: Steps,
}

impl Account {
    pub fn samples(&self) -> u64 {
        self.judged.count + self.disarmed
    }

    pub fn has_limits(&self) -> bool {
        self.has_own_limits() || !self.steps.all.is_empty()
    }

    pub fn has_own_limits(&self) -> bool {
        self.settings.limits != Limits::default()
    }

    /// Those of a set, or else its own, from the highest down: the level, the side, the key and the value.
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
    pub(super) fn add(&mut self, sample: Sample) {
        self.trace.add(sample);
        if sample.is_armed {
            self.judged.add(sample);
        } else {
            self.disarmed += 1;
        }
    }
}
