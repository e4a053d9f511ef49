//! Tracks the timing of a channel's samples: their rate, how late they arrive, and from that how
//! long a value stays fresh.

use std::time::Duration;

use blockgauge_gauges::measure::{Cadence, TICK_MICROS, tick_of};

use super::Times;
use crate::base::clock::Moment;

/// The allowance for a batch that is delayed more than usual, for example by Wi-Fi.
const BATCH_GRACE: Duration = Duration::from_millis(500);
/// The recorded lateness decays by the elapsed time divided by this.
const LATENESS_FADES: u64 = 16;

/// The times of one channel's samples.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Pace {
    /// The times of the last sample.
    pub times: Option<Times>,
    /// No later sample is measured before this.
    pub measured: Moment,
    /// Its latest arrival.
    pub last: Option<Moment>,
    /// The longest that its recent samples took to arrive, in microseconds, if they have times of their own.
    lateness: Option<u64>,
    pub rate: Option<f64>,
    cadence: Cadence,
    /// The start of the present rate measurement, and the sample count at that time.
    rate_mark: (Moment, u64),
    /// The ends of the ticks in which its last sample was measured, and arrived.
    in_step_until: (Moment, Moment),
}

impl Pace {
    /// Returns `times`, with the measurement time raised to the last sample's if it is earlier.
    #[inline]
    pub fn in_order(&self, times: Times) -> Times {
        Times {
            measured: times.measured.max(self.measured),
            ..times
        }
    }

    /// Returns whether `times` fall in the same ticks as the last sample, so that [`Self::note`]
    /// suffices.
    #[inline(always)]
    pub fn is_in_step(&self, times: Times) -> bool {
        let (measured_until, arrived_until) = self.in_step_until;
        (self.measured..measured_until).contains(&times.measured) && times.arrived < arrived_until
    }

    /// Records a sample's times and lateness, and returns the latest arrival.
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

    /// Records a sample that follows `count` others, and updates the rate and the cadence. Returns
    /// whether it is the first of its tick.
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

    /// Records samples that arrived without delay at `moments`, after `count` others.
    pub fn arrive_at_all(&mut self, moments: &[Moment], count: u64) {
        for (count, &moment) in (count..).zip(moments) {
            let times = Times::all(moment);
            if self.is_in_step(times) {
                self.note(times);
            } else if self.times != Some(times) {
                self.arrive(times, count);
            }
        }
    }

    /// How long after its own time a sample may still be on its way.
    pub fn next_batch_within(&self) -> Duration {
        self.lateness.map_or(Duration::ZERO, |lateness| {
            2 * Duration::from_micros(lateness) + BATCH_GRACE
        })
    }

    /// Returns how long the last sample was queued in this computer. The next may be queued as
    /// long.
    pub fn backlog(&self) -> Duration {
        self.times
            .map_or(Duration::ZERO, |last| last.taken - last.arrived)
    }

    /// How long a value stays fresh when the bench file does not say.
    pub fn fresh_for(&self) -> Duration {
        self.cadence.fresh_for()
    }
}
