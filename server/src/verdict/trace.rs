//! A channel's course over a run of any length, thinned so that no spike is lost.

use crate::base::clock::Moment;

const MAX_SLICES: usize = 600;

/// One value, or a fault.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub at: Moment,
    pub value: Option<f64>,
    /// Whether its channel's limits applied.
    pub is_armed: bool,
    /// The limit set that took the place of those.
    pub set: Option<u8>,
}

/// The samples of one slice of time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Slice {
    pub first: Moment,
    pub last: Moment,
    /// The lowest and the highest; `None` if all were faults.
    pub extremes: Option<[(f64, Moment); 2]>,
    pub has_fault: bool,
    /// Whether the limits applied to any of them.
    pub is_armed: bool,
    /// The limit set of the first.
    pub set: Option<u8>,
}

impl Slice {
    #[inline]
    pub(super) fn of(sample: Sample) -> Self {
        Self {
            first: sample.at,
            last: sample.at,
            extremes: sample.value.map(|value| [(value, sample.at); 2]),
            has_fault: sample.value.is_none(),
            is_armed: sample.is_armed,
            set: sample.set,
        }
    }

    #[inline]
    pub(super) fn absorb(&mut self, later: &Self) {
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

/// Slices double in length whenever there are too many.
#[derive(Default)]
pub(crate) struct Trace {
    /// Only those that have samples.
    pub slices: Vec<Slice>,
    /// A slice lasts 2 to this power in microseconds.
    shift: u32,
}

impl Trace {
    /// The lowest and the highest value.
    pub fn range(&self) -> Option<(f64, f64)> {
        let mut whole = *self.slices.first()?;
        self.slices.iter().for_each(|slice| whole.absorb(slice));
        whole.extremes.map(|[low, high]| (low.0, high.0))
    }

    #[inline]
    pub(super) fn add(&mut self, sample: Sample) {
        let (now, sample) = (sample.at, Slice::of(sample));
        match self.slices.last_mut() {
            Some(last) if last.first.0 >> self.shift == now.0 >> self.shift => last.absorb(&sample),
            _ => self.slices.push(sample),
        }
        while self.slices.len() > MAX_SLICES {
            self.shift += 1;
            self.slices.dedup_by(|later, earlier| {
                let is_same = later.first.0 >> self.shift == earlier.first.0 >> self.shift;
                if is_same {
                    earlier.absorb(later);
                }
                is_same
            });
        }
    }
}
