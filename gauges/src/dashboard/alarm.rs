//! One channel's alarm, from its trip until it has both cleared and been acknowledged.

use core::cmp::Reverse;

use crate::measure::Cause;
use crate::{Level, Moment};

#[derive(Clone, Copy, Debug)]
pub(super) struct Alarm {
    /// The worst that it came to, and when.
    pub level: Level,
    pub cause: Cause,
    pub since: Moment,
    pub extreme: Option<f64>,
    /// What is wrong now.
    pub standing: Option<(Level, Cause)>,
    pub acknowledged: bool,
    /// Whether the value is back inside, and only the latch keeps it active.
    pub latched: bool,
}

impl Alarm {
    pub fn new((level, cause): (Level, Cause), since: Moment) -> Self {
        Self {
            level,
            cause,
            since,
            extreme: None,
            standing: None,
            acknowledged: false,
            latched: false,
        }
    }

    /// Takes what is wrong now, and tells whether that is a new trip.
    pub fn reach(
        &mut self,
        (level, cause): (Level, Cause),
        extreme: Option<f64>,
        now: Moment,
    ) -> bool {
        let before = self.standing.replace((level, cause));
        let trips = before.is_none_or(|before| level > before.0 || cause != before.1);
        if trips {
            (self.acknowledged, self.latched) = (false, false);
        }
        // At one level the first cause stays, since a spike matters more than the silence after it.
        let gives_way = level == self.level && cause != self.cause && self.extreme.is_none();
        if level > self.level || gives_way {
            self.extreme = self.extreme.filter(|_| cause == self.cause);
            (self.level, self.cause, self.since) = (level, cause, now);
        }
        if cause == self.cause {
            let further = if cause == Cause::Low {
                f64::min
            } else {
                f64::max
            };
            self.extreme = self.extreme.into_iter().chain(extreme).reduce(further);
        }
        trips
    }

    pub fn is_active(&self) -> bool {
        self.standing.is_some() || self.latched
    }

    pub fn awaits_acknowledgement(&self) -> bool {
        !self.acknowledged || self.latched
    }

    pub fn is_listed(&self) -> bool {
        self.is_active() || !self.acknowledged
    }

    /// Sorts the most urgent first: unseen, then worse, then still standing, then older.
    pub fn urgency(&self) -> impl Ord + use<> {
        (
            Reverse((self.awaits_acknowledgement(), self.level, self.is_active())),
            self.since,
        )
    }
}
