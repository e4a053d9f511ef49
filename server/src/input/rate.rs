//! Measures a source's samples per second.

use std::time::Duration;

use crate::base::clock::Moment;

/// The shortest time that a rate is averaged over.
const WINDOW: Duration = Duration::from_secs(1);
/// A longer gap is a pause, after which measuring starts again.
const PAUSE: Duration = Duration::from_secs(60);

/// Measures from arrival to arrival, so a slow, steady sender reads steady.
#[derive(Debug, Default)]
pub(super) struct RateMeter {
    window_start: Option<Moment>,
    in_window: u64,
    last_window: Duration,
    last_rate: f64,
}

impl RateMeter {
    /// Counts `arrived` samples at `now`.
    pub fn add(&mut self, arrived: u64, now: Moment) {
        if arrived == 0 {
            return;
        }
        let Some(start) = self.window_start.filter(|&start| now - start < PAUSE) else {
            *self = Self {
                window_start: Some(now),
                ..Self::default()
            };
            return;
        };
        self.in_window += arrived;
        let window = now - start;
        if window >= WINDOW {
            *self = Self {
                window_start: Some(now),
                in_window: 0,
                last_window: window,
                last_rate: self.in_window as f64 / window.as_secs_f64(),
            };
        }
    }

    /// Returns the samples per second, or zero once the next ones are well overdue.
    pub fn rate(&self, now: Moment) -> f64 {
        match self.window_start {
            Some(start) if now - start < self.last_window * 3 => self.last_rate,
            _ => 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fed(each: u64, every_millis: u64, times: u64) -> RateMeter {
        let mut meter = RateMeter::default();
        for time in 0..times {
            meter.add(each, Moment::from_millis(time * every_millis));
        }
        meter
    }

    #[test]
    fn a_fast_sender_reads_its_rate_and_then_zero() {
        let meter = fed(20, 10, 301);
        assert_eq!(meter.rate(Moment::from_millis(3500)), 2000.0);
        assert_eq!(meter.rate(Moment::from_millis(6000)), 0.0);
    }

    #[test]
    fn a_slow_sender_reads_steady_between_its_samples() {
        let meter = fed(1, 5000, 3);
        assert_eq!(meter.rate(Moment::from_millis(10_000)), 0.2);
        assert_eq!(meter.rate(Moment::from_millis(14_999)), 0.2);
    }

    #[test]
    fn a_long_pause_is_not_a_rate() {
        assert_eq!(fed(1, 600_000, 2).rate(Moment::from_millis(600_000)), 0.0);
    }
}
