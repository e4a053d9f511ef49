//! Detects whether a sender's undeclared timestamps are a real clock, and in which unit, by
//! comparing one series with its arrival times for a second.

use std::time::Duration;

use super::Unit;
use super::held::HeldRecord;
use super::mapping::past_wrap;
use crate::base::clock::Moment;

const LENGTH: Duration = Duration::from_secs(1);
const BATCHES: u32 = 2;
/// The accepted ratio of timestamp time to real time. It is loose because units are a thousand
/// times apart: it only has to reject a log that is played back fast.
const PACE: std::ops::RangeInclusive<f64> = 0.75..=1.25;
/// `millis()` at 1 kHz repeats now and then. A clock that is too coarse does so all the time.
const REPEATS_ALLOWED: f64 = 0.2;
/// After this many batches without the series, the series is taken to have ended.
const MISSED_ALLOWED: u32 = 256;

pub(super) enum TrialOutcome {
    Open,
    KeepsPace(Unit),
    Fails,
    /// Its series is no longer sent.
    Void,
}

pub(super) struct Trial {
    since: Moment,
    series: u64,
    count: f64,
    advance: f64,
    steps: f64,
    repeats: f64,
    batches: u32,
    missed: u32,
    has_gone_back: bool,
    has_fractions: bool,
}

impl Trial {
    /// Begins with the last of `records` that has a stamp.
    pub fn begin(records: &[HeldRecord], arrival: Moment) -> Option<Self> {
        let mut stamped = records.iter().rev();
        let (series, stamp) = stamped.find_map(|record| Some((record.series, record.stamp?)))?;
        Some(Self {
            since: arrival,
            series,
            count: stamp.count,
            advance: 0.0,
            steps: 0.0,
            repeats: 0.0,
            batches: 0,
            missed: 0,
            has_gone_back: false,
            has_fractions: false,
        })
    }

    pub fn observe(&mut self, records: &[HeldRecord], arrival: Moment) -> TrialOutcome {
        let (series, steps_before) = (self.series, self.steps);
        let own = records.iter().filter(|record| record.series == series);
        for stamp in own.filter_map(|record| record.stamp) {
            let step = past_wrap(self.count, stamp).unwrap_or(stamp.count - self.count);
            self.count = stamp.count;
            self.advance += step;
            self.steps += 1.0;
            self.repeats += f64::from(step == 0.0);
            self.has_gone_back |= step < 0.0;
            self.has_fractions |= step as i64 as f64 != step;
        }
        let elapsed = arrival - self.since;
        if self.steps == steps_before {
            self.missed = self.missed.saturating_add(1);
            let has_ended = self.missed > MISSED_ALLOWED && elapsed >= LENGTH;
            return if has_ended {
                TrialOutcome::Void
            } else {
                TrialOutcome::Open
            };
        }
        (self.batches, self.missed) = (self.batches.saturating_add(1), 0);
        if elapsed < LENGTH || self.batches < BATCHES {
            return TrialOutcome::Open;
        }
        self.unit(elapsed)
            .map_or(TrialOutcome::Fails, TrialOutcome::KeepsPace)
    }

    fn unit(&self, elapsed: Duration) -> Option<Unit> {
        let pace = |unit: &Unit| self.advance * unit.micros() / (elapsed.as_secs_f64() * 1e6);
        let mut units = Unit::ALL.into_iter();
        let unit = units.find(|unit| PACE.contains(&pace(unit)))?;
        // For records that come every second, whole seconds are less precise than arrival times.
        let is_coarse = self.repeats > REPEATS_ALLOWED * self.steps
            || (unit == Unit::S && !self.has_fractions && self.advance < 2.0 * self.steps);
        (!is_coarse && !self.has_gone_back).then_some(unit)
    }
}
