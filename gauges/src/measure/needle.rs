//! Turns a channel's value into what is displayed: a bar with optional exponential smoothing, and
//! digits that change slowly enough to read.

use core::time::Duration;

use crate::Moment;

const DIGITS_HOLD: Duration = Duration::from_millis(200);
/// After this many time constants the bar is within a tenth of a pixel, and shows the value itself.
const SETTLED: f64 = 8.0;

/// A channel's last value and how it is shown.
#[derive(Clone, Debug, Default)]
pub struct Needle {
    /// `None` for a fault, or before the first sample.
    pub value: Option<f64>,
    set_at: Moment,
    /// Where the bar stood at `set_at`.
    glides_from: f64,
    digits: f64,
    digits_at: Moment,
}

impl Needle {
    /// Sets the value. `smooth` is the time constant of the low-pass filter on the bar and the
    /// digits.
    #[inline]
    pub fn set(&mut self, value: f64, smooth: Option<Duration>, now: Moment) {
        let before = self.bar(smooth, now);
        self.glides_from = before.filter(|_| smooth.is_some()).unwrap_or(value);
        if before.is_none() || now == self.digits_at || now >= self.digits_at + DIGITS_HOLD {
            (self.digits, self.digits_at) = (self.glides_from, now);
        }
        (self.value, self.set_at) = (Some(value), now);
    }

    /// Where the bar stands.
    #[inline]
    pub fn bar(&self, smooth: Option<Duration>, now: Moment) -> Option<f64> {
        let value = self.value?;
        let Some(smooth) = smooth else {
            return Some(value);
        };
        let constants = (now - self.set_at).div_duration_f64(smooth);
        let left = if constants < SETTLED {
            libm::exp(-constants)
        } else {
            0.0
        };
        Some(self.glides_from * left + value * (1.0 - left))
    }

    /// What the digits show, which changes five times a second.
    pub fn readout(&self, smooth: Option<Duration>, now: Moment) -> Option<f64> {
        let hold = DIGITS_HOLD.as_micros() as u64;
        match now.0.saturating_sub(self.set_at.0) / hold {
            0 => self.value.map(|_| self.digits),
            holds => self.bar(smooth, Moment(self.set_at.0 + holds * hold)),
        }
    }
}
