//! Running totals of a bench, for the status line, the metrics and a verdict.

use std::sync::Arc;

use crate::base::clock::Moment;

/// A period in which the daemon could not read, so the samples that waited have no true time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stall {
    pub from: Moment,
    pub to: Moment,
}

/// A summary of all the stalls of a run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stalls {
    pub count: u64,
    pub first: Stall,
    pub last: Stall,
}

/// What a bench has received, refused and missed.
#[derive(Clone, Default)]
pub(super) struct Counters {
    pub samples: u64,
    pub last_sample: Option<Moment>,
    /// Channels that were removed to make room for new ones.
    pub evicted: u64,
    /// Samples that were refused because the channel table was full.
    pub refused: u64,
    pub last_refusal: Option<Moment>,
    /// The channel that two senders most recently fed at once.
    pub last_conflict: Option<Arc<str>>,
    pub stalls: Option<Stalls>,
}

impl Counters {
    #[inline(always)]
    pub fn count_sample(&mut self, now: Moment) {
        self.samples += 1;
        self.last_sample = Some(now);
    }

    pub fn count_refusal(&mut self, now: Moment) {
        self.refused += 1;
        self.last_refusal = Some(now);
    }

    /// Counts a stall and returns true, unless it overlaps the last one. Every source that a stall
    /// held up reports it.
    pub fn count_stall(&mut self, stall: Stall) -> bool {
        let stalls = self.stalls.get_or_insert(Stalls {
            count: 0,
            first: stall,
            last: stall,
        });
        let is_new = stalls.count == 0 || stall.from >= stalls.last.to;
        if is_new {
            (stalls.count, stalls.last) = (stalls.count + 1, stall);
        }
        is_new
    }
}
