//! Summary statistics of a series of samples.

use super::trace::Convert;
use super::trace::{JudgedSample, TimeSlice};
use crate::base::clock::Moment;

/// Count, extremes and mean of the samples that arrived while a channel's limits were armed.
#[derive(Default)]
pub(crate) struct SampleStats {
    pub count: u64,
    pub faults: u64,
    /// All the samples merged into one slice, which tracks their extremes.
    whole: Option<TimeSlice>,
    mean: f64,
    /// The number of values in the mean.
    values: u64,
}

impl SampleStats {
    /// Returns the minimum and the maximum, each with its time.
    pub fn extremes(&self) -> Option<[(f64, Moment); 2]> {
        self.whole?.extremes
    }

    /// Returns the minimum, the mean and the maximum.
    pub fn min_mean_max(&self) -> Option<[f64; 3]> {
        let [(lowest, _), (highest, _)] = self.extremes()?;
        Some([lowest, self.mean.clamp(lowest, highest), highest])
    }

    pub(super) fn convert(&mut self, convert: Convert<'_>) {
        self.whole
            .iter_mut()
            .for_each(|whole| whole.convert(convert));
        (self.mean, self.values) = convert(self.mean).map_or((0.0, 0), |mean| (mean, self.values));
    }

    #[inline]
    pub(super) fn add(&mut self, sample: JudgedSample) {
        self.count += 1;
        let slice = TimeSlice::of(sample);
        self.whole.get_or_insert(slice).merge(&slice);
        match sample.value {
            Some(value) => {
                // A running mean, which cannot overflow as a sum could.
                self.values += 1;
                let share = 1.0 / self.values as f64;
                self.mean = self.mean * (1.0 - share) + value * share;
            }
            None => self.faults += 1,
        }
    }
}
