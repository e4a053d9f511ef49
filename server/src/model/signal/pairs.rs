//! Pairs the samples of two channels by time, for a plot of one against the other.

use std::time::Duration;

use super::TimedValue;
use super::gap::longest_silence;

/// Between samples that are further apart, a channel keeps its value. Such a channel is often sent only when it
/// changes, and a ramp to its next value never happened.
const LONGEST_INTERPOLATED: i64 = 1_000_000;

/// One channel's samples, in the order of their times.
#[derive(Clone, Copy)]
pub struct Track<'a> {
    samples: &'a [TimedValue],
    /// A longer silence, in microseconds, is a gap.
    fresh_for: i64,
}

impl<'a> Track<'a> {
    pub fn new(samples: &'a [TimedValue], stale_after: Option<Duration>) -> Self {
        let by_pace = || {
            // The samples of a batch that has no times of its own are a microsecond apart.
            let intervals = samples.windows(2).map(|pair| pair[1].0 - pair[0].0);
            let mut intervals = Vec::from_iter(intervals.filter(|&interval| interval > 1));
            intervals.push(0);
            let middle = intervals.len() / 2;
            longest_silence(*intervals.select_nth_unstable(middle).1)
        };
        let fresh_for = stale_after.map_or_else(by_pace, |time| time.as_micros() as i64);
        Self { samples, fresh_for }
    }

    /// Returns the value at `time`, by which `seen` samples have come. It is NaN in a gap or beside a fault, and
    /// `None` while the next sample is still to be expected.
    fn value_at(self, time: i64, seen: usize) -> Option<f64> {
        let Some(&(since, value)) = seen.checked_sub(1).map(|last| &self.samples[last]) else {
            return Some(f64::NAN);
        };
        let (age, longest) = (time - since, self.fresh_for.min(LONGEST_INTERPOLATED));
        match self.samples.get(seen) {
            _ if age == 0 => Some(value),
            Some(&(until, next)) if until - since <= longest => {
                Some(value + (next - value) * (age as f64 / (until - since) as f64))
            }
            Some(&(until, _)) if until - since <= self.fresh_for => Some(value),
            None if age <= longest => None,
            None if age <= self.fresh_for => Some(value),
            _ => Some(f64::NAN),
        }
    }
}

/// Calls `visit` with the time and both values at each sample of either channel. A point with a NaN is a break in
/// the path.
pub fn pair_by_time(x: Track<'_>, y: Track<'_>, mut visit: impl FnMut(i64, [f64; 2])) {
    let (tracks, mut seen, mut last) = ([x, y], [0, 0], None);
    loop {
        let next = [0, 1].map(|axis| tracks[axis].samples.get(seen[axis]).map(|it| it.0));
        let Some(time) = next.into_iter().flatten().min() else {
            return;
        };
        for axis in [0, 1] {
            seen[axis] += usize::from(next[axis] == Some(time));
        }
        if last
            .replace(time)
            .is_some_and(|last| time - last > x.fresh_for.min(y.fresh_for))
        {
            visit(time, [f64::NAN; 2]);
        }
        if let [Some(x), Some(y)] = [0, 1].map(|axis| tracks[axis].value_at(time, seen[axis])) {
            visit(time, [x, y]);
        }
    }
}
