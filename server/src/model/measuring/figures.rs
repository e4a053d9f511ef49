//! Running totals of a hold's samples, from which every `take` follows in fixed memory.

use crate::base::clock::Moment;
use crate::model::config::Take;

#[derive(Clone, Copy, Default)]
pub(super) struct Figures {
    count: u64,
    first: f64,
    last: (Moment, f64),
    min: f64,
    max: f64,
    /// The mean and the sum of squared deviations, by Welford's method. Both are of the differences from
    /// `first`, so that a small ripple on a large value keeps its digits.
    mean: f64,
    squares: f64,
    /// By the trapezoidal rule, in the value's unit times seconds.
    integral: f64,
}

impl Figures {
    pub fn add(&mut self, at: Moment, value: f64) {
        if self.count == 0 {
            (self.first, self.min, self.max) = (value, value, value);
        } else {
            let (before, last) = self.last;
            self.integral += (last + value) / 2.0 * (at - before).as_secs_f64();
        }
        self.count += 1;
        self.last = (at.max(self.last.0), value);
        (self.min, self.max) = (self.min.min(value), self.max.max(value));
        let shifted = value - self.first;
        let deviation = shifted - self.mean;
        self.mean += deviation / self.count as f64;
        self.squares += deviation * (shifted - self.mean);
    }

    /// Returns the figure, unless there was no sample or it overflowed. `stddev` is the population's, like numpy's.
    pub fn get(&self, take: Take) -> Option<f64> {
        let mean = self.first + self.mean;
        let stddev = (self.squares / self.count as f64).sqrt();
        let figure = match take {
            Take::Mean => mean,
            Take::Min => self.min,
            Take::Max => self.max,
            Take::Range => self.max - self.min,
            Take::Rms => mean.hypot(stddev),
            Take::Stddev => stddev,
            Take::First => self.first,
            Take::Last => self.last.1,
            Take::Integral => self.integral,
            Take::Wait => return None,
        };
        (self.count > 0 && figure.is_finite()).then_some(figure)
    }
}
