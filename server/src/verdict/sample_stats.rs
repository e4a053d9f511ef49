//! Summary statistics of a series of samples.

use super::trace::Convert;
use super::trace::{JudgedSample, TimeSlice};
use crate::base::clock::Moment;

/// The sum is kept scaled by this power of two, which is exact, so that it cannot overflow.
const SUM_SCALE: f64 = 1.0 / (1_u64 << 50) as f64;

/// Count, extremes and mean of the samples that arrived while a channel's limits were armed.
#[derive(Default)]
pub(crate) struct SampleStats {
    pub count: u64,
    pub faults: u64,
    /// All the samples merged into one slice, which tracks their extremes.
    whole: Option<TimeSlice>,
    sum: f64,
    /// The number of values in the sum.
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
        Some([lowest, self.mean().clamp(lowest, highest), highest])
    }

    fn mean(&self) -> f64 {
        self.sum / self.values.max(1) as f64 / SUM_SCALE
    }

    pub(super) fn convert(&mut self, convert: Convert<'_>) {
        self.whole
            .iter_mut()
            .for_each(|whole| whole.convert(convert));
        let sum_of = |mean| (mean * SUM_SCALE * self.values as f64, self.values);
        (self.sum, self.values) = convert(self.mean()).map_or((0.0, 0), sum_of);
    }

    /// Adds `values`, of which `slice` is the summary.
    pub(super) fn add_all(&mut self, slice: &TimeSlice, values: &[f64]) {
        self.count += values.len() as u64;
        self.values += values.len() as u64;
        self.whole.get_or_insert(*slice).merge(slice);
        self.sum = (values.iter()).fold(self.sum, |sum, value| sum + value * SUM_SCALE);
    }

    #[inline]
    pub(super) fn add(&mut self, sample: JudgedSample) {
        self.count += 1;
        let slice = TimeSlice::of(sample);
        self.whole.get_or_insert(slice).merge(&slice);
        match sample.value {
            Some(value) => {
                (self.sum, self.values) = (self.sum + value * SUM_SCALE, self.values + 1)
            }
            None => self.faults += 1,
        }
    }
}
