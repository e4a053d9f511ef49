//! Keeps a channel's statistics true when its unit or calibration changes during a run.
//!
//! They are converted if that is possible. Otherwise the figures so far are closed as a stretch of their
//! own, and those that follow start again.

use super::channel_stats::{ChannelStats, Stretch};
use super::wording::format_value;
use crate::base::clock::Moment;
use crate::base::conversion::Conversion;
use crate::model::config::{Rescale, ValueInfo};

/// The most stretches that are kept of one channel, whose sender may keep switching its unit.
const MAX_STRETCHES: usize = 20;

impl ChannelStats {
    /// Returns how the values so far relate to those that `info` describes.
    pub(super) fn change_to(&self, info: ValueInfo<'_>) -> Rescale {
        match (info.rescale, info.unit) {
            _ if self.samples() == 0 => Rescale::Unchanged,
            // A channel that was forgotten can come back in another unit.
            (Rescale::Unchanged, Some(unit)) if !self.unit.is_empty() && self.unit != unit => {
                Conversion::between(&self.unit, unit).map_or(Rescale::Unrelated, Rescale::Converted)
            }
            (rescale, _) => rescale,
        }
    }

    /// Converts every figure, or with `None` sets them aside at `now`. Counts are not affected.
    pub(super) fn rescale(&mut self, now: Moment, conversion: Option<Conversion>) {
        match conversion {
            Some(conversion) => self.violations.convert(conversion),
            None => {
                self.violations.end_stretch(now);
                if self.stretches.len() < MAX_STRETCHES {
                    self.stretches.push(Stretch {
                        unit: self.unit.clone(),
                        min_mean_max: self.judged.min_mean_max(),
                    });
                }
            }
        }
        let convert = |value| Some(conversion?.apply(value));
        self.judged.convert(&convert);
        self.trace.convert(&convert);
        self.steps.outside.convert(&convert);
        for step in &mut self.steps.all {
            step.judged.convert(&convert);
        }
    }

    /// Returns the unit of the values in the stretch with this number, or nothing if it was not kept.
    pub(super) fn unit_of(&self, stretch: usize) -> &str {
        match self.stretches.get(stretch) {
            Some(stretch) => &stretch.unit,
            None if stretch == self.violations.stretch => &self.unit,
            None => "",
        }
    }

    /// Describes the earlier stretches, which the channel's figures and plot leave out.
    pub(super) fn stretch_remarks(&self, name: &str) -> Vec<String> {
        let remark = |stretch: &Stretch| {
            let with_unit = |value| {
                format!("{} {}", format_value(value), stretch.unit)
                    .trim_end()
                    .to_owned()
            };
            let [min, mean, max] = stretch.min_mean_max?.map(with_unit);
            Some(format!(
                "before its unit or calibration changed, {name} went from {min} to {max} with a mean of {mean}; its figures and plot are of what followed"
            ))
        };
        self.stretches.iter().filter_map(remark).collect()
    }
}
