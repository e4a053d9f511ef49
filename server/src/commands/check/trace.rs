//! A channel's course over a run of any length, thinned so that no spike is lost.

use crate::base::clock::Moment;

const MAX_SLICES: usize = 600;

/// The samples of one slice of time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Slice {
    pub first: Moment,
    pub last: Moment,
    /// The lowest and the highest; `None` if all were faults.
    pub extremes: Option<[(f64, Moment); 2]>,
    pub has_fault: bool,
}

impl Slice {
    #[inline]
    fn absorb(&mut self, later: &Self) {
        self.last = later.last;
        self.has_fault |= later.has_fault;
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
pub(super) struct Trace {
    /// Only those that have samples.
    pub slices: Vec<Slice>,
    /// A slice lasts 2 to this power in microseconds.
    shift: u32,
}

impl Trace {
    #[inline]
    pub fn add(&mut self, now: Moment, value: Option<f64>) {
        let sample = Slice {
            first: now,
            last: now,
            extremes: value.map(|value| [(value, now); 2]),
            has_fault: value.is_none(),
        };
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
