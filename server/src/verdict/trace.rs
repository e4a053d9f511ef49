//! A channel's values over a run of any length, reduced by min/max decimation so that no spike is lost.

use crate::base::clock::Moment;

/// Converts a value to the new unit, or drops it with `None`.
pub(super) type Convert<'a> = &'a dyn Fn(f64) -> Option<f64>;

const MAX_SLICES: usize = 600;

/// One value, or a fault.
#[derive(Clone, Copy)]
pub(super) struct JudgedSample {
    pub at: Moment,
    pub value: Option<f64>,
    /// Whether its channel's limits applied.
    pub is_armed: bool,
    /// The limit set that applied instead of the channel's own limits.
    pub set: Option<u8>,
}

impl JudgedSample {
    /// Returns a value that its channel's own limits applied to.
    #[inline]
    pub fn steady(at: Moment, value: f64) -> Self {
        Self {
            at,
            value: Some(value),
            is_armed: true,
            set: None,
        }
    }
}

/// A summary of the samples in one slice of time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TimeSlice {
    pub first: Moment,
    pub last: Moment,
    /// The minimum and the maximum, each with its time. `None` if all samples were faults.
    pub extremes: Option<[(f64, Moment); 2]>,
    pub has_fault: bool,
    /// Whether the limits were armed for any of the samples.
    pub is_armed: bool,
    /// The limit set that applied to the first sample.
    pub set: Option<u8>,
}

impl TimeSlice {
    pub(super) fn convert(&mut self, convert: Convert<'_>) {
        self.extremes = self
            .extremes
            .and_then(|[low, high]| Some([(convert(low.0)?, low.1), (convert(high.0)?, high.1)]));
    }

    #[inline]
    pub(super) fn of(sample: JudgedSample) -> Self {
        Self {
            first: sample.at,
            last: sample.at,
            extremes: sample.value.map(|value| [(value, sample.at); 2]),
            has_fault: sample.value.is_none(),
            is_armed: sample.is_armed,
            set: sample.set,
        }
    }

    /// Summarises one or more [steady](JudgedSample::steady) samples.
    fn of_steady(times: &[Moment], values: &[f64]) -> Self {
        let (mut low, mut high) = ((values[0], 0), (values[0], 0));
        for (index, &value) in values.iter().enumerate() {
            low = if value < low.0 { (value, index) } else { low };
            high = if value > high.0 { (value, index) } else { high };
        }
        Self {
            last: times[values.len() - 1],
            extremes: Some([low, high].map(|(value, index)| (value, times[index]))),
            ..Self::of(JudgedSample::steady(times[0], values[0]))
        }
    }

    #[inline]
    pub(super) fn merge(&mut self, later: &Self) {
        self.last = later.last;
        self.has_fault |= later.has_fault;
        self.is_armed |= later.is_armed;
        match (&mut self.extremes, later.extremes) {
            (Some([low, high]), Some([lower, higher])) => {
                *low = if lower.0 < low.0 { lower } else { *low };
                *high = if higher.0 > high.0 { higher } else { *high };
            }
            (own, later) => *own = own.or(later),
        }
    }
}

/// A bounded list of slices. Their duration doubles whenever there are too many.
#[derive(Default)]
pub(crate) struct Trace {
    /// The slices that contain samples, in time order.
    pub slices: Vec<TimeSlice>,
    /// A slice lasts `1 << shift` microseconds.
    shift: u32,
}

impl Trace {
    pub(super) fn convert(&mut self, convert: Convert<'_>) {
        self.slices
            .iter_mut()
            .for_each(|slice| slice.convert(convert));
    }

    /// Returns the minimum and the maximum.
    pub fn range(&self) -> Option<(f64, f64)> {
        let mut whole = *self.slices.first()?;
        self.slices.iter().for_each(|slice| whole.merge(slice));
        whole.extremes.map(|[low, high]| (low.0, high.0))
    }

    /// Adds the first of the [steady](JudgedSample::steady) samples, as many as fall in one slice. Returns their
    /// summary and their number.
    pub(super) fn add_steady(&mut self, times: &[Moment], values: &[f64]) -> (TimeSlice, usize) {
        let count = times.partition_point(|at| at.0 >> self.shift == times[0].0 >> self.shift);
        let slice = TimeSlice::of_steady(times, &values[..count]);
        self.add_slice(slice);
        (slice, count)
    }

    #[inline]
    pub(super) fn add(&mut self, sample: JudgedSample) {
        self.add_slice(TimeSlice::of(sample));
    }

    #[inline(always)]
    fn add_slice(&mut self, slice: TimeSlice) {
        match self.slices.last_mut() {
            Some(last) if last.first.0 >> self.shift == slice.first.0 >> self.shift => {
                last.merge(&slice)
            }
            _ => self.push(slice),
        }
    }

    #[inline(never)]
    fn push(&mut self, slice: TimeSlice) {
        self.slices.push(slice);
        while self.slices.len() > MAX_SLICES {
            self.shift += 1;
            self.slices.dedup_by(|later, earlier| {
                let is_same = later.first.0 >> self.shift == earlier.first.0 >> self.shift;
                if is_same {
                    earlier.merge(later);
                }
                is_same
            });
        }
    }
}
