//! What a channel's samples show of its range, its resolution and its sample interval.

use crate::base::clock::Moment;

/// A value with more decimals than this is taken to have no resolution.
const MAX_DECIMALS: i32 = 9;

#[derive(Clone, Default)]
pub(super) struct Spread {
    extremes: Option<(f64, f64)>,
    /// The last sample, and the number of its hold.
    last: Option<(Moment, f64, usize)>,
    /// The smallest rise and the smallest fall from one sample to the next within a hold.
    least_change: [Option<f64>; 2],
    /// The most decimals that a value has had.
    decimals: i32,
    /// The sum of the intervals within holds, and that of their squares.
    intervals: (f64, f64),
    /// The shortest interval from one hold to another, for a channel that is too slow to have one within.
    least_interval: Option<f64>,
}

fn least(one: Option<f64>, other: Option<f64>) -> Option<f64> {
    one.into_iter().chain(other).reduce(f64::min)
}

impl Spread {
    /// Forgets the last sample, since another run follows.
    pub fn begin_run(&mut self) {
        self.last = None;
    }

    pub fn add(&mut self, at: Moment, value: f64, hold: usize) {
        let (low, high) = self.extremes.unwrap_or((value, value));
        self.extremes = Some((low.min(value), high.max(value)));
        let is_whole = |scaled: f64| (scaled - scaled.round()).abs() <= 1e-12 * scaled.abs();
        while self.decimals <= MAX_DECIMALS && !is_whole(value * 10_f64.powi(self.decimals)) {
            self.decimals += 1;
        }
        let Some((before, last, last_hold)) = self.last.replace((at, value, hold)) else {
            return;
        };
        let interval = (at - before).as_secs_f64();
        if last_hold != hold {
            self.least_interval = least(self.least_interval, Some(interval));
            return;
        }
        self.intervals = (
            self.intervals.0 + interval,
            self.intervals.1 + interval * interval,
        );
        let side = &mut self.least_change[usize::from(value < last)];
        *side = least(
            *side,
            Some((value - last).abs()).filter(|&change| change > 0.0),
        );
    }

    /// Returns the distance from the lowest to the highest sample, if there was any.
    pub fn range(&self) -> Option<f64> {
        self.extremes.map(|(low, high)| high - low)
    }

    /// Returns one step of the resolution: that by which the value flickers up and down, or else its last digit.
    pub fn resolution(&self, shown_decimals: Option<u8>) -> f64 {
        let decimals = self.decimals.max(shown_decimals.map_or(0, i32::from));
        let digit = if decimals > MAX_DECIMALS {
            0.0
        } else {
            10_f64.powi(-decimals)
        };
        match self.least_change {
            // A change of more than a tenth of the range is the signal itself, such as a pulse.
            [Some(rise), Some(fall)] if Some(10.0 * rise.min(fall)) <= self.range() => {
                rise.min(fall)
            }
            _ => digit,
        }
    }

    /// Returns the sample interval in seconds. Weighted by time, it is that of the batches if samples come in
    /// batches without times of their own.
    pub fn interval(&self) -> f64 {
        match self.intervals {
            (sum, squares) if sum > 0.0 => squares / sum,
            _ => self.least_interval.unwrap_or_default(),
        }
    }
}
