//! Estimates a channel's usual interval from its samples' own times.

use std::time::Duration;

use blockgauge_gauges::measure::Intervals;

use crate::base::clock::Moment;

/// Only one interval is taken from samples within this time, so that a sender of batches is judged by the
/// interval between its batches.
pub(super) const BURST: Duration = Duration::from_millis(100);
/// Samples that are closer than this on average were sent without a pause.
const BACK_TO_BACK: Duration = Duration::from_millis(2);

/// The median of the last few intervals. Unlike a mean, it is not raised by the gaps that it must find.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Pace {
    last: Option<Moment>,
    burst_start: Moment,
    bursts: u64,
    /// The number of intervals within the present burst, and their total length.
    within_burst: (u32, Duration),
    intervals: Intervals,
    /// `None` until there have been two samples.
    pub usual: Option<Duration>,
}

impl Pace {
    #[inline]
    pub fn note(&mut self, at: Moment) {
        let last = self.last.replace(at);
        if last.is_none() || at - self.burst_start >= BURST {
            (self.burst_start, self.bursts) = (at, self.bursts + 1);
            self.within_burst = Default::default();
            if let Some(last) = last {
                self.add(at - last);
            }
        } else if let Some(last) = last.filter(|&last| last < at) {
            self.within_burst = (self.within_burst.0 + 1, at - self.burst_start);
            if self.intervals.count() == 0 {
                self.add(at - last);
            }
        }
    }

    /// Notes the first of `times`, for as long as they are in the present burst, and from 1 to `most` microseconds
    /// apart. Returns their number and the last. The estimate must be settled.
    #[inline]
    pub fn note_burst(&mut self, times: &[Moment], most: u64) -> (usize, Option<Moment>) {
        let (end, mut last) = (self.burst_start + BURST, self.last.unwrap_or_default());
        let follows = |&&at: &&Moment| {
            let interval = at.0.saturating_sub(std::mem::replace(&mut last, at).0);
            at < end && (1..=most).contains(&interval)
        };
        let count = times.iter().take_while(follows).count();
        let last = times[..count].last().copied();
        if let Some(at) = last {
            self.within_burst = (self.within_burst.0 + count as u32, at - self.burst_start);
            self.last = last;
        }
        (count, last)
    }

    fn add(&mut self, interval: Duration) {
        let median = self.intervals.add(interval.as_micros() as u64);
        self.usual = Some(Duration::from_micros(median));
    }

    /// Leaves the present interval out of the estimate, because samples may have been missed in it.
    pub fn interrupt(&mut self) {
        self.last = None;
    }

    /// Returns the usual interval, once it rests on more than one.
    pub fn confirmed(&self) -> Option<Duration> {
        self.usual.filter(|_| self.intervals.count() > 1)
    }

    /// Whether enough intervals are known that one gap among them cannot change the estimate.
    pub fn is_settled(&self) -> bool {
        self.intervals.is_full()
    }

    /// Whether all samples were sent in one go, which says nothing about the pace.
    pub fn is_one_batch(&self) -> bool {
        let (intervals, length) = self.within_burst;
        self.bursts == 1 && length < BACK_TO_BACK * intervals
    }
}
