//! A first-order low-pass filter, solved exactly for an input that runs straight from each sample to the next. So it
//! needs no even spacing.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::TimedValue;

/// Records that arrive together and have no times of their own are at most this far apart.
const BATCH_MICROS: i64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Lowpass {
    /// The frequency at which the gain is -3 dB.
    hz: f64,
    state: Option<State>,
}

/// The output, and the last step. Samples that share a time are one step: their mean stands for the whole interval
/// before them, since using only one of them would alias.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
struct State {
    output: f64,
    last: TimedValue,
    /// When the step began, and the output then.
    start: TimedValue,
    /// The step's samples: the time of the first, their mean and their count.
    first: i64,
    mean: f64,
    count: f64,
}

impl Lowpass {
    pub fn new(hz: f64) -> Self {
        Self { hz, state: None }
    }

    pub fn clear(&mut self) {
        self.state = None;
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.state = other.state;
    }

    /// Moves the filter as if every input so far had been greater by `offset`.
    pub fn shift(&mut self, offset: f64) {
        if let Some(it) = &mut self.state {
            for value in [
                &mut it.output,
                &mut it.last.1,
                &mut it.start.1,
                &mut it.mean,
            ] {
                *value += offset;
            }
        }
    }

    pub fn add(&mut self, (time, value): TimedValue) {
        let mut state = self.state.unwrap_or(State {
            output: value,
            last: (time, value),
            start: (time, value),
            first: time,
            mean: value,
            count: 0.0,
        });
        let since = |earlier: i64| time.saturating_sub(earlier);
        // A sender that really samples every microsecond soon outlasts the interval before its first sample.
        let is_same_step = since(state.last.0) <= BATCH_MICROS
            && since(state.first) <= state.first.saturating_sub(state.start.0);
        if !is_same_step {
            (state.start, state.first) = ((state.last.0, state.output), time);
            (state.mean, state.count) = (0.0, 0.0);
        }
        state.count += 1.0;
        state.mean += (value - state.mean) / state.count;
        let from = if is_same_step {
            state.mean
        } else {
            state.last.1
        };
        let time_constants = TAU * self.hz * since(state.start.0) as f64 / 1e6;
        let settled = -(-time_constants).exp_m1();
        state.output = match time_constants > 0.0 {
            true => {
                let ramp = (state.mean - from) * (1.0 - settled / time_constants);
                state.start.1 + (from - state.start.1) * settled + ramp
            }
            false => state.mean,
        };
        state.last = (time, value);
        self.state = Some(state).filter(|state| state.output.is_finite());
    }

    /// Returns the output, or NaN if there is none.
    pub fn value(&self) -> f64 {
        self.state.map_or(f64::NAN, |state| state.output)
    }
}
