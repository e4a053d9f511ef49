//! How often a channel's samples come, and so how long a value stays fresh.

use std::time::Duration;

use super::Times;
use super::history::tick_of;
use crate::base::clock::Moment;

const FRESH_WHILE_UNKNOWN: Duration = Duration::from_secs(10);
const FRESH_AT_LEAST: Duration = Duration::from_secs(3);
const FRESH_INTERVALS: u32 = 5;
const GAPS_KEPT: usize = 5;
/// What a batch may be held up by on its way, as by Wi-Fi, beyond the usual.
const BATCH_GRACE: Duration = Duration::from_millis(500);
/// One late batch is forgotten in this many times its lateness.
const LATENESS_FADES: u32 = 16;

/// The times of one channel's samples.
#[derive(Default)]
pub(super) struct Pace {
    /// Those of its last sample.
    pub times: Option<Times>,
    /// No later sample is measured before this.
    pub measured: Moment,
    /// Its latest arrival.
    pub last: Option<Moment>,
    /// The longest that its recent samples took to arrive, if they have times of their own.
    lateness: Option<Duration>,
    pub rate: Option<f64>,
    /// Only gaps between ticks count, so that the samples of a burst pass for one.
    gaps: [Duration; GAPS_KEPT],
    gap_count: usize,
    usual: Option<Duration>,
    /// A moment, and the samples before it.
    rate_mark: (Moment, u64),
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

    /// Notes a sample after `count` earlier ones, and tells whether it is the first of its tick.
    #[inline]
    pub fn arrive(&mut self, times: Times, count: u64) -> bool {
        let Times {
            measured, arrived, ..
        } = times;
        self.measured = measured;
        let before = self.times.replace(times).map(|before| before.measured);
        if measured < arrived || self.lateness.is_some() {
            let faded = (measured - before.unwrap_or(measured)) / LATENESS_FADES;
            let known = self.lateness.unwrap_or_default().saturating_sub(faded);
            self.lateness = Some(known.max(arrived - measured));
        }
        let (Some(before), Some(last)) = (before, self.last) else {
            (self.last, self.rate_mark) = (Some(arrived), (measured, count));
            return true;
        };
        if arrived > last {
            self.last = Some(arrived);
            if tick_of(last) == tick_of(arrived) {
                self.usual.get_or_insert(arrived - last);
            } else {
                self.note_gap(arrived - last);
            }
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
        self.lateness
            .map_or(Duration::ZERO, |lateness| 2 * lateness + BATCH_GRACE)
    }

    /// How long its last sample waited in the computer, as the next may.
    pub fn backlog(&self) -> Duration {
        self.times
            .map_or(Duration::ZERO, |last| last.taken - last.arrived)
    }

    /// The median, because one outage must not let a dead sensor look live for hours.
    fn note_gap(&mut self, gap: Duration) {
        self.gaps[self.gap_count % GAPS_KEPT] = gap;
        self.gap_count += 1;
        let mut gaps = self.gaps;
        let known = &mut gaps[..self.gap_count.min(GAPS_KEPT)];
        known.sort_unstable();
        self.usual = Some(known[(known.len() - 1) / 2]);
    }

    /// How long a value stays fresh when the bench file does not say.
    pub fn fresh_for(&self) -> Duration {
        self.usual.map_or(FRESH_WHILE_UNKNOWN, |usual| {
            (usual * FRESH_INTERVALS).max(FRESH_AT_LEAST)
        })
    }
}
