//! Measures how long a channel's limits were armed, and for how much of that time it had no fresh value.

use std::time::Duration;

use crate::base::clock::Moment;

/// A gap at the start of a run, before the channel's sample interval was known.
#[derive(Clone, Copy, Default)]
struct InitialGap {
    silent: Duration,
    /// How long a value was assumed to stay fresh at that time.
    fresh_for: Duration,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Coverage {
    pub armed: Duration,
    is_armed: bool,
    /// The time up to which `armed` and `silent` have been accumulated.
    counted_to: Moment,
    fresh_until: Moment,
    fresh_for: Duration,
    silent: Duration,
    /// The gaps before the first sample and before the second.
    initial_gaps: [Option<InitialGap>; 2],
}

impl Coverage {
    pub(super) fn arm(&mut self, now: Moment, is_armed: bool) {
        self.count_to(now);
        self.is_armed = is_armed;
    }

    /// Records a good value that stays fresh until `until`.
    pub(super) fn refresh(&mut self, now: Moment, until: Moment) {
        self.count_to(now);
        if until != self.fresh_until
            && let Some(gap) = self.initial_gaps.iter_mut().find(|gap| gap.is_none())
        {
            *gap = Some(InitialGap {
                silent: std::mem::take(&mut self.silent),
                fresh_for: self.fresh_for,
            });
        }
        (self.fresh_until, self.fresh_for) = (until, until - now);
    }

    /// Records a sample of a channel that has no limit yet. If a limit is added later, the time up to here
    /// does not count against it.
    pub(super) fn postpone(&mut self, now: Moment) {
        if self.initial_gaps[0].is_none() {
            self.count_to(now);
            (self.armed, self.silent) = (Duration::ZERO, Duration::ZERO);
        }
    }

    /// Treats the channel as fresh for its usual interval from `now`.
    pub(super) fn excuse_from(&mut self, now: Moment) {
        self.fresh_until = now + self.fresh_for;
    }

    /// Returns the armed time without a fresh value. The initial gaps are judged by the interval that the
    /// channel turned out to have.
    pub fn silent(&self) -> Duration {
        let initial_gaps = self.initial_gaps.iter().flatten().map(|gap| {
            let excused = self.fresh_for.saturating_sub(gap.fresh_for);
            gap.silent.saturating_sub(excused)
        });
        self.silent + initial_gaps.sum()
    }

    /// Returns the armed time up to `now`, and how much of it was without a fresh value.
    pub(super) fn until(&mut self, now: Moment) -> (Duration, Duration) {
        self.count_to(now);
        (self.armed, self.silent())
    }

    fn count_to(&mut self, now: Moment) {
        if self.is_armed {
            self.armed += now - self.counted_to;
            self.silent += now - self.counted_to.max(self.fresh_until);
        }
        self.counted_to = self.counted_to.max(now);
    }
}
