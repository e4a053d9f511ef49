//! How often a channel's samples come, and so how long a value stays fresh.

use std::time::Duration;

use super::history::tick_of;
use crate::base::clock::Moment;

const FRESH_WHILE_UNKNOWN: Duration = Duration::from_secs(10);
const FRESH_AT_LEAST: Duration = Duration::from_secs(3);
const FRESH_INTERVALS: u32 = 5;
const GAPS_KEPT: usize = 5;

/// The arrival times of one channel.
#[derive(Default)]
pub(super) struct Pace {
    pub last: Option<Moment>,
    pub rate: Option<f64>,
    /// Only gaps between ticks count, so that the samples of a burst pass for one.
    gaps: [Duration; GAPS_KEPT],
    gap_count: usize,
    usual: Option<Duration>,
    /// A moment, and the samples before it.
    rate_mark: (Moment, u64),
}

impl Pace {
    /// Notes an arrival after `count` earlier samples, and tells whether it is the first of its tick.
    pub fn arrive(&mut self, now: Moment, count: u64) -> bool {
        let Some(last) = self.last.replace(now) else {
            self.rate_mark = (now, count);
            return true;
        };
        if tick_of(last) == tick_of(now) {
            self.usual.get_or_insert(now - last);
            return false;
        }
        self.note_gap(now - last);
        let elapsed = now - self.rate_mark.0;
        if elapsed >= Duration::from_secs(1) {
            self.rate = Some((count - self.rate_mark.1) as f64 / elapsed.as_secs_f64());
            self.rate_mark = (now, count);
        }
        true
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
