//! The functions that remember: `rate`, `integral` and those over a window of time.
//!
//! Times are microseconds since 1970, so that a recording can carry a memory to its replay.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::window::{Statistic, Window};

/// The records of a batch without stamps lie a microsecond apart, which is no measure of a rate.
const LEAST_RATE_MICROS: i64 = 250;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Rate,
    Integral,
    Over(Statistic, Duration),
}

/// One such function in an expression.
#[derive(Clone)]
pub struct Call {
    pub kind: Kind,
    /// As it was written, without spaces. Its memory goes by this name through edits and restarts.
    pub text: String,
    /// The operands that its argument reads.
    pub operands: Vec<usize>,
}

/// A sample of a function's argument.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Point {
    pub time: i64,
    pub value: f64,
    /// A longer silence after it is a gap.
    pub fresh_for: i64,
}

/// What one [`Call`] remembers.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Memory {
    /// `None` at the start and after a fault.
    last: Option<Point>,
    state: State,
    /// Whether `last` came from a recording's start, and so knows its channel's pace best.
    #[serde(skip)]
    is_carried: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Rate(Option<f64>),
    Integral(f64),
    Window(Window),
}

impl Memory {
    pub fn new(kind: Kind) -> Self {
        Self::holding(match kind {
            Kind::Rate => State::Rate(None),
            Kind::Integral => State::Integral(0.0),
            Kind::Over(statistic, length) => State::Window(Window::new(statistic, length)),
        })
    }

    /// An integral that goes on from `total`, after a gap.
    pub fn of_integral(total: f64) -> Self {
        Self::holding(State::Integral(total))
    }

    fn holding(state: State) -> Self {
        Self {
            last: None,
            state,
            is_carried: false,
        }
    }

    /// Goes on from where `other` stood, if that is of its kind.
    pub fn inherit(&mut self, other: &Self) {
        match (&mut self.state, &other.state) {
            (State::Rate(own), State::Rate(other)) => *own = *other,
            (State::Integral(own), State::Integral(other)) => *own = *other,
            (State::Window(own), State::Window(other)) => own.copy_from(other),
            _ => return,
        }
        (self.last, self.is_carried) = (other.last, other.is_carried);
    }

    /// The same in a replay, whose channels have yet to learn their pace.
    pub fn carry_on(&mut self, recorded: &Self) {
        self.inherit(recorded);
        self.is_carried = true;
    }

    /// Takes a sample. A value of NaN is a fault.
    pub fn add(&mut self, mut point: Point) {
        let is_joined = |last: &Point| {
            !point.value.is_nan() && point.time.saturating_sub(last.time) < last.fresh_for
        };
        let last = self.last.take().filter(is_joined);
        let is_carried = std::mem::take(&mut self.is_carried);
        if let Some(last) = last {
            // Two channels' clocks can disagree.
            point.time = point.time.max(last.time);
            if is_carried {
                point.fresh_for = point.fresh_for.max(last.fresh_for);
            }
        }
        let micros = |last: Point| point.time.saturating_sub(last.time);
        let seconds = |last: Point| micros(last) as f64 / 1e6;
        match (&mut self.state, last) {
            (State::Rate(_), Some(last)) if micros(last) < LEAST_RATE_MICROS => point = last,
            (State::Rate(rate), last) => {
                *rate = last.map(|last| (point.value - last.value) / seconds(last));
            }
            (State::Integral(total), Some(last)) => {
                let next = *total + last.value.midpoint(point.value) * seconds(last);
                if next.is_finite() {
                    *total = next;
                } else {
                    point.value = f64::NAN;
                }
            }
            (State::Integral(_), None) => {}
            (State::Window(window), last) => {
                if last.is_none() {
                    window.clear();
                }
                if window.takes(point.value) {
                    window.add(point.time, point.value);
                } else {
                    point.value = f64::NAN;
                }
            }
        }
        self.last = Some(point).filter(|point| !point.value.is_nan());
    }

    /// Puts `value` in the place of the last sample, so that a tare is no jump.
    pub fn restate(&mut self, value: f64) {
        if let Some(last) = self.last.as_mut().filter(|_| !value.is_nan()) {
            last.value = value;
        }
    }

    /// The function's value; NaN if it has none.
    pub fn value(&self) -> f64 {
        match &self.state {
            _ if self.last.is_none() => f64::NAN,
            State::Rate(rate) => rate.unwrap_or(f64::NAN),
            State::Integral(total) => *total,
            State::Window(window) => window.value(),
        }
    }

    /// Whether it has no value only for want of a second sample.
    pub fn is_waiting(&self) -> bool {
        self.last.is_some() && self.state == State::Rate(None)
    }

    pub fn integral(&self) -> Option<f64> {
        match self.state {
            State::Integral(total) => Some(total),
            _ => None,
        }
    }

    /// Zeroes it if it is an integral, and tells whether it is one.
    pub fn zero(&mut self) -> bool {
        let State::Integral(total) = &mut self.state else {
            return false;
        };
        *total = 0.0;
        true
    }
}
