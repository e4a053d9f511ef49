//! The state of the stateful functions: `rate`, `integral`, `lowpass`, and the moving windows such as
//! `mean_over` and `band_rms`.
//!
//! Times are microseconds since 1970, so that a recording can carry the state to its replay.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::spectral::{Spectral, SpectralFigure};
use super::window::{Statistic, Window};
use crate::base::keys::LONGEST;
use crate::model::signal::{Flaw, Lowpass, MovingMedian};

/// The shortest interval for a rate. Records without timestamps in one batch are a microsecond
/// apart, which would give absurd rates.
const MIN_RATE_MICROS: i64 = 250;
/// A sample that is this much earlier than the last means that the computer's clock was set back.
const SET_BACK_MICROS: i64 = 10_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StatefulKind {
    Rate,
    Integral,
    Over(Statistic, Duration),
    Median(Duration),
    Lowpass(f64),
    Spectral(SpectralFigure, Duration),
}

impl StatefulKind {
    /// Returns the time over which earlier samples count. For a low-pass filter that is six time constants.
    pub fn window(self) -> Duration {
        match self {
            Self::Rate | Self::Integral => Duration::ZERO,
            Self::Over(_, length) | Self::Median(length) | Self::Spectral(_, length) => length,
            Self::Lowpass(hz) => Duration::from_secs_f64(hz.recip().min(LONGEST.as_secs_f64())),
        }
    }
}

