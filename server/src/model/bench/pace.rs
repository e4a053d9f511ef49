//! How often a channel's samples come, and so how long a value stays fresh.

use std::time::Duration;

use blockgauge_gauges::measure::{Cadence, TICK_MICROS, tick_of};

use super::Times;
use crate::base::clock::Moment;

/// What a batch may be held up by on its way, as by Wi-Fi, beyond the usual.
const BATCH_GRACE: Duration = Duration::from_millis(500);
/// One late batch is forgotten in this many times its lateness.
const LATENESS_FADES: u64 = 16;

/// The times of one channel's samples.
#[derive(Default)]
pub(super) struct Pace {
    /// Those of its last sample.
    pub times: Option<Times>,
    /// No later sample is measured before this.
    pub measured: Moment,
    /// Its latest arrival.
    pub last: Option<Moment>,
    /// The longest that its recent samples took to arrive, in microseconds, if they have times of their own.
    lateness: Option<u64>,
    pub rate: Option<f64>,
    cadence: Cadence,
    /// A moment, and the samples before it.
    rate_mark: (Moment, u64),
    /// The ends of the ticks in which its last sample was measured, and arrived.
    in_step_until: (Moment, Moment),
}

impl Pace {
    /// `times`, but not measured before the last sample.
    #[inline]
    pub fn in_order(&self, times: Times) -> Times {
        Times {
            measured: times.measured.max(self.measured),
            ..times
        }
    }

    /// Whether a sample with `times` would change nothing but the times.
    #[inline(always)]
    pub fn is_in_step(&self, times: Times) -> bool {
        let (measured_until, arrived_until) = self.in_step_until;
        (self.measured..measured_until).contains(&times.measured) && times.arrived < arrived_until
    }

    /// Notes a sample's times, and gives the latest arrival.
    #[inline(always)]
    pub fn note(&mut self, times: Times) -> Moment {
        let Times {
            measured, arrived, ..
        } = times;
        if measured < arrived || self.lateness.is_some() {
            let faded = measured.0.saturating_sub(self.measured.0) / LATENESS_FADES;
            let known = self.lateness.unwrap_or_default().saturating_sub(faded);
            self.lateness = Some(known.max(arrived.0.saturating_sub(measured.0)));
        }
        let last = self.last.map_or(arrived, |last| last.max(arrived));
        (self.times, self.measured, self.last) = (Some(times), measured, Some(last));
        last
    }

    /// Notes a sample after `count` earlier ones, and tells whether it is the first of its tick.
    pub fn arrive(&mut self, times: Times, count: u64) -> bool {
        let Times {
            measured, arrived, ..
        } = times;
        let (before, last) = (self.times.map(|before| before.measured), self.last);
        let tick_end = |moment| Moment((tick_of(moment) + 1).saturating_mul(TICK_MICROS));
        self.note(times);
        self.in_step_until.0 = tick_end(measured);
        let (Some(before), Some(last)) = (before, last) else {
            self.rate_mark = (measured, count);
            return true;
        };
        if arrived > last {
            self.in_step_until.1 = tick_end(arrived);
            self.cadence.note(last, arrived);
        }
        if tick_of(before) == tick_of(measured) {
            return false;
        }
        let elapsed = measured - self.rate_mark.0;
        if elapsed >= Duration::from_secs(1) {
            self.rate = Some((count - self.rate_mark.1) as f64 / elapsed.as_secs_f64());
            self.rate_mark = (measured, count);
        }
        true
    }

    /// How long after its own time a sample may still be on its way.
    pub fn next_batch_within(&self) -> Duration {
        self.lateness.map_or(Duration::ZERO, |lateness| {
            2 * Duration::from_micros(lateness) + BATCH_GRACE
        })
    }

    /// How long its last sample waited in the computer, as the next may.
    pub fn backlog(&self) -> Duration {
        self.times
            .map_or(Duration::ZERO, |last| last.taken - last.arrived)
    }

    /// How long a value stays fresh when the bench file does not say.
    pub fn fresh_for(&self) -> Duration {
        self.cadence.fresh_for()
    }
}
