//! One sender's clock, mapped onto the daemon's. All its times are in microseconds.
//!
//! Records keep the spacing of their stamps. Corrections go between batches, so that the least
//! delayed batch ends at its arrival.

use super::drift::Drift;
use super::held::HeldRecord;
use crate::base::clock::Moment;
use crate::decode::Stamp;

/// How far one series may lag another of the same sender, beyond the length of a batch.
const SERIES_SLACK: f64 = 250_000.0;
/// A stamp that is this far after its arrival has jumped.
const JUMP: f64 = 1e6;
/// The longest that a first batch is believed to span.
const FIRST_SPAN: f64 = 3600e6;
/// Evenly spaced records that are later than this, and than one batch's length, follow a pause or a
/// loss.
const PAUSE: f64 = 100_000.0;
/// The smallest counter range that is assumed to wrap. A smaller one looks too much like a restart.
const NARROWEST_RANGE: f64 = 65_536.0;

pub(super) struct Mapping {
    micros_each: f64,
    /// Whether records have no stamps, and each is one count after the last.
    is_counted: bool,
    last: Option<LastRecord>,
    /// The latest time that it has given.
    newest: f64,
    /// The last spacing of two records, and how far the last batch went on.
    spacing: f64,
    advance: f64,
    drift: Drift,
}

/// The record before.
#[derive(Clone, Copy)]
struct LastRecord {
    count: f64,
    time: f64,
    series: u64,
}

/// Returns how far a counter advanced from `last`, if it is lower because it wrapped around.
#[inline]
pub(super) fn past_wrap(last: f64, stamp: Stamp) -> Option<f64> {
    (stamp.count < last).then(|| past_wrap_of_lower(last, stamp))?
}

#[cold]
fn past_wrap_of_lower(last: f64, stamp: Stamp) -> Option<f64> {
    let back = last - stamp.count;
    let range = match stamp.bits {
        Some(bits) => f64::from(bits).exp2(),
        None => Some((last + 1.0 - stamp.count.min(0.0)).log2().ceil().exp2())
            .filter(|&range| range >= NARROWEST_RANGE)?,
    };
    Some(range - back).filter(|&on| on > 0.0 && on < back)
}

impl Mapping {
    /// Creates a mapping for timestamps in units of `micros_each`. Its times all come `after` that
    /// moment.
    pub fn stamped(micros_each: f64, after: Moment) -> Self {
        Self {
            micros_each,
            is_counted: false,
            last: None,
            newest: after.0 as f64,
            spacing: 1.0,
            advance: 0.0,
            drift: Drift::default(),
        }
    }

    /// For records that are `spacing` apart.
    pub fn counted(spacing: f64, after: Moment) -> Self {
        Self {
            is_counted: true,
            spacing,
            ..Self::stamped(spacing, after)
        }
    }

    /// Gives a time to each of a batch's records that has a stamp.
    pub fn place(&mut self, records: &mut [HeldRecord], arrival: Moment) {
        let (arrival, before) = (arrival.0 as f64, self.newest);
        let has_broken = self.follow(records, arrival);
        let times = records.iter().filter_map(|record| record.time);
        let newest = times.clone().fold(f64::NEG_INFINITY, f64::max);
        let first_new = || times.filter(|&time| time > before).fold(newest, f64::min);
        let (late, advance) = (arrival - newest, (newest - before).max(0.0));
        let has_paused = match self.is_counted {
            true => late > PAUSE.max(advance),
            false => advance == 0.0 && late > SERIES_SLACK,
        };
        let shift = if has_broken || has_paused || late < 0.0 {
            self.drift.restart(arrival, 0.0);
            late
        } else {
            self.drift.shift(arrival, late, advance)
        };
        // A batch that does not fit between the last one and its own arrival is compressed to fit.
        let is_squeezed = advance > 0.0 && shift < 1.0 && first_new() + shift < before + 1.0;
        let scale = (arrival - before).max(0.0) / advance;
        let correct = |time: &mut f64| match is_squeezed {
            true => *time = time.min(before + (*time - before).max(0.0) * scale),
            false => *time += shift,
        };
        for time in records.iter_mut().filter_map(|it| it.time.as_mut()) {
            correct(time);
            *time = time.min(arrival);
        }
        if let Some(last) = &mut self.last {
            last.time += shift;
        }
        self.newest = before.max(newest + shift);
        if advance > 0.0 {
            self.advance = advance;
        }
    }

    /// Spaces `records` by their timestamps. Returns whether the sender's clock jumped or was
    /// reset.
    fn follow(&mut self, records: &mut [HeldRecord], arrival: f64) -> bool {
        let earliest = self.newest - self.advance - SERIES_SLACK;
        let latest = arrival + self.last.map_or(FIRST_SPAN, |_| JUMP);
        let (mut newest, mut has_broken) = (self.newest, false);
        // A datagram may be lost just where the counter wraps.
        let mut silence = arrival - self.newest;
        for record in records {
            let next = self.last.map_or(0.0, |last| last.count + 1.0);
            let Some(stamp) = self.is_counted.then(|| Stamp::of(next)).or(record.stamp) else {
                continue;
            };
            let followed = self.last.and_then(|last| {
                let step = self.step(last, stamp, std::mem::take(&mut silence));
                let time = last.time + step;
                let may_go_back = record.series != last.series && time >= earliest;
                let is_sound = (step >= 0.0 || may_go_back) && time <= latest;
                if is_sound && step > 0.0 {
                    self.spacing = step;
                }
                is_sound.then_some(time)
            });
            has_broken |= followed.is_none();
            let time = followed.unwrap_or(newest + self.spacing);
            newest = newest.max(time);
            record.time = Some(time);
            self.last = Some(LastRecord {
                count: stamp.count,
                time,
                series: record.series,
            });
        }
        has_broken
    }

    fn step(&self, last: LastRecord, stamp: Stamp, silence: f64) -> f64 {
        let is_likely =
            |step: &f64| stamp.bits.is_some() || *step <= silence.max(2.5 * self.spacing);
        let wrapped = past_wrap(last.count, stamp).map(|on| on * self.micros_each);
        let plain = (stamp.count - last.count) * self.micros_each;
        wrapped.filter(is_likely).unwrap_or(plain)
    }
}
