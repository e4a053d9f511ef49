//! For how long a channel's limits applied, and for how much of that they had no value to judge.

use std::time::Duration;

use crate::base::clock::Moment;

/// A silence before a channel's pace was known.
#[derive(Clone, Copy, Default)]
struct Opening {
    silent: Duration,
    /// How long a value was taken to stay fresh then.
    fresh_for: Duration,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Coverage {
    pub armed: Duration,
    is_armed: bool,
    /// The durations are counted up to here.
    counted_to: Moment,
    fresh_until: Moment,
    fresh_for: Duration,
    silent: Duration,
    /// Before the first sample, and before the second.
    openings: [Option<Opening>; 2],
}

impl Coverage {
    pub(super) fn arm(&mut self, now: Moment, is_armed: bool) {
        self.count_to(now);
        self.is_armed = is_armed;
    }

    /// Takes a good value, which stays fresh `until` then.
    pub(super) fn refresh(&mut self, now: Moment, until: Moment) {
        self.count_to(now);
        if until != self.fresh_until
            && let Some(opening) = self.openings.iter_mut().find(|opening| opening.is_none())
        {
            *opening = Some(Opening {
                silent: std::mem::take(&mut self.silent),
                fresh_for: self.fresh_for,
            });
        }
        (self.fresh_until, self.fresh_for) = (until, until - now);
    }

    /// Takes a sample that came before any limit. One that is added later owes nothing for the time up to here.
    pub(super) fn postpone(&mut self, now: Moment) {
        if self.openings[0].is_none() {
            self.count_to(now);
            (self.armed, self.silent) = (Duration::ZERO, Duration::ZERO);
        }
    }

    /// Gives it its usual time to send, counted from `now`.
    pub(super) fn excuse_from(&mut self, now: Moment) {
        self.fresh_until = now + self.fresh_for;
    }

    /// The armed time without a fresh value. The first silences go by the pace that it turned out to have.
    pub fn silent(&self) -> Duration {
        let openings = self.openings.iter().flatten().map(|opening| {
            let excused = self.fresh_for.saturating_sub(opening.fresh_for);
            opening.silent.saturating_sub(excused)
        });
        self.silent + openings.sum()
    }

    /// The armed time, and the silent time within it, up to `now`.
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