/// One call of a stateful function in an expression.
#[derive(Clone)]
pub struct Call {
    pub kind: StatefulKind,
    /// The call's text without spaces, which identifies its state across edits and restarts.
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

/// The state of one [`Call`].
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Memory {
    /// `None` at the start and after a fault.
    last: Option<Point>,
    state: CallState,
    /// Whether `last` was restored from a recording. Its `fresh_for` is then more accurate than the
    /// next sample's, whose channel has not learnt its cadence yet.
    #[serde(skip)]
    is_carried: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum CallState {
    Rate(Option<f64>),
    Integral(f64),
    Window(Window),
    Median(MovingMedian),
    Lowpass(Lowpass),
    Spectral(Spectral),
}

impl CallState {
    /// Drops the samples of a window or a filter, after a gap or a fault.
    fn restart(&mut self) {
        match self {
            Self::Rate(_) | Self::Integral(_) => {}
            Self::Window(window) => window.clear(),
            Self::Median(median) => median.clear(),
            Self::Lowpass(lowpass) => lowpass.clear(),
            Self::Spectral(spectral) => spectral.clear(),
        }
    }
}

impl Memory {
    pub fn new(kind: StatefulKind) -> Self {
        Self::holding(match kind {
            StatefulKind::Rate => CallState::Rate(None),
            StatefulKind::Integral => CallState::Integral(0.0),
            StatefulKind::Over(statistic, length) => {
                CallState::Window(Window::new(statistic, length))
            }
            StatefulKind::Median(length) => CallState::Median(MovingMedian::new(length)),
            StatefulKind::Lowpass(hz) => CallState::Lowpass(Lowpass::new(hz)),
            StatefulKind::Spectral(figure, length) => {
                CallState::Spectral(Spectral::new(figure, length))
            }
        })
    }

    /// An integral that goes on from `total`, after a gap.
    pub fn of_integral(total: f64) -> Self {
        Self::holding(CallState::Integral(total))
    }

    fn holding(state: CallState) -> Self {
        Self {
            last: None,
            state,
            is_carried: false,
        }
    }

    /// Copies the state of `other`, if it is the same kind of function.
    pub fn inherit(&mut self, other: &Self) {
        match (&mut self.state, &other.state) {
            (CallState::Rate(own), CallState::Rate(other)) => *own = *other,
            (CallState::Integral(own), CallState::Integral(other)) => *own = *other,
            (CallState::Window(own), CallState::Window(other)) => own.copy_from(other),
            (CallState::Median(own), CallState::Median(other)) => own.copy_from(other),
            (CallState::Lowpass(own), CallState::Lowpass(other)) => own.copy_from(other),
            (CallState::Spectral(own), CallState::Spectral(other)) => own.copy_from(other),
            _ => return,
        }
        (self.last, self.is_carried) = (other.last, other.is_carried);
    }

    /// Like [`Self::inherit`], for state that comes from a recording.
    pub fn carry_on(&mut self, recorded: &Self) {
        self.inherit(recorded);
        self.is_carried = true;
    }

    /// Takes a sample. A value of NaN is a fault.
    pub fn add(&mut self, mut point: Point) {
        let is_joined = |last: &Point| {
            let since = point.time.saturating_sub(last.time);
            !point.value.is_nan() && (-SET_BACK_MICROS..last.fresh_for).contains(&since)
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
        if last.is_none() {
            self.state.restart();
        }
        let sample = (point.time, point.value);
        let micros = |last: Point| point.time.saturating_sub(last.time);
        let seconds = |last: Point| micros(last) as f64 / 1e6;
        match (&mut self.state, last) {
            (CallState::Rate(_), Some(last)) if micros(last) < MIN_RATE_MICROS => point = last,
            (CallState::Rate(rate), last) => {
                *rate = last.map(|last| (point.value - last.value) / seconds(last));
            }
            (CallState::Integral(total), Some(last)) => {
                let next = *total + last.value.midpoint(point.value) * seconds(last);
                if next.is_finite() {
                    *total = next;
                } else {
                    point.value = f64::NAN;
                }
            }
            (CallState::Integral(_), None) => {}
            _ if point.value.is_nan() => {}
            (CallState::Window(window), _) if window.takes(point.value) => {
                window.add(point.time, point.value);
            }
            (CallState::Window(_), _) => point.value = f64::NAN,
            (CallState::Median(median), _) => median.add(sample),
            (CallState::Lowpass(lowpass), _) => lowpass.add(sample),
            (CallState::Spectral(spectral), _) => spectral.add(sample),
        }
        self.last = Some(point).filter(|point| !point.value.is_nan());
    }

    /// Replaces the last sample's value, so that a tare does not look like a step.
    pub fn restate(&mut self, value: f64) {
        if let Some(last) = self.last.as_mut().filter(|_| !value.is_nan()) {
            let offset = value - std::mem::replace(&mut last.value, value);
            match &mut self.state {
                _ if offset == 0.0 => {}
                CallState::Lowpass(lowpass) => lowpass.shift(offset),
                CallState::Spectral(spectral) => spectral.shift(offset),
                _ => {}
            }
        }
    }

    /// The function's value; NaN if it has none.
    pub fn value(&self) -> f64 {
        match &self.state {
            _ if self.last.is_none() => f64::NAN,
            CallState::Rate(rate) => rate.unwrap_or(f64::NAN),
            CallState::Integral(total) => *total,
            CallState::Window(window) => window.value(),
            CallState::Median(median) => median.value(),
            CallState::Lowpass(lowpass) => lowpass.value(),
            CallState::Spectral(spectral) => spectral.value(),
        }
    }

    /// Returns whether it is a `rate` that is waiting for its second sample, or a spectrum whose window has
    /// yet to fill.
    pub fn is_waiting(&self) -> bool {
        match &self.state {
            _ if self.last.is_none() => false,
            CallState::Rate(rate) => rate.is_none(),
            CallState::Spectral(spectral) => spectral.is_waiting(),
            _ => false,
        }
    }

    /// Returns, in a few words, why good samples give it no value.
    pub fn problem(&self) -> Option<&'static str> {
        match &self.state {
            CallState::Median(median) => median.has_overflowed().then(|| Flaw::TooMany.brief()),
            CallState::Spectral(spectral) => spectral.problem,
            _ => None,
        }
    }

    /// Returns the memory of the samples that it keeps one by one.
    pub fn sample_bytes(&self) -> usize {
        match &self.state {
            CallState::Median(median) => median.bytes(),
            CallState::Spectral(spectral) => spectral.bytes(),
            _ => 0,
        }
    }

    pub fn integral(&self) -> Option<f64> {
        match self.state {
            CallState::Integral(total) => Some(total),
            _ => None,
        }
    }

    /// Zeroes it if it is an integral, and tells whether it is one.
    pub fn zero(&mut self) -> bool {
        let CallState::Integral(total) = &mut self.state else {
            return false;
        };
        *total = 0.0;
        true
    }
}
